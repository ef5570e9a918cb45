// Going over a game with the coach, one move at a time.

import { formatMove } from "../../export/javascript/notation.js";
import { pause } from "../shell/parts.js";
import { describeEndings, describeReviewed, nameSlip } from "./reasons.js";

/** @import { Review } from "../../export/javascript/types.d.ts" */
/** @import { Match } from "../games/match.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Part } from "../types.d.ts" */

/**
 * The game's screen, whose board a review borrows.
 * @typedef {object} Host
 * @property {Prover} prover
 * @property {() => void} redraw
 * @property {() => void} leave
 * @property {(move: number) => void} analyze
 * @property {(lines: number[]) => void} playOn Leaves for a new game that starts with these.
 */

const PAUSE_MS = 650; // before each line of the better play

export class ReviewController {
  /** @type {Part[]} */
  message = [];
  #match;
  #host;
  #seats;
  /**
   * The lines of the better play that are on the board, while it is shown.
   * @type {number[] | null}
   */
  #imagined = null;

  /**
   * @param {Match} match
   * @param {Review} review
   * @param {Host} host
   */
  constructor(match, { moves, turning_point: turning, certain, solved_from: solved }, host) {
    this.#match = match;
    this.#host = host;
    this.#seats = match.game.moves.map((move) => move.seat);
    this.moves = moves;
    this.turning = turning;
    this.certain = certain;
    this.solved = solved;
    /** Whose chances are drawn. */
    this.seat = match.hasSides ? match.seat : 0;
    this.whose = match.hasSides ? "Your" : "Blue's";
    /** @type {(chance: number, n: number) => number} */
    const forSeat = (chance, n) => (this.#seats[n] === this.seat ? chance : 1 - chance);
    /** At the start, and after each move. */
    this.chances = [forSeat(moves[0].before, 0), ...moves.map(({ after }, n) => forSeat(after, n))];
    /** The numbers of the moves in which a person slipped, and of the turning point. */
    this.mistakes = moves
      .filter(({ slip, move }, n) => move === turning || (slip && !match.isBot(this.#seats[n])))
      .map(({ move }) => move);
    /** The number of the move that is shown, from 1. */
    this.number = turning ?? this.mistakes.at(0) ?? moves.length;
  }

  /** As it stood after the move that is shown, or as it might have. */
  get game() {
    const { game } = this.#match;
    return this.#imagined
      ? game.branch(this.number - 1, ...this.#imagined)
      : game.branch(this.number);
  }

  get better() {
    return this.moves[this.number - 1].better;
  }

  get hinted() {
    return this.#imagined ? null : (this.better?.[0] ?? null);
  }

  get heading() {
    if (this.#imagined) return `The better line, in place of move ${this.number}`;
    if (this.number !== this.turning) return `Move ${this.number}`;
    return `The ${this.certain ? "" : "likely "}turning point: move ${this.number}`;
  }

  /** A line on each of `mistakes`. */
  get titles() {
    return this.mistakes.map((number) => {
      const { line, slip, exact } = this.moves[number - 1];
      const cause = number === this.turning || !slip ? "the turning point" : nameSlip(slip);
      return `${number}. ${formatMove(this.#match.game.board, line)}: ${cause}${exact ? "" : ", probably"}`;
    });
  }

  start() {
    return this.showMove(this.number);
  }

  stop() {
    this.#imagined = null;
    this.message = [];
  }

  async showMove(/** @type {number} */ number) {
    this.number = Math.min(Math.max(number, 1), this.moves.length);
    this.#imagined = null;
    const move = this.moves[this.number - 1];
    const message = describeReviewed(this.#match, move);
    this.message = message;
    this.#host.redraw();
    if (!move.slip) return;
    await pause(150); // so that the solver is not asked about every move that the slider passes
    if (message !== this.message) return;
    message.push(await describeEndings(this.#match, move, this.#host.prover));
    if (message === this.message) this.#host.redraw();
  }

  /** After the last comes the first. */
  showNextMistake() {
    const next = this.mistakes.find((number) => number > this.number) ?? this.mistakes.at(0);
    if (next) this.showMove(next);
  }

  /** Plays it out, or if it is on the board takes it off again. */
  async showBetter() {
    const { better } = this;
    if (!better || this.#imagined) {
      this.#imagined = null;
      return this.#host.redraw();
    }
    /** @type {number[]} */
    const imagined = [];
    this.#imagined = imagined;
    for (const line of better) {
      this.#host.redraw();
      await pause(PAUSE_MS);
      if (this.#imagined !== imagined) return;
      imagined.push(line);
    }
    const named = better.map((line) => formatMove(this.#match.game.board, line));
    this.message.push({ kind: "spoken", text: `It goes ${named.join(", ")}.` });
    return this.#host.redraw();
  }

  get isShowingBetter() {
    return this.#imagined !== null;
  }

  /** A person's move is taken back, to be tried again. A bot's stands. */
  tryAgain() {
    const kept = this.#match.isBot(this.#seats[this.number - 1]) ? this.number : this.number - 1;
    this.#host.playOn(this.#match.game.lines.slice(0, kept));
  }

  analyze() {
    this.#host.analyze(this.number - 1);
  }

  leave() {
    this.#host.leave();
  }
}
