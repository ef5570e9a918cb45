// Moves as text. The twin of the Python readers: a test holds them equal.

import { MAX_TEXT_LENGTH } from "./board.js";
import { MoveError, quote } from "./errors.js";

/** @import { Size } from "./types.d.ts" */
/** @typedef {{ kind: string, text: string, parts: string[] }} Token */

const GAP = String.raw`\s,;.\[\]"'`;
const DOT = String.raw`([a-z])\s*([0-9]{1,9})`;
// A count such as "3.", a move, a line's number, or anything else: kinds c, m, l and o.
const TOKEN = new RegExp(
  String.raw`(?<c>[0-9]{1,3})[.):](?![0-9])(?=[${GAP}]*\w)` +
    String.raw`|(?<m>${DOT}\s*[-\u2010-\u2015\u2212,]?\s*${DOT})` +
    String.raw`|(?<l>[0-9]{1,3})(?![^${GAP}]|\.[0-9])|(?<o>[0-9]+\.[0-9]+|[^${GAP}]+)`,
  "g",
);
const GROUPED = /\[.*\[|^\s*[0-9]+,[0-9]+([\s;]+[0-9]+,[0-9]+)+[\s;]*$/s;
const A = "a".charCodeAt(0);

const dot = (/** @type {number[]} */ [row, col]) => `${String.fromCharCode(A + col)}${row + 1}`;

/** @type {typeof import("./types.d.ts").placeOf} */
export function placeOf({ rows, cols }, line) {
  const [across, count] = [(rows + 1) * cols, 2 * rows * cols + rows + cols];
  if (!(Number.isInteger(line) && line >= 0 && line < count)) {
    throw new MoveError(`the ${rows}x${cols} board has lines 0 to ${count - 1}, got ${quote(line)}`);
  }
  const [index, width] = line < across ? [line, cols] : [line - across, cols + 1];
  return { horizontal: line < across, row: Math.floor(index / width), col: index % width };
}

/** @type {typeof import("./types.d.ts").formatMove} */
export function formatMove(board, line) {
  const { horizontal, row, col } = placeOf(board, line);
  return `${dot([row, col])}-${dot(horizontal ? [row, col + 1] : [row + 1, col])}`;
}

/** @type {typeof import("./types.d.ts").parseMove} */
export function parseMove(board, text) {
  return lineOf(board, oneToken(text));
}

/** @type {typeof import("./types.d.ts").parseMoves} */
export function parseMoves(board, moves) {
  if (!(moves?.length <= MAX_TEXT_LENGTH)) {
    throw new MoveError("moves is a list, or a text of at most 10,000 characters");
  }
  /** @type {number[]} */
  const lines = [];
  const readers =
    typeof moves === "string"
      ? uncounted(moves).map((token) => () => lineOf(board, token))
      : Array.from(moves, (item) => () => lineOf(board, oneToken(item)));
  try {
    for (const read of readers) {
      const line = read();
      const earlier = lines.indexOf(line) + 1;
      if (earlier) throw new Error(`${formatMove(board, line)} is already drawn, by move ${earlier}`);
      lines.push(line);
    }
  } catch (error) {
    throw new MoveError(`move ${lines.length + 1}: ${/** @type {Error} */ (error).message}`);
  }
  return lines;
}

/** @type {(text: string) => Token[]} */
function tokensOf(text) {
  return Array.from(text.normalize("NFKC").toLowerCase().matchAll(TOKEN), (match) => {
    const [[kind, text]] = Object.entries(match.groups ?? {}).filter(([, found]) => found);
    return { kind, text, parts: match.slice(3, 7) };
  });
}

function oneToken(/** @type {unknown} */ item) {
  const found = tokensOf(String(item).slice(0, 100)).filter(({ kind }) => kind !== "c");
  if (found.length === 1 && (typeof item === "string" || Number.isInteger(item))) return found[0];
  throw new MoveError(`each item must be one move, got ${quote(item)}`);
}

function uncounted(/** @type {string} */ text) {
  const tokens = tokensOf(text);
  const kinds = tokens.map(({ kind }) => kind).join("");
  const numbers = tokens.filter(({ kind }) => kind === "l");
  if (/^(lm+){2,}$/.test(kinds) && numbers.every(({ text }, n) => Number(text) === n + 1)) {
    return tokens.filter(({ kind }) => kind === "m");
  }
  if (!kinds.includes("o") && (isAmbiguous(text, kinds) || miscounts(tokens))) {
    throw new MoveError(
      "the numbers are ambiguous: give moves such as a1-b1, counted from 1 or not at all, " +
        "or else one plain list of line numbers",
    );
  }
  return tokens.filter(({ kind }) => kind !== "c");
}

function isAmbiguous(/** @type {string} */ text, /** @type {string} */ kinds) {
  if (kinds.includes("l") && GROUPED.test(text)) return true;
  if (kinds.includes("m") && !/c|ll/.test(kinds) && /^l|l.*l/.test(kinds)) return true;
  const rows = text.split(/[\r\n]/).map((row) => row.match(/[^\s,;[\]]+/g));
  const filled = rows.filter((cells) => cells !== null);
  const countsFrom = (/** @type {number} */ start) =>
    filled.every((cells, n) => cells.length > 1 && cells[0] === String(n + start));
  return filled.length > 1 && [0, 1].some(countsFrom);
}

function miscounts(/** @type {Token[]} */ tokens) {
  let [last, moves] = [0, 0];
  return tokens.some(({ kind, text }, n) => {
    if (kind !== "c") {
      moves += 1;
      return false;
    }
    const counts = [last + 1, moves + 1, moves].includes(Number(text));
    last = Number(text);
    return !counts || tokens[n - 1]?.kind === "c";
  });
}

/** @type {(board: Size, token: Token) => number} */
function lineOf({ rows, cols }, { kind, text, parts }) {
  if (kind === "o") {
    throw new MoveError(`expected a move that names two dots, as in a1-b1, got ${quote(text)}`);
  }
  if (kind === "l") {
    placeOf({ rows, cols }, Number(text));
    return Number(text);
  }
  const dots = [0, 2].map((n) => [Number(parts[n + 1]) - 1, parts[n].charCodeAt(0) - A]);
  const [[row, col], end] = dots.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const lost = dots.find(([r, c]) => r < 0 || r > rows || c > cols);
  if (lost) {
    throw new MoveError(`there is no dot ${dot(lost)}: the dots run from a1 to ${dot([rows, cols])}`);
  }
  const [down, across] = [end[0] - row, end[1] - col];
  if (down === 0 && across === 1) return row * cols + col;
  if (down === 1 && across === 0) return (rows + 1) * cols + row * (cols + 1) + col;
  const name = dots.map(dot).join("-");
  if (!down && !across) throw new MoveError(`${name} names the same dot twice`);
  const fault = down && across ? "a diagonal" : "too long";
  throw new MoveError(`${name} is ${fault}: a line joins two neighbouring dots, across or down`);
}
