// A game in a URL's fragment: #game=1.5x5.LINES.CHECK, with two base-36 digits to a line.

import { Board, Game } from "./rules.js";

const LINK = /^#game=(1\.([1-9])x([1-9])\.((?:[0-9a-z]{2}){1,180}))\.([0-9a-z]{4})(?![0-9a-z])/;

const digits = (number, count) => number.toString(36).padStart(count, "0");

/** Any one changed character changes it, since the modulus is a prime. */
function check(text) {
  return digits(Array.from(text).reduce((sum, c) => (sum * 131 + c.charCodeAt(0)) % 1679609, 0), 4);
}

export function fragmentOf({ board, lines }) {
  const text = `1.${board.rows}x${board.cols}.${lines.map((line) => digits(line, 2)).join("")}`;
  return lines.length ? `#game=${text}.${check(text)}` : "";
}

/** The game, or null if the link is damaged. */
export function gameIn(fragment) {
  try {
    const [, text, rows, cols, lines, sum] = LINK.exec(decodeURIComponent(fragment).toLowerCase());
    const board = new Board({ rows: Number(rows), cols: Number(cols) });
    const game = new Game(board, lines.match(/../g).map((pair) => parseInt(pair, 36)));
    return sum === check(text) ? game : null;
  } catch {
    return null;
  }
}
