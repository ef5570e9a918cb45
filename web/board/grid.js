// Finding one's way about the board, by its dots or by arrow keys.

import { dotsOf } from "../../export/javascript/notation.js";

/** @import { Board } from "../../export/javascript/board.js" */
/** @import { Dot } from "../../export/javascript/notation.js" */

export class Grid {
  constructor(/** @type {Board} */ board) {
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
