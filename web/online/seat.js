// One game between people, played or watched: receiving its changes, and sending moves.

import { SEATS } from "../board/game.js";
import { pause } from "../shell/parts.js";
import { hasStatus, isFinal } from "./api.js";
import { askFor } from "./asking.js";
import { listingFor, matchAfter } from "./reading.js";

/** @import { Match } from "../games/match.js" */
/** @import { Bots, LiveGame } from "../types.d.ts" */
/** @import { LiveApi } from "./api.js" */
/** @import { StreamClaim } from "./tabs.js" */

/**
 * @typedef {object} Host
 * @property {(before: Match, news?: string) => void} onGame
 * @property {() => void} onLink After any word from the server, and when the connection is lost.
 * @property {() => void} onWait
 * @property {(error: unknown) => void} onRefusal
 */

const RETRY_MS = 1000; // also the time between polls
const SKEW_SECONDS = 3; // how far this clock may still differ from the server's
const LINGER_MS = 600_000; // how long a finished game is followed, in case of a rematch

export class Seat {
  /** @type {LiveGame | null} */
  told = null;
  isCutOff = false;
  #api;
  #bots;
  #claim;
  #host;
  #life = new AbortController();
  #stirredAt = 0;
  #isListening = false;
  #isSending = false;
  #listing;

  /**
   * @param {{ api: LiveApi, bots: Bots, claim: StreamClaim }} services
   * @param {Host} host
   * @param {Match} match
   */
  constructor({ api, bots, claim }, host, match) {
    this.#claim = claim;
    this.#api = api;
    this.#bots = bots;
    this.#host = host;
    this.#listing = match.listing;
    this.match = match;
  }

  get isClosed() {
    return this.#life.signal.aborted;
  }

  /**
   * The seconds until the move's time or the invitation runs out. They count down while offline
   * too.
   */
  get secondsLeft() {
    const [deadline, now] = [this.told?.deadline, (Date.now() + this.#api.skew) / 1000];
    return deadline ? Math.max(Math.ceil(deadline - now), 0) : null;
  }

  /** The mover's clock, or null if none is running. */
  get clock() {
    const { told, secondsLeft } = this;
    if (!told?.seconds || secondsLeft === null || this.match.isWaiting) return null;
    if (!told.clock && secondsLeft > told.seconds + SKEW_SECONDS) return null; // between friends
    return { left: Math.min(secondsLeft, told.seconds), isForFirstLine: !told.clock };
  }

  /** For each seat, whether someone else is connected there; or null if that is not known. */
  get presence() {
    const { told, match } = this;
    return SEATS.map((name, seat) => {
      if (!told || !this.#isListening || this.isCutOff || match.isYou(seat)) return null;
      return [told.blue, told.red][seat] === null
        ? null
        : told.present.includes(name.toLowerCase());
    });
  }

  get hasUnsent() {
    return this.#unsent !== null;
  }

  /** In one's own finished game, the seat whose offer of a rematch stands; or null. */
  get rematchBy() {
    const seat = SEATS.findIndex((name) => name.toLowerCase() === this.told?.rematch_by);
    return this.match.kind === "live" && seat >= 0 ? seat : null;
  }

  close() {
    this.#life.abort();
  }

  /**
   * Follows the game until it is closed, or no more news is likely. Calling it again restarts that.
   */
  async listen() {
    this.#stirredAt = Date.now();
    if (this.#isListening) return;
    this.#isListening = true;
    do {
      const next = performance.now() + RETRY_MS;
      try {
        await this.#catchUp();
      } catch (error) {
        if (this.isClosed) break;
        const isPastLimit = this.match.isAsking && hasStatus(error, 429);
        if (isFinal(error) || isPastLimit) return this.#host.onRefusal(error);
        this.#setCutOff(true);
      }
      await pause(next - performance.now());
    } while (this.#expectsNews);
    this.#isListening = false;
  }

  /** Turn down the other's offer of a rematch, or take back one's own. */
  async decline() {
    this.#hear(await this.#api.act(this.#id, "decline"));
  }

  /** Sends whatever the server has not yet acknowledged. */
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

  get #id() {
    return String(this.match.live?.game);
  }

  get #expectsNews() {
    const { kind, live, isVoid } = this.match;
    if (this.isClosed || !live?.reason) return !this.isClosed;
    const isLingering = Date.now() - this.#stirredAt < LINGER_MS;
    return kind === "live" && !isVoid && (isLingering || this.rematchBy !== null);
  }

  /**
   * Polls once, and then streams if this tab may. If the stream fails, the next poll finds the
   * cause.
   */
  async #catchUp() {
    if (this.match.isAsking) await this.#ask();
    else this.#hear(await this.#api.read(this.#id));
    if (!this.#expectsNews) return;
    const signals = [this.#life.signal, this.#claim.signal];
    await this.#api.follow(this.#id, signals, (told) => this.#hear(told)).catch(() => {});
  }

  get #unsent() {
    const { told, match } = this;
    if (!told || told.over || match.kind !== "live") return null;
    const [move, line] = [told.moves.length + 1, match.game.lines[told.moves.length]];
    if (line !== undefined) return { route: "moves", body: { move, line } };
    return match.resigned === null ? null : { route: "resign", body: {} };
  }

  async #post(/** @type {string} */ route, /** @type {object} */ body) {
    try {
      this.#hear(await this.#api.act(this.#id, route, body));
    } catch (error) {
      if (!isFinal(error)) throw error;
      this.#take(await this.#api.read(this.#id), false);
    }
  }

  async #ask() {
    const onWait = () => {
      this.#setCutOff(false);
      this.#host.onWait();
    };
    const { told, news } = await askFor(this.#api, this.match, this.#life.signal, onWait);
    this.#listing = await listingFor(told, this.#listing, this.#bots);
    this.#take(told, false, news);
  }

  /** Takes in the server's state of the game. An answer and an event may arrive out of order. */
  #hear(/** @type {LiveGame} */ told) {
    if (this.isClosed && !this.hasUnsent) return;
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
      this.#stirredAt = Date.now();
      this.#host.onGame(before, news);
    }
    this.#host.onLink();
  }

  #setCutOff(/** @type {boolean} */ isCutOff) {
    this.isCutOff = isCutOff;
    if (!this.isClosed) this.#host.onLink();
  }
}
