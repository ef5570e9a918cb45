// A game in a URL's fragment: #game=1.5x5.LINES.CHECK, with two base-36 digits to a line.

import { Board } from "../../export/javascript/board.js";
import { Game } from "../board/game.js";

const LINK = /^#game=(1\.([1-9])x([1-9])\.((?:[0-9a-z]{2}){1,180}))\.([0-9a-z]{4})(?![0-9a-z])/;

function digits(/** @type {number} */ number, /** @type {number} */ count) {
  return number.toString(36).padStart(count, "0");
}

/** Any one changed character changes it, since the modulus is a prime. */
function check(/** @type {string} */ text) {
  const sum = Array.from(text).reduce((sum, c) => (sum * 131 + c.charCodeAt(0)) % 1679609, 0);
  return digits(sum, 4);
}

export function fragmentOf(/** @type {Game} */ { board, lines }) {
  const text = `1.${board.rows}x${board.cols}.${lines.map((line) => digits(line, 2)).join("")}`;
  return lines.length ? `#game=${text}.${check(text)}` : "";
}

/** The game, or null if the link is damaged. */
export function gameIn(/** @type {string} */ fragment) {
  try {
    const match = LINK.exec(decodeURIComponent(fragment).toLowerCase());
    if (!match) return null;
    const [, text, rows, cols, pairs, sum] = match;
    if (sum !== check(text)) return null;
    const lines = Array.from(pairs.matchAll(/../g), ([pair]) => parseInt(pair, 36));
    return new Game(new Board(Number(rows), Number(cols)), lines);
  } catch {
    return null; // a broken escape, or a line that cannot be drawn
  }
}
