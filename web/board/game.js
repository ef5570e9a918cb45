// One game's history: who drew each line and took each box. The rules are the runtime's.

/** @import { Board } from "../../export/javascript/board.js" */
/** @import { Size } from "../../export/javascript/types.d.ts" */
/** @typedef {{ line: number, seat: number, boxes: number }} Move */

export const SEATS = ["Blue", "Red"];
/** In place of a seat, for the lines and boxes that an exercise starts with. */
export const NOBODY = -1;

export function isSameSize(/** @type {Size} */ one, /** @type {Size} */ other) {
  return one.rows === other.rows && one.cols === other.cols;
}

export class Game {
  /** @type {Move[]} */
  moves = [];
  score = [0, 0];
  mover = 0;

  constructor(/** @type {Board} */ board, /** @type {number[]} */ lines = []) {
    /** @type {Board} */
    this.board = board;
    /** @type {(number | null)[]} */
    this.drawnBy = Array(board.numLines).fill(null);
    /** @type {(number | null)[]} */
    this.owners = board.boxes.map(() => null);
    for (const line of lines) this.play(line);
  }

  /** A position with no history. */
  static setUp(/** @type {Board} */ board, /** @type {number[]} */ lines, mover = 0) {
    const game = new Game(board);
    for (const line of lines) game.drawnBy[line] = NOBODY;
    game.#giveClosedBoxes(NOBODY);
    game.mover = mover;
    return game;
  }

  toJSON() {
    return { board: { rows: this.board.rows, cols: this.board.cols }, lines: this.lines };
  }

  /** Whether it is that game, or goes on from it. */
  follows(/** @type {Game} */ other) {
    const { board, lines } = this;
    return isSameSize(board, other.board) && other.lines.every((line, n) => line === lines[n]);
  }

  /** In the order in which they were drawn. */
  get lines() {
    return this.moves.map((move) => move.line);
  }

  get over() {
    return this.moves.length === this.board.numLines;
  }

  /** A seat, or null while the game goes on and after a draw. */
  get winner() {
    const [blue, red] = this.score;
    if (!this.over || blue === red) return null;
    return blue > red ? 0 : 1;
  }

  /** As the runtime takes it. */
  get position() {
    const lines = this.drawnBy.map((seat) => /** @type {number} */ (seat === null ? 0 : 1));
    return { lines, lead: this.score[this.mover] - this.score[1 - this.mover] };
  }

  /** How many boxes the mover can take in one turn. */
  get onOffer() {
    return this.board.onOffer(this.position.lines);
  }

  isFree(/** @type {number} */ line) {
    return this.drawnBy[line] === null;
  }

  freeSides(/** @type {number} */ box) {
    return this.board.boxes[box].filter((line) => this.isFree(line));
  }

  play(/** @type {number} */ line) {
    if (!this.isFree(line)) throw new Error(`line ${line} is not free`);
    const { boxes } = this.board.after(this.position, line);
    const move = { line, seat: this.mover, boxes };
    this.moves.push(move);
    this.drawnBy[line] = move.seat;
    this.score[move.seat] += boxes;
    if (boxes) this.#giveClosedBoxes(move.seat);
    else this.mover = 1 - this.mover;
    return move;
  }

  #giveClosedBoxes(/** @type {number} */ seat) {
    this.owners = this.owners.map((owner, box) =>
      this.freeSides(box).length ? null : (owner ?? seat),
    );
  }
}
