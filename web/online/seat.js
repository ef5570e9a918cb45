// One game between people, played or watched: hearing the server's word, and sending one's lines.

import { isSameSize } from "../board/game.js";
import { pause } from "../shell/parts.js";
import { isFinal } from "./api.js";
import { askFor } from "./asking.js";
import { matchAfter } from "./reading.js";

/** @import { Match } from "../games/match.js" */
/** @import { Bots, LiveGame } from "../types.d.ts" */
/** @import { LiveApi } from "./api.js" */

/**
 * @typedef {object} Host
 * @property {(before: Match, news?: string) => void} onGame
 * @property {() => void} onLink The connection was lost or found, or a rematch offered.
 * @property {() => void} onWait
 * @property {(error: unknown) => void} onRefusal
 */

const RETRY_MS = 1000;

export class Seat {
  /** @type {LiveGame | null} */
  told = null;
  isCutOff = false;
  #api;
  #bots;
  #host;
  #life = new AbortController();
  #isSending = false;
  #listing;

  /** @param {{ api: LiveApi, bots: Bots }} services @param {Host} host @param {Match} match */
  constructor({ api, bots }, host, match) {
    this.#api = api;
    this.#bots = bots;
    this.#host = host;
    this.#listing = match.listing;
    this.match = match;
  }

  get isClosed() {
    return this.#life.signal.aborted;
  }

  close() {
    this.#life.abort();
  }

  /** Until it is closed. */
  async listen() {
    const { signal } = this.#life;
    while (!signal.aborted) {
      try {
        if (this.match.isAsking) await this.#ask();
        const id = String(this.match.live?.game);
        if (!signal.aborted) await this.#api.follow(id, signal, (told) => this.#hear(told));
      } catch (error) {
        const isPastLimit = this.match.isAsking && Object(error).status === 429;
        if (!signal.aborted && (isFinal(error) || isPastLimit)) return this.#host.onRefusal(error);
      }
      this.#setCutOff(true);
      await pause(RETRY_MS);
    }
  }

  /** Whatever the player has done, and the server has not yet acknowledged. */
  async send() {
    if (this.#isSending) return;
    this.#isSending = true;
    for (let step = this.#unsent; step; step = this.#unsent) {
      try {
        await this.#post(step.route, step.body);
      } catch {
        if (this.isClosed) break;
        this.#setCutOff(true);
        await pause(RETRY_MS);
      }
    }
    this.#isSending = false;
  }

  get #unsent() {
    const { told, match } = this;
    if (!told || told.over || match.kind !== "live") return null;
    const [move, line] = [told.moves.length + 1, match.game.lines[told.moves.length]];
    if (line !== undefined) return { route: "moves", body: { move, line } };
    return match.resigned === null ? null : { route: "resign", body: {} };
  }

  async #post(/** @type {string} */ route, /** @type {object} */ body) {
    const id = String(this.match.live?.game);
    try {
      this.#hear(await this.#api.post(`games/${id}/${route}`, body));
    } catch (error) {
      if (!isFinal(error)) throw error;
      this.#take(await this.#api.read(id), false);
    }
  }

  async #ask() {
    const onWait = () => {
      this.#setCutOff(false);
      this.#host.onWait();
    };
    const { told, news } = await askFor(this.#api, this.match, this.#life.signal, onWait);
    if (!isSameSize(told.board, this.#listing.board)) {
      this.#listing = await this.#bots.list(told.board).catch(() => this.#listing);
    }
    this.#take(told, false, news);
  }

  /** An answer and an event may pass each other. */
  #hear(/** @type {LiveGame} */ told) {
    this.#take(this.told && this.told.version > told.version ? this.told : told, true);
    this.send();
  }

  /** @type {(told: LiveGame, keepsUnsent: boolean, news?: string) => void} */
  #take(told, keepsUnsent, news) {
    const [before, { player }] = [this.match, this.#api];
    const next = matchAfter(before, told, { player, listing: this.#listing, keepsUnsent });
    this.told = told;
    this.isCutOff = false;
    if (JSON.stringify(next) !== JSON.stringify(before)) {
      this.match = next;
      this.#host.onGame(before, news);
    }
    this.#host.onLink();
  }

  #setCutOff(/** @type {boolean} */ isCutOff) {
    this.isCutOff = isCutOff;
    if (!this.isClosed) this.#host.onLink();
  }
}
