// The unfinished games between people in this browser's list, kept in step with the server.

import { Match } from "../games/match.js";
import { pause } from "../shell/parts.js";
import { hasStatus } from "./api.js";
import { ended, listingFor, matchAfter } from "./reading.js";

/** @import { GameList } from "../games/list.js" */
/** @import { Standings } from "../setup/standing.js" */
/** @import { Bots, Listing, LiveGame } from "../types.d.ts" */
/** @import { LiveApi } from "./api.js" */

/** @typedef {{ api: LiveApi, bots: Bots, games: GameList, standings: Standings }} Services */
/**
 * @typedef {object} Host
 * @property {(id: string) => boolean} isFollowed Whether a seat has later news of that game.
 * @property {() => void} onChange
 */

const POLL_MS = 2000;
const DAY_MS = 86_400_000;

export class OpenGames {
  /**
   * The player's own games, from the last reading of the list.
   * @type {Match[]}
   */
  own = [];
  #services;
  #host;
  #listing;
  #isPolling = false;

  /** @param {Services} services @param {Host} host @param {Listing} listing */
  constructor(services, host, listing) {
    this.#services = services;
    this.#host = host;
    this.#listing = listing;
  }

  /** After a change to the list. The server is polled for as long as there may be news. */
  reread() {
    this.own = this.#services.games.unfinishedLive.filter(({ kind }) => kind === "live");
    this.#poll();
  }

  /** Ask the server once. It also knows of games that began on another device. */
  async check() {
    const { api, games } = this.#services;
    const listed = games.unfinishedLive;
    try {
      const open = (await api.openGames()).filter(({ kind }) => kind !== "bot");
      for (const told of open) await this.#take(told);
      for (const { id } of listed) {
        if (!open.some(({ game }) => game === id) && !this.#host.isFollowed(id))
          await this.#read(id);
      }
    } catch {
      // The list stays as it was until the server answers.
    }
    this.reread();
  }

  /**
   * Deletes the games that ended before they began, since the list shows no row to delete them by.
   * It waits, because another tab may still show one.
   */
  prune() {
    const { games } = this.#services;
    for (const match of games.all) {
      if (match.isVoid && !match.isBegun && Date.now() - match.time > DAY_MS) games.delete(match);
    }
  }

  async #poll() {
    if (this.#isPolling) return;
    this.#isPolling = true;
    const isDue = () => this.own.some(({ id }) => !this.#host.isFollowed(id));
    while (isDue()) {
      await pause(POLL_MS);
      if (isDue()) await this.check();
    }
    this.#isPolling = false;
  }

  async #read(/** @type {string} */ id) {
    const { api, games } = this.#services;
    try {
      const told = await api.read(id);
      if (games.find(id)) await this.#take(told);
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      const known = games.find(id);
      if (known) this.#keep(ended(known, "expired"));
    }
  }

  async #take(/** @type {LiveGame} */ told) {
    const { api, bots, games } = this.#services;
    const listing = await listingFor(told, games.find(told.game)?.listing ?? this.#listing, bots);
    const before = games.find(told.game) ?? new Match({ listing, kind: "watch" });
    // This answer is out of date.
    if (before.live?.reason || this.#host.isFollowed(told.game)) return;
    const next = matchAfter(before, told, { player: api.player, listing, keepsUnsent: false });
    if (JSON.stringify(next) !== JSON.stringify(before)) this.#keep(next);
  }

  #keep(/** @type {Match} */ match) {
    this.#services.games.save(match);
    this.#services.standings.count(match);
    this.#host.onChange();
  }
}
