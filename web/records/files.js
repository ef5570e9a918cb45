// Reading games from a text, in any form that `doublecross replay` reads.

import { quote } from "../../export/javascript/errors.js";
import { parseMoves } from "../../export/javascript/notation.js";
import { Game, SEATS } from "../board/game.js";
import { messageOf } from "../shell/errors.js";
import { gamesIn } from "./golem.js";
import { boardOf, USUAL } from "./record.js";
import { readMoves } from "./text.js";

/** @import { Board } from "../../export/javascript/board.js" */
/** @import { GameRecord } from "./record.js" */

const FORMAT = 1;
const DOCUMENT = /^\s*(\[\s*\{|\{[ \t]*\n|\{\s*"games"\s*:\s*\[)/;
const ROWS = /^[ \t]*\{[ \t]*"/m;
export const MOST_GAMES = 2000;

/**
 * The first `MOST_GAMES` games, and the cause for each unreadable one. Throws if none can be read.
 * @param {string} given
 * @param {Board | null} board For moves that do not name theirs.
 */
export function readGames(given, board) {
  const text = given.replaceAll("\ufeff", "").replace(/\r\n?/g, "\n");
  const entries = entriesIn(text, board);
  /** @type {(GameRecord & { number: number })[]} */
  const records = [];
  const faults = [];
  for (const [n, read] of entries.slice(0, MOST_GAMES).entries()) {
    try {
      records.push({ ...read(), number: n + 1 });
    } catch (error) {
      faults.push((entries.length > 1 ? `game ${n + 1}: ` : "") + messageOf(error));
    }
  }
  if (!records.length) throw new Error(faults[0] ?? "it holds no games");
  return { records, faults, total: entries.length };
}

/** @type {(text: string, board: Board | null) => (() => GameRecord)[]} */
function entriesIn(text, board) {
  const rows = (/** @type {string[]} */ texts) => texts.map((row) => () => readRow(row));
  if (DOCUMENT.test(text)) return rows(objectsIn(text));
  if (ROWS.test(text)) return rows(text.split("\n").filter((row) => row.trim()));
  return gamesIn(board ?? USUAL, text) ?? [() => readMoves(text, board)];
}

/**
 * The records in one JSON document or several. A truncated last one is kept, so that it gets an
 * error.
 */
function objectsIn(/** @type {string} */ text) {
  const objects = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(
    /\{\s*"games"\s*:\s*\[|"(?:[^"\\]|\\.)*"|[{}]/g,
  )) {
    if (token === "{" || (depth && token[0] === "{")) {
      if (!depth++) start = index;
    } else if (token === "}" && depth && !--depth) {
      objects.push(text.slice(start, index + 1));
    }
  }
  return depth ? [...objects, text.slice(start)] : objects;
}

/** @returns {GameRecord} */
function readRow(/** @type {string} */ text) {
  let row;
  try {
    row = JSON.parse(text);
  } catch {
    throw new Error("the JSON is broken or cut short");
  }
  if (row?.format > FORMAT) throw new Error(`it has format ${row.format}, from a later release`);
  if (!Array.isArray(row?.moves))
    throw new Error(`expected a list for moves, got ${quote(row?.moves)}`);
  const board = boardOf(row.rows, row.cols);
  const isText = row.moves.every(
    (/** @type {unknown} */ m) => typeof m === "string" && !/^\s*\d+\s*$/.test(m),
  );
  const game = new Game(board, parseMoves(board, isText ? row.moves.join(" ") : row.moves));
  return { game, players: SEATS.map((seat) => String(row[seat.toLowerCase()] ?? "") || seat) };
}
