// The server's live routes, and the token that this browser plays under.

import { ask, QUICK_MS, RefusedError, send } from "../server/http.js";

/** @import { Saved } from "../shell/saved.js" */
/** @import { LiveGame } from "../types.d.ts" */

const SILENCE_MS = 25_000; // the server writes to a stream at least every ten seconds

/** Whether asking again would only get the same answer. */
export function isFinal(/** @type {unknown} */ error) {
  return error instanceof RefusedError && error.status < 500 && ![408, 429].includes(error.status);
}

export class LiveApi {
  /** How far the server's clock is ahead of this one, in milliseconds. */
  skew = 0;
  #root;
  #saved;

  constructor(/** @type {URL} */ root, /** @type {Saved} */ saved) {
    this.#root = root;
    this.#saved = saved;
  }

  /** @returns {string | undefined} */
  get player() {
    return this.#saved.recall("player").player;
  }

  /** @returns {Promise<LiveGame>} */
  read(/** @type {string} */ game) {
    return ask(new URL(`v1/games/${game}`, this.#root));
  }

  /** As this browser's player, who is made if there is none, or if the server knows none. */
  async post(/** @type {string} */ route, /** @type {object} */ body = {}, ms = QUICK_MS) {
    const url = new URL(`v1/${route}`, this.#root);
    const token = this.#token ?? (await this.#enrol());
    try {
      return await ask(url, { method: "POST", body, token, ms });
    } catch (error) {
      if (!(error instanceof RefusedError && error.status === 401)) throw error;
      return ask(url, { method: "POST", body, token: await this.#enrol(token), ms });
    }
  }

  /** It outlasts the page. */
  async delete(/** @type {string} */ route) {
    const token = this.#token;
    if (token) await ask(new URL(`v1/${route}`, this.#root), { method: "DELETE", token });
  }

  async deletePlayer() {
    await this.delete("players/me").catch((error) => {
      if (error.status !== 401) throw error;
    });
    this.#saved.remove("player");
  }

  /**
   * Until the stream breaks or falls silent. An `EventSource` could not send the token, and would
   * give up for good at a proxy's 502.
   * @type {(game: string, signal: AbortSignal, hear: (game: LiveGame) => void) => Promise<void>}
   */
  async follow(game, signal, hear) {
    const stream = new AbortController();
    const stop = () => stream.abort();
    let timer = setTimeout(stop, SILENCE_MS);
    signal.addEventListener("abort", stop);
    addEventListener("offline", stop);
    try {
      const url = new URL(`v1/games/${game}/events`, this.#root);
      const response = await send(url, { token: this.#token, signal: stream.signal });
      this.#setClock(response.headers.get("date"));
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      for (
        let text = "", piece = await reader?.read();
        piece?.value;
        piece = await reader?.read()
      ) {
        clearTimeout(timer);
        timer = setTimeout(stop, SILENCE_MS);
        const lines = (text + piece.value).split("\n");
        text = String(lines.pop());
        for (const line of lines) if (line.startsWith("data:")) hear(JSON.parse(line.slice(5)));
      }
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
      removeEventListener("offline", stop);
      stop();
    }
  }

  /** @returns {string | undefined} */
  get #token() {
    return this.#saved.recall("player").token;
  }

  /** Another tab may have got there first, and both must be the same player. */
  async #enrol(/** @type {string | undefined} */ refused = undefined) {
    const made = await ask(new URL("v1/players", this.#root), { method: "POST" });
    if (this.#token === refused) this.#saved.keep("player", made);
    return this.#token;
  }

  /** The header is up to two seconds behind, so a smaller difference says nothing. */
  #setClock(/** @type {string | null} */ date) {
    const skew = Date.parse(date ?? "") + 1000 - Date.now();
    this.skew = Math.abs(skew) > 2000 ? skew : 0;
  }
}
