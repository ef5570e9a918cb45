// Choosing a board, an opponent and a seat.

import { nameOf, parseSetting } from "../../export/javascript/dial.js";
import { formatSize } from "../board/game.js";
import { Match } from "../games/match.js";
import { messageOf } from "../shell/errors.js";
import { setup as words } from "../words.js";
import { isListed, levelIn, nearestOpponent, usualOpponent } from "./opponents.js";

/** @import { Size } from "../../export/javascript/types.d.ts" */
/** @import { Kind } from "../games/match.js" */
/** @import { Bots, Listing } from "../types.d.ts" */
/** @import { Standings } from "./standing.js" */

export const [MATCH_ME, TWO_PEOPLE, FRIEND] = ["Match me", "Two people", "A friend, by link"];
export const [LIVE_FRIEND, STRANGER] = ["A friend, live", "A stranger, live"];
/** @type {Map<string, Kind>} */
const PEOPLE = new Map([
  [TWO_PEOPLE, "two"],
  [FRIEND, "link"],
  [LIVE_FRIEND, "live"],
  [STRANGER, "live"],
]);

/** @typedef {"bot" | "friend" | "stranger"} Sort The dialog's first question. */

export class SetupController {
  /** The view replaces this with its own redraw. */
  redraw = () => {};
  /** A bot's name, a setting such as "Level 4.5", or one of the names above. */
  opponent = "";
  /** The dial's setting. Choosing an opponent who is not on the dial leaves it unchanged. */
  level = 1;
  seat = 0;
  guarded = false;
  /** Why another board's bots could not be loaded. */
  trouble = "";
  /**
   * The board whose bots are loading.
   * @type {Size | null}
   */
  awaited = null;
  #bots;
  /** The latest listing for each board, so that the dialog never waits for a server. */
  #known;
  #usual;
  /** @type {((next: Match | null) => void) | null} */
  #resolve = null;
  #requests = 0;

  constructor(
    /** @type {Bots} */ bots,
    /** @type {Standings} */ standings,
    /** @type {Listing} */ listing,
  ) {
    this.#bots = bots;
    this.#usual = listing;
    this.#known = new Map([[formatSize(listing.board), listing]]);
    this.standings = standings;
    /** The bots that the dialog offers. */
    this.listing = listing;
  }

  get isOpen() {
    return this.#resolve !== null;
  }

  /** The latest known bots for a board, or else those of the default board. */
  listingFor(/** @type {Size} */ board) {
    return this.#known.get(formatSize(board)) ?? this.#usual;
  }

  /** @returns {Promise<Match | null>} The match that the player wants after this one, if any. */
  async chooseGame(/** @type {Match} */ current) {
    if (this.isOpen) return null;
    return new Promise((resolve) => {
      this.#resolve = resolve;
      this.listing = this.listingFor(current.game.board);
      this.seat = current.seat;
      this.guarded = current.guarded;
      this.trouble = "";
      this.#suggest(this.#choiceOf(current), current.listing);
      this.#ask(current.game.board, false);
    });
  }

  /** Chooses the same game again, with the colours swapped. */
  rematch(/** @type {Match} */ match) {
    const known = this.#known.get(formatSize(match.game.board));
    this.listing = known ?? match.listing;
    this.seat = 1 - match.seat;
    this.guarded = match.guarded;
    this.#suggest(this.#choiceOf(match), match.listing);
    return this.#match.with(this.isBot ? {} : { board: match.game.board });
  }

  get isBot() {
    return !PEOPLE.has(this.opponent);
  }

  /** @returns {Sort} */
  get sort() {
    if (this.isBot) return "bot";
    return this.opponent === STRANGER ? "stranger" : "friend";
  }

  /** Whether something is chosen that the dialog keeps behind More. */
  get isUnusual() {
    const { listing, opponent } = this;
    return this.isBot && (this.guarded || !listing.bots.some(({ name }) => name === opponent));
  }

  get isBetweenBots() {
    return parseSetting(this.opponent) !== null;
  }

  /** The dial's place, in words. */
  get place() {
    const { bots } = this.listing;
    const [lower, upper] = [Math.floor, Math.ceil].map((round) => nameOf(round(this.level), bots));
    return lower === upper ? `${this.level}, ${lower}` : words.between(this.level, lower, upper);
  }

