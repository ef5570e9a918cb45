// The rules, for one game. Lines are numbered as everywhere else: horizontal ones first.

export const SEATS = ["Blue", "Red"];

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
