// The games that this browser keeps. Each is stored by itself, so that no tab overwrites another's.

import { idFor } from "../board/link.js";
import { Match } from "./match.js";

/** @import { Saved } from "../shell/saved.js" */

const PREFIX = "game ";

export class GameList {
  /** Is called whenever a game that has begun is saved. */
  onSave = () => {};
  #saved;

  constructor(/** @type {Saved} */ saved) {
    this.#saved = saved;
  }

  /** The latest first. */
  get all() {
    const names = this.#saved.names.filter((name) => name.startsWith(PREFIX));
    const matches = names.flatMap((name) => Match.revive(this.#saved.recall(name)) ?? []);
    return matches.sort((a, b) => b.time - a.time);
  }

  /** The live games that have not ended. Other games are skipped without being replayed. */
  get unfinishedLive() {
    const names = this.#saved.names.filter((name) => /^game \w{24}$/.test(name));
    const open = names.map((name) => this.#saved.recall(name)).filter(({ live }) => !live?.reason);
    const matches = open.flatMap((each) => Match.revive(each) ?? []);
    return matches.filter((match) => match.isRefereed && !match.isAsking);
  }

  find(/** @type {string} */ id) {
    return Match.revive(this.#saved.recall(PREFIX + id));
  }

  /** Saves a game, and returns whether it has changed. Only a change updates its time. */
  save(/** @type {Match} */ match) {
    const known = this.find(match.id);
    const isSame = known !== null && known.progress === match.progress && !match.isAsking;
    match.time = isSame ? known.time : Math.max(Date.now(), match.time + 1);
    this.put(match);
    return !isSame;
  }

  /** Stores a game without changing its time. Returns whether the browser stored it. */
  put(/** @type {Match} */ match) {
    if (match.isBegun) this.onSave();
    return this.#saved.keep(PREFIX + match.id, match.toJSON());
  }

  /**
   * Merges a copy from elsewhere. If the two have different moves, both are kept.
   * @returns {"known" | "added" | "refused"}
   */
  merge(/** @type {Match} */ match) {
    const known = this.find(match.id);
    if (known?.game.follows(match.game) && (known.over || !match.over)) return "known";
    if (known && (known.over || !match.game.follows(known.game))) {
      match.id = idFor([match.id, match.game.lines]);
      match.help ??= "earlier"; // only one of the two may count towards the level
      return this.merge(match);
    }
    return this.put(match) ? "added" : "refused";
  }

  delete(/** @type {Match} */ match) {
    this.#saved.remove(PREFIX + match.id);
  }
}
