// One game and who plays it: a person against a bot, or two people.

import { Board } from "../../export/javascript/board.js";
import { Game, isSameSize, SEATS } from "../board/game.js";
import { levelIn } from "../setup/opponents.js";

/** @import { Size } from "../../export/javascript/types.d.ts" */
/** @import { Listing, Question } from "../types.d.ts" */

/**
 * @typedef {object} Terms
 * @property {Listing} listing The bundle's, which the whole game keeps to.
 * @property {string | null} opponent A bot's name, or null for two people.
 * @property {number} seat The person's.
 * @property {number} [seed]
 * @property {number[]} [lines]
 * @property {Size} [board]
 * @property {boolean} [counts] Towards the person's level, until they take help.
 * @property {boolean} [matched] Whether that level chose the opponent.
 */

export class Match {
  constructor(/** @type {Terms} */ terms) {
    const { listing, board = listing.board } = terms;
    this.listing = listing;
    this.opponent = terms.opponent;
    this.seat = terms.seat;
    this.seed = terms.seed ?? Math.floor(Math.random() * 2 ** 32);
    this.counts = Boolean(terms.counts);
    this.matched = Boolean(terms.matched);
    this.game = new Game(new Board(board.rows, board.cols), terms.lines);
  }

  /** From what storage held, or null if that is no game. */
  static revive(/** @type {unknown} */ saved) {
    try {
      return new Match(/** @type {Terms} */ (saved));
    } catch {
      return null;
    }
  }

  /** What the constructor needs to carry on with this game. */
  toJSON() {
    const { listing, opponent, seat, seed, counts, matched } = this;
    return { listing, opponent, seat, seed, counts, matched, ...this.game.toJSON() };
  }

  /** Whether the listing's bots play on this game's board. A link may bring any board. */
  get isServed() {
    return isSameSize(this.game.board, this.listing.board);
  }

  /** The opponent's place on the dial, or null if it has none. */
  get level() {
    return levelIn(this.listing, this.opponent);
  }

  isBot(/** @type {number} */ seat) {
    return this.opponent !== null && seat !== this.seat;
  }

  isYou(/** @type {number} */ seat) {
    return this.opponent !== null && seat === this.seat;
  }

  name(/** @type {number} */ seat) {
    if (this.opponent === null) return SEATS[seat];
    return seat === this.seat ? "You" : this.opponent;
  }

  get botToMove() {
    return !this.game.over && this.isBot(this.game.mover);
  }

  get personToMove() {
    return !this.game.over && !this.isBot(this.game.mover);
  }

  /** Whether a person has drawn a line. */
  get isBegun() {
    return this.game.moves.some((move) => !this.isBot(move.seat));
  }

  /** Takes back a person's last line, with whatever the bot drew after it, and returns it. */
  undo() {
    const { board, lines, moves } = this.game;
    const kept = moves.findLastIndex((move) => !this.isBot(move.seat));
    this.counts = false;
    this.game = new Game(board, lines.slice(0, kept));
    return lines[kept];
  }

  /** @returns {Question} The request for a bot's move in this position. */
  question(/** @type {string} */ bot) {
    const { lines, lead } = this.game.position;
    return { bot, lines: lines.join(""), lead, seed: this.seed, bundle: this.listing.bundle };
  }

  /** The game in the arena's record format. */
  record() {
    const { board, over, winner, score, lines } = this.game;
    const result = winner === null ? "draw" : SEATS[winner].toLowerCase();
    return {
      format: 1,
      rows: board.rows,
      cols: board.cols,
      blue: this.name(0),
      red: this.name(1),
      people: SEATS.filter((_, seat) => !this.isBot(seat)).map((name) => name.toLowerCase()),
      winner: over ? result : null,
      score,
      opening: 0,
      moves: lines,
      bundle: this.listing.bundle,
      seed: this.seed,
    };
  }
}
