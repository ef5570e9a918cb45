// The list of games: going back to one, deleting one, and taking them all elsewhere.

import { messageOf } from "../shell/errors.js";
import { choice, counted } from "../shell/parts.js";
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
  /** The view puts its own here. */
  redraw = () => {};
  /** @type {Part[]} */
  message = [];

  constructor(/** @type {Services} */ services) {
    this.services = services;
  }

  enter() {
    this.services.place("#games");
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
      return this.#say("Someone is playing this game with you: finish it, or resign.");
    }
    if (match.kind === "live" && match.isWaiting && online) return this.#withdraw(online, match);
    const isClosed = online?.kept.leave(match);
    games.delete(match);
    changed();
    const putBack = () => {
      games.put(isClosed ? match.with({ live: { game: null } }) : match);
      this.#say(isClosed ? "It is back, though the server no longer keeps it." : "It is back.");
    };
    return this.#say("Deleted.", choice("Put it back", putBack));
  }

  /** It takes a second press. */
  deletePlayer() {
    const forget = async () => {
      try {
        await this.services.online?.player.delete();
        this.#say(
          "The server has forgotten you. Your games are still in this list, and you can go on with",
          "those against bots. A new game will make a new player.",
        );
      } catch (error) {
        this.#say(`Your player is not deleted: ${messageOf(error)}.`);
      }
    };
    this.#say(
      "Delete your player? You give up your open live games, and your recovery code stops working.",
      "Finished games stay on the server, with nothing to tie them to you.",
      choice("Yes, delete my player", forget),
      choice("Cancel", () => this.#say()),
    );
  }

  async import(/** @type {Promise<string>} */ text) {
    const { saved, games, changed } = this.services;
    try {
      const added = restore(await text, saved, games);
      changed();
      this.#say(`Took in ${counted(added, "game", "games")}, and the file's results and progress.`);
    } catch (error) {
      this.#say(`That file cannot be taken in: ${messageOf(error)}.`);
    }
  }

  /** The server closes it for good, so it cannot be put back. */
  async #withdraw(/** @type {OnlineController} */ online, /** @type {Match} */ match) {
    try {
      await online.withdraw(match);
      this.services.changed();
      this.#say(match.live?.invitation ? "Deleted. Its link no longer works." : "Taken back.");
    } catch (error) {
      this.#say(`It is not deleted: ${messageOf(error)}.`);
    }
  }

  #say(/** @type {Part[]} */ ...parts) {
    this.message = parts;
    this.redraw();
  }
}
