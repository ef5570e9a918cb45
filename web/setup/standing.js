// The player's level on each board: their results, and whom they should play.

import { nextLevel } from "../../export/javascript/matching.js";
import { formatSize } from "../board/game.js";

/** @import { Match } from "../games/match.js" */
/** @import { Saved } from "../shell/saved.js" */
/** @import { Listing } from "../types.d.ts" */

/**
 * `level` is the bot's, `standing` the player's own afterwards, and `game` an id.
 * @typedef {{ level: number, score: number, standing?: number, game?: string }} Result
 */

const MOST_KEPT = 300;

const keyOf = (/** @type {Listing} */ { board }) => `results ${formatSize(board)}`;

export class Standings {
  #saved;

  constructor(/** @type {Saved} */ saved) {
    this.#saved = saved;
  }

  /** The level at which the player should win about half. */
  matchedLevel(/** @type {Listing} */ listing, results = this.#resultsOn(listing)) {
    const ratings = listing.bots.map((bot) => bot.elo);
    const pairs = results.map(({ level, score }) => [Math.min(level, ratings.length), score]);
    return nextLevel(ratings, pairs);
  }

  /** A game counts once, as soon as it is decided, if it had no help and its bot is on the dial. */
  count(/** @type {Match} */ match) {
    const { id, listing, level, winner, seat } = match;
    if (!match.isDecided || match.help || level === null || this.changeBy(match)) return;
    /** @type {Result} */
    const result = { game: id, level, score: winner === null ? 0.5 : Number(winner === seat) };
    const games = [...this.#resultsOn(listing), result].slice(-MOST_KEPT);
    result.standing = this.matchedLevel(listing, games);
    this.#saved.keep(keyOf(listing), { games });
  }

  /** The player's level before and after a game, if it was counted. */
  changeBy(/** @type {Match} */ { id, listing }) {
    const results = this.#resultsOn(listing);
    const at = results.findIndex(({ game }) => game === id);
    if (at < 0) return null;
    return [at, at + 1].map((count) => this.matchedLevel(listing, results.slice(0, count)));
  }

  /** The player's level after each game. */
  history(/** @type {Listing} */ listing) {
    const results = this.#resultsOn(listing);
    const earlier = results.slice(0, -1).flatMap(({ standing }) => standing ?? []);
    const levels = results.length ? [...earlier, this.matchedLevel(listing)] : [];
    return { levels, games: results.length };
  }

  /** @returns {Result[]} */
  #resultsOn(/** @type {Listing} */ listing) {
    const { games } = this.#saved.recall(keyOf(listing));
    return Array.isArray(games) ? games : [];
  }
}
