// The player's level on each board: their results, and whom they should play.

/** @import { Match } from "../play/match.js" */
/** @import { Saved } from "../shell/saved.js" */
/** @import { Bots, Listing } from "../types.d.ts" */

/**
 * `level` is the bot's, and `standing` the player's own afterwards.
 * @typedef {{ level: number, score: number, standing?: number }} Result
 */
/** @typedef {{ levels: number[], games: number }} History */

const MOST_KEPT = 300;

const keyOf = (/** @type {Listing} */ { board }) => `results ${board.rows}x${board.cols}`;

export class Standings {
  #bots;
  #saved;

  constructor(/** @type {Bots} */ bots, /** @type {Saved} */ saved) {
    this.#bots = bots;
    this.#saved = saved;
  }

  /** The level at which the player should win about half. */
  matchedLevel(/** @type {Listing} */ listing, games = this.#gamesOn(listing)) {
    /** @type {[number, number][]} */
    const results = games.map(({ level, score }) => [Math.min(level, listing.bots.length), score]);
    return this.#bots.nextLevel({ results, bundle: listing.bundle });
  }

  /** A finished game tells of the player's level only if the opponent is on the dial. */
  async addResult(/** @type {Match} */ { listing, level, game, seat }) {
    if (level === null) return;
    /** @type {Result} */
    const result = { level, score: 0.5 };
    if (game.winner !== null) result.score = game.winner === seat ? 1 : 0;
    const games = [...this.#gamesOn(listing), result].slice(-MOST_KEPT);
    this.#saved.keep(keyOf(listing), { games }); // the page may close before the answer comes
    result.standing = await this.matchedLevel(listing, games).catch(() => undefined);
    this.#saved.keep(keyOf(listing), { games });
  }

  /**
   * The player's level after each game. `now`, if it is known, stands for the last.
   * @type {(listing: Listing, now: number | null) => History}
   */
  history(listing, now) {
    const standings = this.#gamesOn(listing).map(({ standing }) => standing);
    if (standings.length && now !== null) standings[standings.length - 1] = now;
    return { levels: standings.flatMap((level) => level ?? []), games: standings.length };
  }

  /** @returns {Result[]} */
  #gamesOn(/** @type {Listing} */ listing) {
    const { games } = this.#saved.recall(keyOf(listing));
    return Array.isArray(games) ? games : [];
  }
}
