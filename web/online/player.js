// This browser's player on the server: keeping them with a recovery code, and deleting them.

import { messageOf } from "../shell/errors.js";
import { live as words } from "../words.js";
import { hasStatus } from "./api.js";

/** @import { GameList } from "../games/list.js" */
/** @import { LiveApi } from "./api.js" */

export class PlayerController {
  /** The view replaces this with its own redraw. */
  redraw = () => {};
  /** Whether the dialog for recovery codes is open. */
  isOpen = false;
  /** It is shown only until the dialog closes, and is never stored. */
  code = "";
  answer = "";
  #api;
  #games;
  #onChange;
  #isBusy = false;

  /** @param {{ api: LiveApi, games: GameList }} services @param {() => Promise<void>} onChange */
  constructor({ api, games }, onChange) {
    this.#api = api;
    this.#games = games;
    this.#onChange = onChange;
  }

  show(isOpen = true) {
    Object.assign(this, { isOpen, code: "", answer: "" });
    this.redraw();
  }

  makeCode() {
    return this.#answerWith(words.noCode, async () => {
      this.code = (await this.#api.makeCode()) ?? "";
      return this.code ? words.writeItDown : words.noPlayer;
    });
  }

  restore(/** @type {string} */ code) {
    return this.#answerWith(words.notRestored, async () => {
      if (!code.trim()) return words.typeCode;
      if (this.#games.unfinishedLive.some(({ kind }) => kind === "live")) {
        return words.finishFirst;
      }
      try {
        await this.#api.recover(code);
      } catch (error) {
        if (!hasStatus(error, 403)) throw error;
        return words.wrongCode;
      }
      this.code = "";
      await this.#onChange();
      return words.restored;
    });
  }

  /** Deletes the player. Their games against bots go on, kept only by the page. */
  async delete() {
    await this.#api.deletePlayer();
    for (const match of this.#games.all) {
      if (match.kind === "bot" && match.live?.game) {
        this.#games.put(match.with({ live: { game: null } }));
      }
    }
    await this.#onChange();
  }

  /** Runs one request at a time, since a second recovery code would cancel the first. */
  async #answerWith(
    /** @type {(cause: string) => string} */ failure,
    /** @type {() => Promise<string>} */ job,
  ) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    this.answer = await job().catch((error) => failure(messageOf(error)));
    this.#isBusy = false;
    this.redraw();
  }
}
