// One game and who plays it.

import { Board } from "../../export/javascript/board.js";
import { Game, isSameSize, SEATS } from "../board/game.js";
import { gameFragment } from "../board/link.js";
import { levelIn, requestFor } from "../setup/opponents.js";
import { names } from "../words.js";

/** @import { Size } from "../../export/javascript/types.d.ts" */
/** @import { Listing, Live, Question } from "../types.d.ts" */

/**
 * Against a `bot`; for `two` at one screen; with a friend by `link`; with a person, `live`; or
 * someone else's, to `watch`.
 * @typedef {"bot" | "two" | "link" | "live" | "watch"} Kind
 */
/** @typedef {"hint" | "undo" | "coach" | "retry" | "earlier"} Help */
/**
 * A move that is tried again: its index, the line that was drawn, and the one that was advised.
 * @typedef {{ move: number, wrong: number, better: number | null }} Retry
 */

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
 * @property {boolean} [guarded] Whether Juno stops the person at a mistake.
 * @property {string[]} [judged] The keys of the lines that have been looked at, or stopped.
 * @property {Retry | null} [retry]
 * @property {Live | null} [live]
 * @property {number} [time] Of the last line or other progress, in milliseconds since 1970.
 */

const KINDS = ["bot", "two", "link", "live", "watch"];
const NO_RESULT = ["left", "expired", "aborted", "declined", "withdrawn", "refused"];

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
    this.judged = Array.isArray(terms.judged) ? [...terms.judged] : [];
    this.retry = terms.retry ?? null;
    this.live = terms.live ?? null;
    this.time = terms.time ?? 0;
    this.game = new Game(new Board(board.rows, board.cols), terms.lines);
  }

  /** The match in a stored value, or null if the value is not one. */
  static revive(/** @type {any} */ saved) {
    try {
      const { kind, id, listing, board, seat, resigned, time } = saved;
      const isSound =
        KINDS.includes(kind) &&
        /^[0-9a-z]{1,24}$/.test(id ?? "") &&
        /^[1-9]x[1-9]$/.test(`${(board ?? listing.board).rows}x${(board ?? listing.board).cols}`) &&
        [seat ?? 0, resigned ?? 0].every((each) => each === 0 || each === 1) &&
        /^\w*$/.test(`${saved.live?.game}${saved.live?.after}`) &&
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

  /** A copy, with some fields changed. */
  with(/** @type {Partial<Terms>} */ changes) {
    return new Match({ ...this.toJSON(), listing: this.listing, ...changes });
  }

  /** Whether the listing's bots play on this game's board. A link may bring any board. */
  get isServed() {
    return isSameSize(this.game.board, this.listing.board);
  }

  /** The opponent's place on the dial, or null if it has none. */
  get level() {
    if (this.kind === "live") return this.isServed ? (this.live?.level ?? null) : null;
    return levelIn(this.listing, this.opponent);
  }

  /** Whether it is a game between people that the server referees. */
  get isRefereed() {
    return this.live !== null && this.kind !== "bot";
  }

  get isAsking() {
    return this.live?.stage === "asking";
  }

  /** Whether the player is looking for a stranger. */
  get isSeeking() {
    return this.isAsking && !this.over && Boolean(this.live?.isStranger) && !this.live?.after;
  }

  /** Whether it waits for the server, or for someone to take the other seat. */
  get isWaiting() {
    return !this.over && (this.isAsking || this.live?.stage === "waiting");
  }

  /** Whether the server has ended it with no result. */
  get isVoid() {
    return NO_RESULT.includes(String(this.live?.reason));
  }

  /** Whether there is no hint or review until it is over. */
  get isUnaided() {
    return this.kind === "link" || this.isRefereed;
  }

  get over() {
    return this.game.over || this.resigned !== null || Boolean(this.live?.reason);
  }

  /** The winning seat, as soon as the result is sure; or null. */
  get winner() {
    if (this.live?.reason) return this.live.winner ?? null;
    return this.resigned === null ? this.game.winner : 1 - this.resigned;
  }

  get isDecided() {
    return this.over || this.winner !== null;
  }

  /** Whether help would stop it from counting towards the person's level. */
  get wouldCount() {
    return this.kind === "bot" && !this.help && this.level !== null && !this.isDecided;
  }

  /** A value that changes when the game does, and not when it is only viewed. */
  get progress() {
    return String([this.game.lines, this.resigned, this.live?.stage, this.live?.reason]);
  }

  /** Whether one seat is the person's, and the other is not. */
  get hasSides() {
    return ["bot", "link", "live"].includes(this.kind);
  }

  isBot(/** @type {number} */ seat) {
    return this.kind === "bot" && seat !== this.seat;
  }

  isYou(/** @type {number} */ seat) {
    return this.hasSides && seat === this.seat;
  }

  name(/** @type {number} */ seat) {
    if (!this.hasSides) return SEATS[seat];
    if (seat === this.seat) return names.you;
    return this.opponent ?? (this.live?.isStranger ? names.stranger : names.friend);
  }

  get botToMove() {
    return !this.over && this.isBot(this.game.mover);
  }

  /** Whether it is the move of a person at this screen. */
  get personToMove() {
    return !this.over && !this.isWaiting && (this.kind === "two" || this.isYou(this.game.mover));
  }

  /** Whether the game has begun, and so belongs in the list. */
  get isBegun() {
    if (this.isAsking || (this.isVoid && this.game.moves.length < 2)) return false;
    const isShared = ["link", "live", "watch"].includes(this.kind);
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
    const { live } = this;
    this.help ??= "undo";
    if (this.retry && kept < this.retry.move) this.retry = null;
    // The server does not undo a finished game, so from here on only the page keeps it.
    if (live?.game)
      this.live = this.isDecided ? { game: null } : { ...live, undos: Number(live.undos) + 1 };
    this.game = this.game.branch(kept);
    return lines[kept];
  }

  /** The link for someone else, who gets the other seat or else watches. */
  get fragment() {
    const { id, game, resigned, kind, over, live } = this;
    if (live?.invitation) return `#join=1.${live.game}.${live.invitation}`;
    if (this.isRefereed) return live?.game ? `#live=1.${live.game}` : "";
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
    const isForfeit = resigned !== null || (over && !game.over && winner !== null);
    const late = this.live?.reason === "time" ? game.mover : null;
    const ending = late !== null && late !== winner ? "ran out of time" : "was beaten";
    const reason = resigned === null ? ending : "resigned";
    const people = seats.filter((_, seat) => !this.isBot(seat));
    return {
      format: 1,
      rows: game.board.rows,
      cols: game.board.cols,
      blue: this.name(0),
      red: this.name(1),
      people: this.kind === "watch" ? undefined : people,
      winner: over && !this.isVoid ? (seats[winner ?? -1] ?? "draw") : null,
      score: game.score,
      opening: 0,
      moves: game.lines,
      forfeit: isForfeit ? { seat: seats[1 - Number(winner)], reason } : undefined,
      out_of_time: late === null ? undefined : seats[late],
      bundle: this.listing.bundle,
      seed: this.live ? undefined : this.seed, // the server used a seed of its own
    };
  }
}
