// One game's history: who drew each line and took each box. The rules are the runtime's.

/** @import { Board } from "../../export/javascript/board.js" */
/** @import { Size } from "../../export/javascript/types.d.ts" */
/** @typedef {{ line: number, seat: number, boxes: number }} Move */
/**
 * A position with no history. `owners` has a seat for each closed box, in order.
 * @typedef {{ drawn: number[], owners: number[], mover: number }} Start
 */

export const SEATS = ["Blue", "Red"];
/** The owner of the lines that a game starts with. */
export const NOBODY = -1;
/** @type {Start} */
export const EMPTY = { drawn: [], owners: [], mover: 0 };

export function isSameSize(/** @type {Size} */ one, /** @type {Size} */ other) {
  return one.rows === other.rows && one.cols === other.cols;
}

export const formatSize = (/** @type {Size} */ { rows, cols }) => `${rows}x${cols}`;

export class Game {
  /** @type {Move[]} */
  moves = [];

  constructor(/** @type {Board} */ board, /** @type {number[]} */ lines = [], start = EMPTY) {
    /** @type {Board} */
    this.board = board;
    /** @type {Start} */
    this.start = start;
    /** @type {number} */
    this.mover = start.mover;
    /** @type {(number | null)[]} */
    this.drawnBy = Array(board.numLines).fill(null);
    for (const line of start.drawn) this.drawnBy[line] = NOBODY;
    const given = [...start.owners];
    /** @type {(number | null)[]} */
    this.owners = board.boxes.map((_, box) => (this.#isClosed(box) ? (given.shift() ?? 0) : null));
    for (const line of lines) this.play(line);
  }

  toJSON() {
    return { board: this.size, lines: this.lines };
  }

  /** @returns {Size} Plain data, which can be stored or sent to a worker. */
  get size() {
    return { rows: this.board.rows, cols: this.board.cols };
  }

  /** A copy, with these lines drawn next. */
  after(/** @type {number[]} */ ...lines) {
    return this.branch(this.moves.length, ...lines);
  }

  /** A copy, as it was after so many moves, and then with some other lines. */
  branch(count = this.moves.length, /** @type {number[]} */ ...lines) {
    return new Game(this.board, [...this.lines.slice(0, count), ...lines], this.start);
  }

  /** Whether this game equals the other, or continues it. */
  follows(/** @type {Game} */ other) {
    const { board, lines } = this;
    return isSameSize(board, other.board) && other.lines.every((line, n) => line === lines[n]);
  }

  /** The drawn lines, in the order of play. */
  get lines() {
    return this.moves.map((move) => move.line);
  }

  get score() {
    return [0, 1].map((seat) => this.owners.filter((owner) => owner === seat).length);
  }

  get over() {
    return !this.drawnBy.includes(null);
  }

  /** The seat that holds most of the board's boxes, which may be before the end; or null. */
  get winner() {
    const seat = this.score.findIndex((boxes) => 2 * boxes > this.owners.length);
    return seat < 0 ? null : seat;
  }

  get isDecided() {
    return this.over || this.winner !== null;
  }

  /** The position, in the runtime's form. */
  get position() {
    const lines = this.drawnBy.map((seat) => /** @type {number} */ (seat === null ? 0 : 1));
    const { score, mover } = this;
    return { lines, lead: score[mover] - score[1 - mover] };
  }

  /** The position, in the form of an HTTP request. */
  get situation() {
    const { lines, lead } = this.position;
    return { lines: lines.join(""), lead };
  }

  /** How many boxes the mover can take in one turn. */
  get onOffer() {
    return this.board.onOffer(this.position.lines);
  }

  get free() {
    return [...this.drawnBy.keys()].filter((line) => this.isFree(line));
  }

  /** Whether some line would give no box its third side. */
  get hasSafeLine() {
    const isSafe = (/** @type {number} */ box) => this.freeSides(box).length > 2;
    return this.free.some((line) => this.boxesBeside(line).every(isSafe));
  }

  isFree(/** @type {number} */ line) {
    return this.drawnBy[line] === null;
  }

  freeSides(/** @type {number} */ box) {
    return this.board.boxes[box].filter((line) => this.isFree(line));
  }

  /** One box, or two. */
  boxesBeside(/** @type {number} */ line) {
    return this.board.boxes.flatMap((sides, box) => (sides.includes(line) ? [box] : []));
  }

  play(/** @type {number} */ line) {
    if (!this.isFree(line)) throw new Error(`line ${line} is not free`);
    const seat = this.mover;
    this.drawnBy[line] = seat;
    const closed = this.boxesBeside(line).filter((box) => this.#isClosed(box));
    for (const box of closed) this.owners[box] = seat;
    if (!closed.length) this.mover = 1 - seat;
    const move = { line, seat, boxes: closed.length };
    this.moves.push(move);
    return move;
  }

  #isClosed(/** @type {number} */ box) {
    return !this.freeSides(box).length;
  }
}
