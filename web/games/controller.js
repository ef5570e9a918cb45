// The list of games: going back to one, deleting one, and taking them all elsewhere.

import { messageOf } from "../shell/errors.js";
import { choice } from "../shell/parts.js";
import { shell, kept as words } from "../words.js";
import { backupOf, restore } from "./backup.js";

/** @import { OnlineController } from "../online/controller.js" */
/** @import { Saved } from "../shell/saved.js" */
/** @import { Part, Place } from "../types.d.ts" */
/** @import { GameList } from "./list.js" */
/** @import { Match } from "./match.js" */

/**
 * @typedef {object} Services
 * @property {Saved} saved
 * @property {GameList} games
 * @property {OnlineController} [online]
 * @property {Place} place
 * @property {(match: Match) => void} resume
 * @property {(match: Match) => void} review
 * @property {() => void} changed Tells the rest of the page.
 */

export class GamesController {
  /** The view replaces this with its own redraw. */
  redraw = () => {};
  /** @type {Part[]} */
  message = [];
  /**
   * The deleted games that can be restored, and whether the server has closed each.
   * @type {{ match: Match, isClosed: boolean }[]}
   */
  #deleted = [];

  constructor(/** @type {Services} */ services) {
    this.services = services;
  }

  enter() {
    this.services.place("#games");
    this.#deleted = [];
    this.#say();
    this.services.online?.check();
  }

  get matches() {
    return this.services.games.all.filter((match) => match.isBegun);
  }

  /** Oldest first. */
  get records() {
    return this.matches.map((match) => match.record()).reverse();
  }

  get backup() {
    return backupOf(this.services.saved);
  }

  delete(/** @type {Match} */ match) {
    const { games, changed, online } = this.services;
    if (match.kind === "live" && !match.over && !match.isWaiting) {
      return this.#say(words.stillPlaying);
    }
    if (match.kind === "live" && match.isWaiting && online) return this.#withdraw(online, match);
    this.#deleted.push({ match, isClosed: Boolean(online?.kept.leave(match)) });
    games.delete(match);
    changed();
    const { length } = this.#deleted;
    return this.#say(
      words.deleted(length),
      choice(words.putBack(length), () => this.#putBack()),
    );
  }

  #putBack() {
    const deleted = this.#deleted.splice(0);
    for (const { match, isClosed } of deleted) {
      this.services.games.put(isClosed ? match.with({ live: { game: null } }) : match);
    }
    const isUnkept = deleted.some(({ isClosed }) => isClosed);
    this.#say((isUnkept ? words.isBackUnkept : words.isBack)(deleted.length));
  }

  /** The first press asks for confirmation, and the second deletes. */
  deletePlayer() {
    const forget = async () => {
      try {
        await this.services.online?.player.delete();
        this.#say(words.forgotten);
      } catch (error) {
        this.#say(words.notForgotten(messageOf(error)));
      }
    };
    this.#say(
      words.askToForget,
      choice(words.yesForget, forget),
      choice(shell.cancel, () => this.#say()),
    );
  }

  async import(/** @type {Promise<string>} */ text) {
    const { saved, games, changed } = this.services;
    try {
      const added = restore(await text, saved, games);
      changed();
      this.#say(words.imported(added));
    } catch (error) {
      this.#say(words.notImported(messageOf(error)));
    }
  }

  /** Closes a live game on the server, so that it cannot be restored. */
  async #withdraw(/** @type {OnlineController} */ online, /** @type {Match} */ match) {
    try {
      await online.withdraw(match);
      this.services.changed();
      this.#say(match.live?.invitation ? words.invitationDeleted : words.offerDeleted);
    } catch (error) {
      this.#say(words.notDeleted(messageOf(error)));
    }
  }

  #say(/** @type {Part[]} */ ...parts) {
    this.message = parts;
    this.redraw();
  }
}
