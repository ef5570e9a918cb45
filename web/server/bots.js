// The page's bots, from the server that sent it.

import { formatSize } from "../board/game.js";
import { ask, QUICK_MS, SLOW_MS } from "./http.js";

/** @import { Bots } from "../types.d.ts" */

/** @implements {Bots} */
export class ServerBots {
  #root;

  constructor(/** @type {URL} */ root) {
    this.#root = root;
  }

  /** The server has loaded them already. */
  expect() {}

  /** @type {Bots["list"]} */
  list(board) {
    const query = board ? `?board=${formatSize(board)}` : "";
    return ask(new URL(`v1/bots${query}`, this.#root));
  }

  /** @type {Bots["move"]} */
  async move(question) {
    return (await this.#post("v1/move", question, question.search ? SLOW_MS : QUICK_MS)).line;
  }

  /** @type {Bots["review"]} */
  review(board, moves) {
    return this.#post("v1/review", { board: formatSize(board), moves }, SLOW_MS);
  }

  /** @type {Bots["evaluate"]} */
  evaluate(board, position) {
    return this.#post("v1/evaluate", { board: formatSize(board), ...position }, SLOW_MS);
  }

  /** @type {Bots["analyze"]} */
  analyze(board, position) {
    return this.#post("v1/analyze", { board: formatSize(board), ...position }, SLOW_MS);
  }

  /** @type {(route: string, question: object, ms: number) => Promise<any>} */
  #post(route, question, ms) {
    return ask(new URL(route, this.#root), { method: "POST", body: question, ms });
  }
}
