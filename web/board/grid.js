// Finding one's way about the board: by a pointer, by its dots or by arrow keys.

import { dotsOf } from "../../export/javascript/notation.js";

/** @import { Board } from "../../export/javascript/board.js" */
/** @import { Dot } from "../../export/javascript/notation.js" */

/** @typedef {{ kind: "line" | "dot" | "box", index: number }} Target */

// Distances, in boxes. A tap on a line chooses that line, unless it is on a dot's own spot.
const [SPOT, ON_LINE, NEAR_DOT, MIDDLE, OUTSIDE] = [0.1, 0.08, 0.3, 0.17, 0.45];

export class Grid {
  #board;

  constructor(/** @type {Board} */ board) {
    this.#board = board;
    const width = board.cols + 1;
    /** @type {Dot[]} */
    this.dots = Array.from({ length: (board.rows + 1) * width }, (_, dot) => [
      Math.floor(dot / width),
      dot % width,
    ]);
    /** Each line's two dots. */
    this.ends = Array.from({ length: board.numLines }, (_, line) => dotsOf(board, line));
    /**
     * From the top: a row of horizontal lines, a row of vertical ones, and so on.
     * @type {number[][]}
     */
    this.rows = Array.from({ length: 2 * board.rows + 1 }, () => []);
    for (const [line, [first, second]] of this.ends.entries()) {
      this.rows[first[0] + second[0]].push(line);
    }
  }

  /** The nearest dot to a point, if it is within reach. */
  dotNear(/** @type {Dot} */ point, reach = NEAR_DOT) {
    const dot = this.dots.findIndex((each) => distance(each, point) <= reach);
    return dot < 0 ? null : dot;
  }

  /** @returns {Target | null} What a tap means. A box's middle could mean any of its sides. */
  pick(/** @type {Dot} */ point) {
    const gaps = this.ends.map(([first, second]) => {
      const on = point.map((at, axis) => Math.min(Math.max(at, first[axis]), second[axis]));
      return distance(on, point);
    });
    const gap = Math.min(...gaps);
    const dot = this.dotNear(point, gap <= ON_LINE ? SPOT : NEAR_DOT);
    if (dot !== null) return { kind: "dot", index: dot };
    const { rows, cols } = this.#board;
    const [row, col] = point.map(Math.floor);
    const isInside = row >= 0 && row < rows && col >= 0 && col < cols;
    if (isInside && gap > 0.5 - MIDDLE) return { kind: "box", index: row * cols + col };
    return gap < OUTSIDE ? { kind: "line", index: gaps.indexOf(gap) } : null;
  }

  /** Null unless the two dots are neighbours. */
  lineBetween(/** @type {number | null} */ one, /** @type {number} */ other) {
    if (one === null) return null;
    const sought = String([this.dots[Math.min(one, other)], this.dots[Math.max(one, other)]]);
    const line = this.ends.findIndex((ends) => String(ends) === sought);
    return line < 0 ? null : line;
  }

  /** The line that lies so many rows down and places across, stopping at the edges. */
  beside(/** @type {number} */ line, /** @type {number[]} */ [down, across]) {
    const row = this.rows.findIndex((lines) => lines.includes(line));
    return nearest(nearest(this.rows, row + down), this.rows[row].indexOf(line) + across);
  }
}

/** @type {<Item>(list: Item[], index: number) => Item} */
function nearest(list, index) {
  return list[Math.max(0, Math.min(index, list.length - 1))];
}

function distance(/** @type {number[]} */ one, /** @type {number[]} */ other) {
  return Math.hypot(one[0] - other[0], one[1] - other[1]);
}
