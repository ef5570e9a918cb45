// The page's bots, from the server that sent it.

import { formatSize } from "../board/game.js";

/** @import { Bots } from "../types.d.ts" */

const [QUICK_MS, SLOW_MS] = [10_000, 40_000]; // a review or a search may wait behind others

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
    return this.#ask(`v1/bots${query}`, { cache: "no-store" }, QUICK_MS);
  }

  /** @type {Bots["move"]} */
  async move(question) {
    return (await this.#post("v1/move", question, question.search ? SLOW_MS : QUICK_MS)).line;
  }

  /** @type {Bots["review"]} */
  review(board, moves) {
    return this.#post("v1/review", { board: formatSize(board), moves }, SLOW_MS);
  }

  /** @type {Bots["analyze"]} */
  analyze(board, position) {
    return this.#post("v1/analyze", { board: formatSize(board), ...position }, SLOW_MS);
  }

  /** @type {(route: string, question: object, ms: number) => Promise<any>} */
  #post(route, question, ms) {
    const headers = { "content-type": "application/json" };
    return this.#ask(route, { method: "POST", headers, body: JSON.stringify(question) }, ms);
  }

  /** @type {(route: string, options: RequestInit, ms: number) => Promise<any>} */
  async #ask(route, options, ms) {
    const signal = AbortSignal.timeout(ms);
    const response = await fetch(new URL(route, this.#root), { ...options, signal }).catch(() => {
      throw new Error("the server did not answer");
    });
    if (response.ok) return response.json();
    const refusal = await response.json().catch(() => ({}));
    throw new Error(refusal.error ?? `the server answered ${response.status}`);
  }
}
