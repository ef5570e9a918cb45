// A game that was read from a file. This folder is the twin of arena/games/, which gives the reasons.

import { Board } from "../../export/javascript/board.js";
import { quote } from "../../export/javascript/errors.js";
import { causes } from "../words.js";

/** @import { Game } from "../board/game.js" */
/** @typedef {{ game: Game, players: string[], isAssumed?: boolean }} GameRecord */

export const USUAL = new Board(5, 5);

export function boardOf(/** @type {unknown} */ rows, /** @type {unknown} */ cols) {
  if ([rows, cols].every((side) => Number.isInteger(side) && /^[1-9]$/.test(String(side)))) {
    return new Board(Number(rows), Number(cols));
  }
  throw new Error(`a board has 1 to 9 rows and columns, got ${quote(rows)} by ${quote(cols)}`);
}

/** Such as `4x5`, or `5` for 5x5. */
export function parseBoard(/** @type {string} */ text) {
  const [, rows, cols = rows] = /^\s*0*([1-9])\s*(?:[x×]\s*0*([1-9])\s*)?$/i.exec(text) ?? [];
  if (!rows) throw new Error(causes.badSize);
  return new Board(Number(rows), Number(cols));
}
