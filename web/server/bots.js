// The page's bots, from the server that sent it.

/** @import { Bots } from "../types.d.ts" */

const TIMEOUT_MS = 30_000;

/** @implements {Bots} */
export class ServerBots {
  #root;

  constructor(/** @type {URL} */ root) {
    this.#root = root;
  }

  /** The server has loaded them already. */
  async prepare() {}

  /** @type {Bots["list"]} */
  list(board) {
    const query = board ? `?board=${board.rows}x${board.cols}` : "";
    return this.#ask(`v1/bots${query}`, { cache: "no-store" });
  }

  /** @type {Bots["move"]} */
  async move(question) {
    return (await this.#post("v1/move", question)).line;
  }

  /** @type {Bots["review"]} */
  review(game) {
    return this.#post("v1/review", game);
  }

  /** @type {Bots["nextLevel"]} */
  async nextLevel(past) {
    return (await this.#post("v1/next-level", past)).level;
  }

  #post(/** @type {string} */ route, /** @type {object} */ question) {
    const headers = { "content-type": "application/json" };
    return this.#ask(route, { method: "POST", headers, body: JSON.stringify(question) });
  }

  async #ask(/** @type {string} */ route, /** @type {RequestInit} */ options) {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(new URL(route, this.#root), { ...options, signal }).catch(() => {
      throw new Error("the server did not answer");
    });
    if (response.ok) return response.json();
    const refusal = await response.json().catch(() => ({}));
    throw new Error(refusal.error ?? `the server answered ${response.status}`);
  }
}
