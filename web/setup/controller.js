// Choosing a board, an opponent and a seat.

import { nameOf, parseSetting } from "../../export/javascript/dial.js";
import { Match } from "../play/match.js";
import { isListed, levelIn, nearestOpponent, usualOpponent } from "./opponents.js";

/** @import { Size } from "../../export/javascript/types.d.ts" */
/** @import { Bots, Listing } from "../types.d.ts" */
/** @import { History, Standings } from "./standing.js" */

/**
 * Whom the player may choose on one board.
 * @typedef {object} Menu
 * @property {Listing} listing
 * @property {number | null} matching The level that would match the player, if it could be had.
 * @property {History} history
 */

/**
 * @typedef {object} Dialog
 * @property {Menu} menu
 * @property {Match} current The game in hand.
 * @property {Match | null} earlier
 * @property {(next: Match | null) => void} resolve
 */

export const MATCH_ME = "Match me";

export class SetupController {
  /** The view puts its own here. */
  redraw = () => {};
  /**
   * Null while it is closed.
   * @type {Dialog | null}
   */
  dialog = null;
  /**
   * A bot's name, a setting such as "Level 4.5", `MATCH_ME`, or null for two people.
   * @type {string | null}
   */
  opponent = null;
  /** Where the dial stands. It stays put for an opponent who is not on it. */
  level = 1;
  seat = 0;
  #bots;
  #standings;

  constructor(/** @type {Bots} */ bots, /** @type {Standings} */ standings) {
    this.#bots = bots;
    this.#standings = standings;
  }

  /**
   * Resolves to the match that the player wants next, or to null. It lists today's bots.
   * @type {(current: Match, earlier: Match | null) => Promise<Match | null>}
   */
  async chooseGame(current, earlier) {
    const menu = await this.#menuFor(current.game.board, current.listing);
    if (this.dialog) return null;
    return new Promise((resolve) => {
      this.dialog = { menu, current, earlier, resolve };
      this.seat = current.seat;
      if (current.matched && menu.matching) this.#suggest(MATCH_ME);
      else this.#suggest(nearestOpponent(current.opponent, current.listing, menu.listing));
    });
  }

  /** Whether a new game would put aside one that is under way. */
  get isGameAtStake() {
    const { current } = this.#open;
    return current.isBegun && !current.game.over;
  }

  get isBetweenBots() {
    return parseSetting(this.opponent) !== null;
  }

  /** The dial's place, in words. */
  get place() {
    const { bots } = this.#open.menu.listing;
    const [lower, upper] = [Math.floor, Math.ceil].map((round) => nameOf(round(this.level), bots));
    return `${this.level}, ${lower === upper ? lower : `between ${lower} and ${upper}`}`;
  }

  get startLabel() {
    if (this.opponent === null) return "Start a game for two";
    return `Start with ${this.opponent === MATCH_ME ? `level ${this.level}` : this.opponent}`;
  }

  async chooseBoard(/** @type {Size} */ board) {
    const dialog = this.#open;
    const [{ opponent }, { listing }] = [this, dialog.menu];
    const menu = await this.#menuFor(board, dialog.current.listing);
    if (this.dialog !== dialog) return;
    dialog.menu = menu;
    if (opponent === MATCH_ME && menu.matching) this.#suggest(MATCH_ME);
    else this.#suggest(nearestOpponent(opponent, listing, menu.listing));
  }

  chooseOpponent(/** @type {string | null} */ opponent) {
    const { listing, matching } = this.#open.menu;
    this.opponent = opponent;
    this.level = (opponent === MATCH_ME ? matching : levelIn(listing, opponent)) ?? this.level;
    this.redraw();
  }

  chooseLevel(/** @type {number} */ level) {
    this.chooseOpponent(nameOf(level, this.#open.menu.listing.bots));
  }

  chooseSeat(/** @type {number} */ seat) {
    this.seat = seat;
    this.redraw();
  }

  start() {
    const { listing } = this.#open.menu;
    const matched = this.opponent === MATCH_ME;
    const opponent = matched ? nameOf(this.level, listing.bots) : this.opponent;
    this.#close(new Match({ listing, opponent, seat: this.seat, matched, counts: true }));
  }

  goBack() {
    this.#close(this.#open.earlier);
  }

  cancel() {
    this.#close(null);
  }

  get #open() {
    if (!this.dialog) throw new Error("the dialog for a new game is closed");
    return this.dialog;
  }

  /** @type {(board: Size, fallback: Listing) => Promise<Menu>} */
  async #menuFor(board, fallback) {
    const listing = await this.#bots
      .list(board)
      .catch(() => this.#bots.list())
      .catch(() => fallback);
    const matching = await this.#standings.matchedLevel(listing).catch(() => null);
    return { listing, matching, history: this.#standings.history(listing, matching) };
  }

  /** The first choice on a fresh menu. */
  #suggest(/** @type {string | null} */ opponent) {
    const { listing } = this.#open.menu;
    const setting = opponent && !isListed(listing, opponent) && parseSetting(opponent);
    this.level = levelIn(listing, usualOpponent(listing)) ?? 1;
    if (setting) this.chooseLevel(setting);
    else this.chooseOpponent(opponent);
  }

  #close(/** @type {Match | null} */ next) {
    this.dialog?.resolve(next);
    this.dialog = null;
    this.redraw();
  }
}
