// Which tab is open, and how far the bots have loaded.

import { messageOf } from "./errors.js";

/** @import { BookName } from "../learn/books.js" */
/** @import { Bots, Listing } from "../types.d.ts" */
/** @typedef {"play" | BookName} Tab */
/** @typedef {{ startPlaying(listing: Listing): void, study(book: BookName): void }} Screens */

export class ShellController {
  /** The view puts its own here. */
  redraw = () => {};
  /** @type {Tab} */
  tab = "play";
  /** @type {"loading" | "failed" | "ready"} */
  stage = "loading";
  /** What is said in place of the game, until that is ready. */
  status = "";
  /** @type {{ loaded: number, total: number } | null} */
  progress = null;
  #bots;
  #screens;

  constructor(/** @type {Bots} */ bots, /** @type {Screens} */ screens) {
    this.#bots = bots;
    this.#screens = screens;
  }

  show(/** @type {Tab} */ tab) {
    this.tab = tab;
    this.redraw();
    if (tab !== "play") this.#screens.study(tab);
  }

  async load() {
    this.stage = "loading";
    this.status = "Loading the bots…";
    this.redraw();
    try {
      await this.#bots.prepare((loaded, total) => this.#showProgress(loaded, total));
      this.#screens.startPlaying(await this.#bots.list());
      this.stage = "ready";
    } catch (error) {
      this.stage = "failed";
      this.status = `The bots could not be loaded: ${messageOf(error)}.`;
    }
    this.redraw();
  }

  #showProgress(/** @type {number} */ loaded, /** @type {number} */ total) {
    this.progress = { loaded, total };
    const megabytes = Math.ceil(total / 1e6);
    this.status = `Loading the bots, ${megabytes} MB. The lessons are ready meanwhile.`;
    this.redraw();
  }
}