  get startLabel() {
    if (this.awaited) return words.loadingBoard;
    if (this.opponent === LIVE_FRIEND) return words.invite;
    if (this.opponent === STRANGER) return words.seek;
    if (!this.isBot) return words.startForTwo;
    const isSetting = this.opponent === MATCH_ME || this.isBetweenBots;
    return words.start(isSetting ? `level ${this.level}` : this.opponent);
  }

  chooseSort(/** @type {Sort} */ sort) {
    const friend = this.listing.live ? LIVE_FRIEND : TWO_PEOPLE;
    if (sort === "bot") this.chooseLevel(this.level);
    else this.chooseOpponent(sort === "friend" ? friend : STRANGER);
  }

  chooseBoard(/** @type {Size} */ board) {
    return this.#ask(board, true);
  }

  chooseOpponent(/** @type {string} */ opponent) {
    const { listing, standings } = this;
    const level = opponent === MATCH_ME ? standings.matchedLevel(listing) : null;
    this.opponent = opponent;
    this.level = level ?? levelIn(listing, opponent) ?? this.level;
    this.redraw();
  }

  chooseLevel(/** @type {number} */ level) {
    this.chooseOpponent(nameOf(level, this.listing.bots));
  }

  choose(/** @type {{ seat?: number, guarded?: boolean }} */ options) {
    Object.assign(this, options);
    this.redraw();
  }

  start() {
    if (!this.awaited) this.#close(this.#match);
  }

  cancel() {
    this.#close(null);
  }

  get #match() {
    const { listing, seat } = this;
    const kind = PEOPLE.get(this.opponent);
    if (kind === "live") {
      const isStranger = this.opponent === STRANGER;
      return new Match({ listing, seat, kind, live: { game: null, stage: "asking", isStranger } });
    }
    if (kind) return new Match({ listing, seat, kind });
    const matched = this.opponent === MATCH_ME;
    const opponent = matched ? nameOf(this.level, listing.bots) : this.opponent;
    const guarded = this.guarded && listing.coach;
    const help = guarded ? "coach" : null;
    return new Match({ listing, seat, kind: "bot", opponent, matched, guarded, help });
  }

  #choiceOf(/** @type {Match} */ { kind, matched, opponent, live }) {
    if (kind === "live" && this.listing.live) return live?.isStranger ? STRANGER : LIVE_FRIEND;
    if (kind === "watch") return usualOpponent(this.listing);
    return matched ? MATCH_ME : (opponent ?? (kind === "link" ? FRIEND : TWO_PEOPLE));
  }

  /** @type {(board: Size, isChosen: boolean) => Promise<void>} */
  async #ask(board, isChosen) {
    const request = ++this.#requests;
    this.awaited = isChosen ? board : null;
    this.redraw();
    const before = this.listing;
    try {
      const listing = await this.#bots.list(board);
      this.#known.set(formatSize(listing.board), listing);
      if (request !== this.#requests) return;
      this.trouble = "";
      if (listing.bundle !== before.bundle) this.listing = listing;
    } catch (error) {
      if (request !== this.#requests) return;
      if (isChosen) this.trouble = words.noBoard(messageOf(error));
    }
    this.awaited = null;
    if (this.listing === before) this.redraw();
    else this.#suggest(this.opponent, before);
  }

  /** Chooses the nearest match to an opponent from another listing. */
  #suggest(/** @type {string} */ wanted, /** @type {Listing} */ from) {
    const { listing } = this;
    const isNamed = wanted !== MATCH_ME && !PEOPLE.has(wanted);
    const opponent = isNamed ? nearestOpponent(wanted, from, listing) : wanted;
    const setting = !isListed(listing, opponent) && parseSetting(opponent);
    this.level = 1;
    if (setting) this.chooseLevel(setting);
    else this.chooseOpponent(opponent);
  }

  #close(/** @type {Match | null} */ next) {
    this.#resolve?.(next);
    this.#resolve = null;
    this.#requests += 1;
    this.awaited = null;
    this.redraw();
  }
}
