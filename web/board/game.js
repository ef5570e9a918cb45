// The rules, for one game. Lines are numbered as everywhere else: horizontal ones first.

export const SEATS = ["Blue", "Red"];
/** In place of a seat, for the lines and boxes that an exercise starts with. */
export const NOBODY = -1;

export class Board {
  constructor({ rows, cols }) {
    this.rows = rows;
    this.cols = cols;
    const grid = (height, width) =>
      Array.from({ length: height * width }, (_, i) => [Math.floor(i / width), i % width]);
    this.dots = grid(rows + 1, cols + 1);
    /** Each line's two dots, as [row, column], the upper or left one first. */
    this.lines = [
      ...grid(rows + 1, cols).map(([r, c]) => [
        [r, c],
        [r, c + 1],
      ]),
      ...grid(rows, cols + 1).map(([r, c]) => [
        [r, c],
        [r + 1, c],
      ]),
    ];
    this.boxes = grid(rows, cols).map(([r, c]) => ({
      corner: [r, c],
      sides: [this.across(r, c), this.across(r + 1, c), this.down(r, c), this.down(r, c + 1)],
    }));
  }

  equals({ rows, cols }) {
    return rows === this.rows && cols === this.cols;
  }

  /** The line that runs right from a dot. */
  across(row, col) {
    return row * this.cols + col;
  }

  /** The line that runs down from a dot. */
  down(row, col) {
    return (this.rows + 1) * this.cols + row * (this.cols + 1) + col;
  }
}

export class Game {
  constructor(board, lines = []) {
    this.board = board;
    /** Each is { line, seat, boxes }. */
    this.moves = [];
    this.drawnBy = board.lines.map(() => null);
    this.owners = board.boxes.map(() => null);
    this.score = [0, 0];
    this.mover = 0;
    for (const line of lines) this.play(line);
  }

  /** A position with no history. */
  static setUp(board, lines, mover = 0) {
    const game = new Game(board);
    for (const line of lines) game.drawnBy[line] = NOBODY;
    game.owners = board.boxes.map((box) => (game.freeSides(box).length ? null : NOBODY));
    game.mover = mover;
    return game;
  }

  toJSON() {
    return { board: { rows: this.board.rows, cols: this.board.cols }, lines: this.lines };
  }

  /** Whether it is that game, or goes on from it. */
  follows(other) {
    const { lines } = this;
    return this.board.equals(other.board) && other.lines.every((line, n) => line === lines[n]);
  }

  get lines() {
    return this.moves.map((move) => move.line);
  }

  get over() {
    return this.moves.length === this.board.lines.length;
  }

  /** A seat, or null while the game goes on and after a draw. */
  get winner() {
    const [blue, red] = this.score;
    return this.over && blue !== red ? Number(red > blue) : null;
  }

  /** As a bot is told it. */
  get position() {
    const lines = this.drawnBy.map((seat) => Number(seat !== null)).join("");
    return { lines, lead: this.score[this.mover] - this.score[1 - this.mover] };
  }

  isFree(line) {
    return this.drawnBy[line] === null;
  }

  freeSides({ sides }) {
    return sides.filter((line) => this.isFree(line));
  }

  /** How many boxes the mover can take in one turn. */
  get onOffer() {
    const trial = Game.setUp(this.board, [...this.drawnBy.keys()].filter((n) => !this.isFree(n)));
    const ready = () => this.board.boxes.find((box) => trial.freeSides(box).length === 1);
    for (let box; (box = ready()); ) trial.play(trial.freeSides(box)[0]);
    return trial.score[0];
  }

  /** The runs of boxes that have one or two free sides. Each is { boxes, loop }. */
  get chains() {
    const left = new Set(this.board.boxes.filter((b) => [1, 2].includes(this.freeSides(b).length)));
    const chains = [];
    for (const first of left) {
      const [boxes, lines] = [[first], new Set(this.freeSides(first))];
      left.delete(first);
      for (const line of lines) {
        const next = [...left].find(({ sides }) => sides.includes(line));
        if (!next) continue;
        left.delete(next);
        boxes.push(next);
        for (const side of this.freeSides(next)) lines.add(side);
      }
      const closed = boxes.every((box) => this.freeSides(box).length === 2);
      chains.push({ boxes, loop: closed && lines.size === boxes.length });
    }
    return chains.sort((a, b) => b.boxes.length - a.boxes.length);
  }

  play(line) {
    if (!this.isFree(line)) throw new Error(`line ${line} is not free`);
    const move = { line, seat: this.mover, boxes: 0 };
    this.drawnBy[line] = move.seat;
    this.board.boxes.forEach(({ sides }, box) => {
      if (!sides.includes(line) || sides.some((side) => this.isFree(side))) return;
      this.owners[box] = move.seat;
      move.boxes += 1;
    });
    this.score[move.seat] += move.boxes;
    if (!move.boxes) this.mover = 1 - this.mover;
    this.moves.push(move);
    return move;
  }
}
