// Moves as text. It is the twin of core/notation.py, down to its messages.

import { countLines, MAX_TEXT_LENGTH } from "./board.js";
import { MoveError, quote } from "./errors.js";

/** @import { Size } from "./types.d.ts" */
/** @typedef {[row: number, col: number]} Dot */
/** @typedef {{ kind: string, text: string, count: number }} Word */

const MAX_MOVE_LENGTH = 100;
const FIRST_LETTER = "a".charCodeAt(0);

// Python's \s and \w, and the breaks of its `splitlines`. JavaScript's own differ from them.
const SPACE = String.raw`\p{White_Space}\x1c-\x1f`;
const LETTER = String.raw`\p{L}\p{N}_`;
const BREAK = String.raw`\n\v\f\r\x1c-\x1e\x85\u2028\u2029`;

const DOT = `([a-z])[${SPACE}]*([0-9]+)`;
const DASHES = String.raw`\-\u2010-\u2015\u2212`; // phones turn "-" into any of these
const MOVE = `${DOT}[${SPACE}]*[${DASHES},]?[${SPACE}]*${DOT}`;
const ONE_MOVE = new RegExp(String.raw`^\ufeff*[${SPACE}]*${MOVE}[${SPACE}]*$`, "u");
const BETWEEN = String.raw`${SPACE},;.\[\]"'\ufeff`;
// Matches a move's number such as "3.", a move, a line's number, or anything else.
const LISTED = new RegExp(
  `(?<count>[0-9]{1,3})[.):](?![0-9])(?=[${BETWEEN}]*[${LETTER}])|(?<move>${MOVE})` +
    String.raw`|(?<line>[0-9]{1,3})(?![^${BETWEEN}]|\.[0-9])` +
    String.raw`|(?<other>[0-9]+\.[0-9]+|[^${BETWEEN}]+)`,
  "gu",
);
const PAIR = "[0-9]+,[0-9]+"; // as in "0,1 2,3"
const PAIRS = new RegExp(`^[${SPACE}]*${PAIR}([${SPACE};]+${PAIR})+[${SPACE};]*$`, "u");
const ROW_END = new RegExp(`[${BREAK}]`, "u");
const CELL = new RegExp(String.raw`[^${SPACE},;\[\]\ufeff]+`, "gu");
const CLEARER =
  "name each line by its two dots, as in a1-b1, or give only line numbers, as in 0 2 4";

/** @type {typeof import("./types.d.ts").placeOf} */
export function placeOf({ rows, cols }, line) {
  const [across, count] = [(rows + 1) * cols, countLines(rows, cols)];
  if (!(Number.isInteger(line) && line >= 0 && line < count)) {
    throw new MoveError(
      `the ${rows}x${cols} board has lines 0 to ${count - 1}, got ${quote(line)}`,
    );
  }
  const [index, width] = line < across ? [line, cols] : [line - across, cols + 1];
  return { horizontal: line < across, row: Math.floor(index / width), col: index % width };
}

/**
 * A line's two dots, the upper or left one first.
 * @type {(board: Size, line: number) => [Dot, Dot]}
 */
export function dotsOf(board, line) {
  const { horizontal, row, col } = placeOf(board, line);
  return [[row, col], horizontal ? [row, col + 1] : [row + 1, col]];
}

/**
 * A box's top left dot, which is also the first of its top side.
 * @type {(board: Size, box: number) => Dot}
 */
export function cornerOf({ cols }, box) {
  return [Math.floor(box / cols), box % cols];
}

export function formatColumn(/** @type {number} */ col) {
  return String.fromCharCode(FIRST_LETTER + col);
}

/** @type {(board: Size, box: number) => string} */
export function formatBox(board, box) {
  return formatDot(cornerOf(board, box));
}

/** @type {typeof import("./types.d.ts").formatMove} */
export function formatMove(board, line) {
  return dotsOf(board, line).map(formatDot).join("-");
}

/** Whether it has the form of a move, whatever the board. */
export function namesTwoDots(/** @type {string} */ text) {
  return matchMove(text) !== null;
}

/** @type {typeof import("./types.d.ts").parseMove} */
export function parseMove(board, text) {
  const match = matchMove(text);
  if (!match) {
    throw new MoveError(`expected a move that names two dots, as in a1-b1, got ${quote(text)}`);
  }
  const [first, second] = [1, 3]
    .map((group) => readDot(board, match[group], match[group + 1]))
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const [{ rows, cols }, [row, col]] = [board, first];
  const [down, across] = [second[0] - row, second[1] - col];
  if (down === 0 && across === 1) return row * cols + col;
  if (down === 1 && across === 0) return (rows + 1) * cols + row * (cols + 1) + col;
  const move = `${formatDot(first)}-${formatDot(second)}`;
  if (!down && !across) throw new MoveError(`${move} names the same dot twice`);
  if (down && across) throw new MoveError(`${move} is a diagonal: a line runs across or down`);
  throw new MoveError(`${move} is too long: a line joins two neighbouring dots`);
}

