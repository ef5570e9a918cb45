// The analysis boards that this browser keeps, each with its variations.

import { idFor, positionFragment, positionIn } from "../board/link.js";
import { Variations } from "./variations.js";

/** @import { Game } from "../board/game.js" */
/** @import { Saved } from "../shell/saved.js" */

/** @typedef {{ name: string, start: Game, variations: Variations, time: number }} Study */

const NAME = /^analysis( |$)/;

export class Studies {
  #saved;

  constructor(/** @type {Saved} */ saved) {
    this.#saved = saved;
  }

  /** The latest first. */
  get all() {
    const names = this.#saved.names.filter((name) => NAME.test(name));
    return names.flatMap((name) => this.#read(name) ?? []).sort((a, b) => b.time - a.time);
  }

  /** @returns {Study} The same game always gives the same one, with what was tried in it before. */
  of(/** @type {Game} */ game) {
    const name = `analysis ${idFor(positionFragment(game))}`;
    const variations = new Variations([game.lines]);
    const isBlank = !game.moves.length && !game.start.drawn.length;
    if (isBlank) return { name: `${name}${Date.now()}`, start: game, variations, time: 0 };
    return this.#read(name) ?? { name, start: game.branch(0), variations, time: 0 };
  }

  /** Saves a board, after merging any variations that another tab has added. */
  keep(/** @type {Study} */ { name, start, variations }) {
    variations.add(this.#read(name)?.variations.paths ?? []);
    const { paths, path } = variations;
    if (!paths[0].length && !start.start.drawn.length) return;
    this.#saved.keep(name, { start: positionFragment(start), paths, path, time: Date.now() });
  }

  delete(/** @type {Study} */ { name }) {
    this.#saved.remove(name);
  }

  /** @returns {Study | null} */
  #read(/** @type {string} */ name) {
    const { start: link, paths, path, time = 0 } = this.#saved.recall(name);
    const start = positionIn(link);
    try {
      if (!start) return null;
      for (const lines of [...paths, path]) start.branch(0, ...lines);
      const variations = new Variations(paths);
      variations.follow(path);
      return { name, start, variations, time };
    } catch {
      return null; // it does not fit its board
    }
  }
}
