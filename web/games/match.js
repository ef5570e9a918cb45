// One game and who plays it.

import { Board } from "../../export/javascript/board.js";
import { Game, isSameSize, SEATS } from "../board/game.js";
import { gameFragment } from "../board/link.js";
import { levelIn, requestFor } from "../setup/opponents.js";

/** @import { Size } from "../../export/javascript/types.d.ts" */
/** @import { Listing, Question } from "../types.d.ts" */

/**
 * Against a `bot`; for `two` at one screen; with a friend by `link`; or someone else's, to `watch`.
 * @typedef {"bot" | "two" | "link" | "watch"} Kind
 */
/** @typedef {"hint" | "undo" | "coach" | "retry" | "earlier"} Help */

/**
 * @typedef {object} Terms
 * @property {Listing} listing The bundle's, which the whole game keeps to.
 * @property {Kind} kind
 * @property {string} [id]
 * @property {string | null} [opponent] A bot's name.
 * @property {number} [seat] The person's.
 * @property {number} [seed]
 * @property {number[]} [lines]
 * @property {Size} [board]
 * @property {number | null} [resigned] A seat.
 * @property {Help | null} [help] Why it does not count towards the person's level.
 * @property {boolean} [matched] Whether that level chose the opponent.
 * @property {boolean} [guarded] Whether the coach stops the person at a slip.
 * @property {number} [time] Of the last change, in milliseconds since 1970. It always rises.
 */

const KINDS = ["bot", "two", "link", "watch"];

const draw = () => Math.floor(Math.random() * 2 ** 32);

export class Match {
  constructor(/** @type {Terms} */ terms) {
    const { listing, board = listing.board } = terms;
    this.id = terms.id ?? [draw(), draw()].map((n) => n.toString(36).slice(-5)).join("");
    this.listing = listing;
    this.kind = terms.kind;
    this.opponent = terms.kind === "bot" ? String(terms.opponent) : null;
    this.seat = terms.seat ?? 0;
    this.seed = terms.seed ?? draw();
    this.resigned = terms.resigned ?? null;
    this.help = terms.help ?? null;
    this.matched = Boolean(terms.matched);
    this.guarded = Boolean(terms.guarded);
    this.time = terms.time ?? 0;
    this.game = new Game(new Board(board.rows, board.cols), terms.lines);
  }

  /** From what storage held, or null if that is no game. */
  static revive(/** @type {any} */ saved) {
    try {
      const { kind, id, listing, board, seat, resigned, time } = saved;
      const isSound =
        KINDS.includes(kind) &&
        /^[0-9a-z]{1,24}$/.test(id ?? "") &&
        /^[1-9]x[1-9]$/.test(`${(board ?? listing.board).rows}x${(board ?? listing.board).cols}`) &&
        [seat ?? 0, resigned ?? 0].every((each) => each === 0 || each === 1) &&
        Number.isFinite(time ?? 0) &&
        listing.bots.length > 0;
      return isSound ? new Match(saved) : null;
    } catch {
      return null;
    }
  }

  /** What the constructor needs to carry on with this game. */
  toJSON() {
    const { game, listing, ...terms } = /** @type {Match} */ (this);
    const bots = listing.bots.map(({ level, name, elo }) => ({ level, name, elo }));
    return { ...terms, listing: { ...listing, bots }, ...game.toJSON() };
  }

  /** A copy, with some terms changed. */
  with(/** @type {Partial<Terms>} */ changes) {
    return new Match({ ...this.toJSON(), listing: this.listing, ...changes });
  }

  /** Whether the listing's bots play on this game's board. A link may bring any board. */
  get isServed() {
    return isSameSize(this.game.board, this.listing.board);
  }

  /** The opponent's place on the dial, or null if it has none. */
  get level() {
    return levelIn(this.listing, this.opponent);
  }

  get over() {
    return this.game.over || this.resigned !== null;
  }

  /** A seat, as soon as the result is sure; or null. */
  get winner() {
    return this.resigned === null ? this.game.winner : 1 - this.resigned;
  }

  get isDecided() {
    return this.over || this.winner !== null;
  }

  /** Whether one seat is the person's, and the other is not. */
  get hasSides() {
    return this.kind === "bot" || this.kind === "link";
  }

  isBot(/** @type {number} */ seat) {
    return this.kind === "bot" && seat !== this.seat;
  }

  isYou(/** @type {number} */ seat) {
    return this.hasSides && seat === this.seat;
  }

  name(/** @type {number} */ seat) {
    if (!this.hasSides) return SEATS[seat];
    return seat === this.seat ? "You" : (this.opponent ?? "Your friend");
  }

  get botToMove() {
    return !this.over && this.isBot(this.game.mover);
  }

  /** Whether someone at this screen is to draw. */
  get personToMove() {
    return !this.over && (this.kind === "two" || this.isYou(this.game.mover));
  }

  /** Whether it is worth a place in the list. */
  get isBegun() {
    const isShared = this.kind === "link" || this.kind === "watch";
    return isShared || this.over || this.game.moves.some((move) => !this.isBot(move.seat));
  }

  /** A friend may have answered a line already, so none is taken back in a game by link. */
  get canUndo() {
    return (this.kind === "bot" || this.kind === "two") && this.resigned === null && this.isBegun;
  }

  /** Takes back a person's last line, with whatever the bot drew after it, and returns it. */
  undo() {
    const { lines, moves } = this.game;
    const kept = moves.findLastIndex((move) => !this.isBot(move.seat));
    this.help ??= "undo";
    this.game = this.game.branch(kept);
    return lines[kept];
  }

  /** For someone else: they get the other seat, or else they watch. */
  get fragment() {
    const { id, game, resigned, kind, over } = this;
    const toMove = kind === "two" && !over ? game.mover : null;
    const seat = kind === "link" ? 1 - this.seat : toMove;
    return this.isBegun ? gameFragment({ id, game, seat, resigned }) : "";
  }

  /** @returns {Question} The request for a bot's move in this position. */
  question(/** @type {string} */ bot) {
    const { game, seed, listing } = this;
    return { ...requestFor(bot), ...game.situation, seed, bundle: listing.bundle };
  }

  /** The game in the arena's record format. */
  record() {
    const { over, winner, resigned, game } = this;
    const seats = SEATS.map((name) => name.toLowerCase());
    const people = seats.filter((_, seat) => !this.isBot(seat));
    return {
      format: 1,
      rows: game.board.rows,
      cols: game.board.cols,
      blue: this.name(0),
      red: this.name(1),
      people: this.kind === "watch" ? undefined : people,
      winner: over ? (seats[winner ?? -1] ?? "draw") : null,
      score: game.score,
      opening: 0,
      moves: game.lines,
      forfeit: resigned === null ? undefined : { seat: seats[resigned], reason: "resigned" },
      bundle: this.listing.bundle,
      seed: this.seed,
    };
  }
}