/** @type {typeof import("./types.d.ts").parseMoves} */
export function parseMoves(board, moves) {
  if (typeof moves === "string") return linesOf(board, wordsOfText(moves));
  if (!Number.isInteger(moves?.length)) {
    throw new MoveError(`moves is a list or a text, got ${quote(moves)}`);
  }
  const length = Math.min(moves.length, countLines(board.rows, board.cols) + 1);
  const words = Array.from({ length }, (_, index) => wordOfItem(moves[index], index + 1));
  return linesOf(board, words);
}

function normal(/** @type {string} */ text) {
  return text.normalize("NFKC").toLowerCase();
}

function matchMove(/** @type {unknown} */ text) {
  if (typeof text !== "string" || text.length > MAX_MOVE_LENGTH) return null;
  return ONE_MOVE.exec(normal(text));
}

/** @type {(text: string) => Word[]} */
function split(text) {
  return Array.from(text.matchAll(LISTED), ({ 0: found, groups = {} }) => {
    const [kind] = Object.keys(groups).filter((name) => groups[name]);
    return { kind, text: found, count: Number(groups.count) };
  });
}

function uncounted(/** @type {Word[]} */ words) {
  return words.filter(({ kind }) => kind !== "count");
}

/** @type {(item: unknown, number: number) => Word} */
function wordOfItem(item, number) {
  if (typeof item === "string" || Number.isInteger(item)) {
    const found = uncounted(split(normal(String(item).slice(0, MAX_MOVE_LENGTH))));
    if (found.length === 1) return found[0];
  }
  throw new MoveError(`move ${number}: each item must be one move, got ${quote(item)}`);
}

/** The moves of a list, without its numbering. A number that could be either is refused. */
function wordsOfText(/** @type {string} */ given) {
  if (given.length > MAX_TEXT_LENGTH) {
    throw new MoveError("a list of moves has at most 10,000 characters");
  }
  const text = normal(given);
  const words = split(text);
  const kinds = words.map(({ kind }) => kind[0]).join("");
  const numbers = words.filter(({ kind }) => kind === "line").map((word) => Number(word.text));
  if (kinds.includes("o")) return uncounted(words); // `linesOf` reports the bad word
  if (/^(lm+){2,}$/.test(kinds) && numbers.every((number, n) => number === n + 1)) {
    return words.filter(({ kind }) => kind === "move");
  }
  if (numbers.length && (text.indexOf("[") !== text.lastIndexOf("[") || PAIRS.test(text))) {
    throw new MoveError(`numbers in groups are ambiguous: ${CLEARER}`);
  }
  const amongMoves =
    kinds.includes("m") && !kinds.includes("ll") && (kinds[0] === "l" || numbers.length > 1);
  if ((!kinds.includes("c") && amongMoves) || hasCountingColumn(text)) {
    throw new MoveError(`the numbers are ambiguous, as counts or as lines: ${CLEARER}`);
  }
  checkCounts(words);
  return uncounted(words);
}

function hasCountingColumn(/** @type {string} */ text) {
  const rows = text.split(ROW_END).map((row) => row.match(CELL));
  const firsts = rows.filter((row) => row !== null).map((row) => (row.length > 1 ? row[0] : ""));
  const countsFrom = (/** @type {number} */ start) =>
    firsts.every((first, n) => first === String(n + start));
  return firsts.length > 1 && [0, 1].some(countsFrom);
}

/**
 * The numbering must count moves or turns. Any other number may be a line, or follow a missing
 * move.
 */
function checkCounts(/** @type {Word[]} */ words) {
  let [last, moves] = [0, 0];
  for (const [n, { kind, text, count }] of words.slice(0, -1).entries()) {
    if (kind !== "count") {
      moves += 1;
    } else if ([last + 1, moves + 1, moves].includes(count) && words[n + 1].kind !== "count") {
      last = count;
    } else {
      throw new MoveError(
        `move ${moves + 1}: ${quote(text)} is ambiguous, since it does not count the moves or ` +
          "the turns from 1",
      );
    }
  }
}

/** @type {(board: Size, words: Word[]) => number[]} */
function linesOf(board, words) {
  /** @type {number[]} */
  const lines = [];
  for (const { kind, text } of words) {
    try {
      const line = kind === "line" ? Number(text) : parseMove(board, text);
      const [name, earlier] = [formatMove(board, line), lines.indexOf(line) + 1];
      if (earlier) throw new MoveError(`${name} is already drawn, by move ${earlier}`);
      lines.push(line);
    } catch (error) {
      if (!(error instanceof MoveError)) throw error;
      throw new MoveError(`move ${lines.length + 1}: ${error.message}`);
    }
  }
  return lines;
}

function formatDot(/** @type {Dot} */ [row, col]) {
  return `${formatColumn(col)}${row + 1}`;
}

/** @type {(board: Size, letter: string, number: string) => Dot} */
function readDot({ rows, cols }, letter, number) {
  const [row, col] = [Number(number) - 1, letter.charCodeAt(0) - FIRST_LETTER];
  if (row >= 0 && row <= rows && col <= cols) return [row, col];
  const corner = formatDot([rows, cols]);
  throw new MoveError(`there is no dot ${letter}${number}: the dots run from a1 to ${corner}`);
}
