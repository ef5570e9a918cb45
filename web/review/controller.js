// Going over a game with the coach, one move at a time.

import { formatMove } from "../../export/javascript/notation.js";
import { Game } from "../board/game.js";

/** @import { Review, Slip } from "../../export/javascript/types.d.ts" */
/** @import { Match } from "../play/match.js" */
/** @import { Part } from "../types.d.ts" */

/**
 * The game's screen, whose board and message a review borrows.
 * @typedef {object} Host
 * @property {(...parts: Part[]) => void} say It also redraws.
 * @property {() => void} leave
 * @property {(lines: number[]) => void} playOn Leaves for a new game that starts with these.
 */

/** @type {Record<Slip, string>} */
const TERMS = {
  "passed over a box": "Box",
  "drew a third side": "Third side",
  "opened a longer chain than needed": "Chain",
  "took all where a double-deal wins": "Double-deal",
  "took all where a double-deal gains more": "Double-deal",
  "lost the fight for control": "Control",
  "left itself a worse ending": "Chain",
};

export class ReviewController {
  #match;
  #host;
  #seats;

  /**
   * @param {Match} match
   * @param {Review} review
   * @param {Host} host
   */
  constructor(match, { moves, turning_point: turning, certain }, host) {
    this.#match = match;
    this.#host = host;
    this.#seats = match.game.moves.map((move) => move.seat);
    this.moves = moves;
    this.turning = turning;
    this.certain = certain;
    /** Whose chances are told. */
    this.seat = match.opponent ? match.seat : 0;
    this.whose = match.opponent ? "Your" : "Blue's";
    /** @type {(chance: number, n: number) => number} */
    const forSeat = (chance, n) => (this.#seats[n] === this.seat ? chance : 1 - chance);
    /** At the start, and after each move. */
    this.chances = [forSeat(moves[0].before, 0), ...moves.map(({ after }, n) => forSeat(after, n))];
    /** The numbers of the moves in which a person slipped. */
    this.slips = moves
      .filter(({ slip }, n) => slip && !match.isBot(this.#seats[n]))
      .map(({ move }) => move);
    /** The number of the move that is shown, from 1. */
    this.number = turning ?? this.slips.at(0) ?? moves.length;
  }

  /** As it stood after the move that is shown. */
  get game() {
    const { board, lines } = this.#match.game;
    return new Game(board, lines.slice(0, this.number));
  }

  /** The better line, after a slip. */
  get hinted() {
    const { slip, best } = this.moves[this.number - 1];
    return slip ? best : null;
  }

  get heading() {
    if (this.number !== this.turning) return `Move ${this.number}`;
    return `The ${this.certain ? "" : "likely "}turning point: move ${this.number}`;
  }

  start() {
    this.showMove(this.number);
  }

  showMove(/** @type {number} */ number) {
    this.number = Math.min(Math.max(number, 1), this.moves.length);
    this.#host.say(...this.#describeMove());
  }

  showTurningPoint() {
    if (this.turning) this.showMove(this.turning);
    else this.#host.say("No one move decided this game.");
  }

  /** A person's move is taken back, to be tried again. A bot's stands. */
  tryAgain() {
    const kept = this.#match.isBot(this.#seats[this.number - 1]) ? this.number : this.number - 1;
    this.#host.playOn(this.#match.game.lines.slice(0, kept));
  }

  leave() {
    this.#host.leave();
  }

  /** @returns {Part[]} */
  #describeMove() {
    const [{ board }, index] = [this.#match.game, this.number - 1];
    const { line, best, slip, exact } = this.moves[index];
    const drew = `${this.#match.name(this.#seats[index])} drew ${formatMove(board, line)}`;
    const [before, after] = this.chances.slice(index).map(percent);
    const odds = `${this.whose} ${exact ? "" : "estimated "}chance: ${before} to ${after}.`;
    if (!slip) return [`${drew}.`, odds];
    const better = `${exact ? "Better" : "Probably better"} was ${formatMove(board, best)}.`;
    return [`${drew}, and`, { kind: "term", term: TERMS[slip], text: `${slip}.` }, better, odds];
  }
}

/** Never 0% or 100%, unless it is certain. */
function percent(/** @type {number} */ chance) {
  if (chance === 0 || chance === 1) return `${100 * chance}%`;
  return `${Math.min(99, Math.max(1, Math.round(100 * chance)))}%`;
}
