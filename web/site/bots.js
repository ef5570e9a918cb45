// The page's bots, run in the browser by a worker.

import { isSameSize } from "../board/game.js";
import { requestFor } from "../setup/opponents.js";
import { Remote } from "../shell/remote.js";
import { causes } from "../words.js";
import { fetchRelease } from "./release.js";

/** @import { Bots } from "../types.d.ts" */
/** @import { Release } from "./release.js" */

/** @implements {Bots} */
export class BrowserBots {
  remote = new Remote(
    () => new Worker(new URL("./worker.js", import.meta.url), { type: "module" }),
  );
  /**
   * Settles once the bot that the player waits for has come, or cannot.
   * @type {Promise<unknown>}
   */
  expected = Promise.resolve();
  /**
   * That bot's board, such as `7x7`.
   * @type {string | null}
   */
  board = null;
  onExpect = () => {};
  /** @type {Release | null} */
  #release = null;

  /** @type {Bots["list"]} */
  async list(board) {
    this.#release ??= await fetchRelease();
    const listing = this.#release.listings.find((each) => !board || isSameSize(board, each.board));
    if (!listing) throw new Error(causes.noBot);
    return listing;
  }

  /** @type {Bots["expect"]} */
  expect(bot, board) {
    this.expected = this.list(board)
      .then(({ bundle }) => this.remote.call("prepare", bundle, requestFor(bot).bot))
      .catch(() => {}); // the first move will report the failure
    this.board = `${board.rows}x${board.cols}`;
    this.onExpect();
  }

  /** @type {Bots["move"]} */
  async move({ bot, lines, lead, seed, search, bundle }) {
    if (!(await this.list()).bundles.includes(bundle)) throw new Error(causes.botGone);
    return this.remote.call("move", bundle, bot, lines, lead, seed, search);
  }

  /** @type {Bots["review"]} */
  async review(board, moves) {
    return this.remote.call("review", (await this.list(board)).bundle, moves);
  }

  /** @type {Bots["evaluate"]} */
  async evaluate(board, { lines, lead }) {
    return this.remote.call("evaluate", (await this.list(board)).bundle, lines, lead);
  }

  /** @type {Bots["analyze"]} */
  async analyze(board, { lines, lead }) {
    return this.remote.call("analyze", (await this.list(board)).bundle, lines, lead);
  }
}
