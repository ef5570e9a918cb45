// The server's live routes, and the token that this browser plays under.

import { ask, QUICK_MS, RefusedError, send } from "../server/http.js";
import { causes } from "../words.js";

/** @import { Saved } from "../shell/saved.js" */
/** @import { LiveGame } from "../types.d.ts" */

const SILENCE_MS = 15_000; // the server writes to a stream at least every ten seconds
// Streams are short and reopened, so that the server notices a suspended tab: it stops reopening.
const STREAM_SECONDS = 15;

/** Whether asking again would only get the same answer. */
export function isFinal(/** @type {unknown} */ error) {
  return error instanceof RefusedError && error.status < 500 && ![408, 429].includes(error.status);
}

export function hasStatus(/** @type {unknown} */ error, /** @type {number[]} */ ...statuses) {
  return error instanceof RefusedError && statuses.includes(error.status);
}

export class LiveApi {
  /** Is called when a player is made in place of one who was deleted. */
  onNewPlayer = () => {};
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

  /** Whether this browser has made or used a recovery code for its player. */
  get hasCode() {
    return Boolean(this.#saved.recall("player").hasCode);
  }

  /** @returns {Promise<LiveGame>} The token tells the server that the player is connected. */
  async read(/** @type {string} */ game) {
    return (await this.#get(`games/${game}`, AbortSignal.timeout(QUICK_MS))).json();
  }

  /** @returns {Promise<LiveGame[]>} */
  async openGames() {
    return (await this.#askAsPlayer("GET", "players/me/games"))?.games ?? [];
  }

  /**
   * Starts, joins or seeks a game. It first creates a player if the server knows none for this
   * browser.
   */
  async enter(/** @type {string} */ route, /** @type {object} */ body, ms = QUICK_MS) {
    const [url, token] = [this.#url(route), this.#token ?? (await this.#enrol())];
    try {
      return await ask(url, { method: "POST", body, token, ms });
    } catch (error) {
      if (!hasStatus(error, 401)) throw error;
      return ask(url, { method: "POST", body, token: await this.#enrol(token), ms });
    }
  }

  /**
   * Acts in a game that the player has joined. It never creates a player.
   * @type {(game: string, action: string, body?: object, ms?: number) => Promise<any>}
   */
  async act(game, action, body = {}, ms = QUICK_MS) {
    try {
      const url = this.#url(`games/${game}/${action}`);
      return await ask(url, { method: "POST", body, token: this.#token, ms });
    } catch (error) {
      throw hasStatus(error, 401, 403) ? new RefusedError(403, causes.otherPlayer) : error;
    }
  }

  /** The request is sent even if the page is closing. */
  stopSeeking() {
    return this.#askAsPlayer("DELETE", "seek");
  }

  async deletePlayer() {
    await this.#askAsPlayer("DELETE", "players/me");
    if (this.#token) this.#saved.keep("player", { isDeleted: true });
  }

  /** @returns {Promise<string | null>} Null if there is no player. */
  async makeCode() {
    const made = await this.#askAsPlayer("POST", "players/me/recovery");
    if (made) this.#saved.keep("player", { ...this.#saved.recall("player"), hasCode: true });
    return made?.code ?? null;
  }

  async recover(/** @type {string} */ code) {
    const found = await ask(this.#url("players/recover"), { method: "POST", body: { code } });
    this.#saved.keep("player", { ...found, hasCode: true });
  }

  /**
   * Reads a game's events until the stream ends, falls silent or is aborted. It uses `fetch`,
   * because `EventSource` cannot send the token, and gives up for good at a proxy's 502.
   * @type {(game: string, signals: AbortSignal[], hear: (game: LiveGame) => void) => Promise<void>}
   */
  async follow(game, signals, hear) {
    if (signals.some((signal) => signal.aborted)) return;
    const stream = new AbortController();
    const stop = () => stream.abort();
    let timer = setTimeout(stop, SILENCE_MS);
    for (const signal of signals) signal.addEventListener("abort", stop, { signal: stream.signal });
    addEventListener("offline", stop, { signal: stream.signal });
    try {
      const response = await this.#get(
        `games/${game}/events?seconds=${STREAM_SECONDS}`,
        stream.signal,
      );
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
      stop();
    }
  }

  /** @returns {string | undefined} */
  get #token() {
    return this.#saved.recall("player").token;
  }

  #url(/** @type {string} */ route) {
    return new URL(`v1/${route}`, this.#root);
  }

  async #get(/** @type {string} */ route, /** @type {AbortSignal} */ signal) {
    const response = await send(this.#url(route), { token: this.#token, signal });
    // The Date header lags by up to two seconds, so a smaller difference is ignored.
    const skew = Date.parse(response.headers.get("date") ?? "") + 1000 - Date.now();
    this.skew = Math.abs(skew) > 2000 ? skew : 0;
    return response;
  }

  /** Null if this browser has no player that the server knows. */
  async #askAsPlayer(/** @type {string} */ method, /** @type {string} */ route) {
    const token = this.#token;
    try {
      return token ? await ask(this.#url(route), { method, token }) : null;
    } catch (error) {
      if (hasStatus(error, 401)) return null;
      throw error;
    }
  }

  /** Creates a player, unless another tab has just made one: all tabs must share a player. */
  async #enrol(/** @type {string | undefined} */ refused = undefined) {
    const made = await ask(this.#url("players"), { method: "POST" });
    const { token, isDeleted } = this.#saved.recall("player");
    if (token === refused) {
      this.#saved.keep("player", made);
      if (refused || isDeleted) this.onNewPlayer();
    }
    return this.#token;
  }
}
