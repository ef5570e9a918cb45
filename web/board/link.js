// Games and positions in a URL's fragment. docs/formats.md has the forms.

import { Board } from "../../export/javascript/board.js";
import { formatSize, Game } from "./game.js";

/**
 * @typedef {object} GameLink
 * @property {string} id
 * @property {Game} game
 * @property {number | null} seat That of whoever it is sent to, or null if they only watch.
 * @property {number | null} resigned
 */

const SIZE = "(?<rows>[1-9])x(?<cols>[1-9])";
const PAIRS = "(?:[0-9a-z]{2}){0,180}";
const FIRST_GAME = pattern("game", 1, SIZE, `(?<lines>${PAIRS})`);
const GAME = pattern(
  "game",
  2,
  SIZE,
  "(?<id>[0-9a-z]{1,24})",
  "(?<seat>[brw])(?<resigned>[br]?)",
  `(?<lines>${PAIRS})`,
);
const POSITION = pattern(
  "position",
  1,
  SIZE,
  "(?<mover>[br])(?<owners>[br]{0,81})",
  `(?<drawn>${PAIRS})`,
  `(?<lines>${PAIRS})`,
);

export function gameFragment(/** @type {GameLink} */ { id, game, seat, resigned }) {
  const seats = (seat === null ? "w" : letter(seat)) + (resigned === null ? "" : letter(resigned));
  return fragment("game", 2, formatSize(game.board), id, seats, pairs(game.lines));
}

/** @returns {(GameLink & { format: number }) | null} Null if the link is damaged. */
export function gameIn(/** @type {string} */ text) {
  const first = read(FIRST_GAME, text, ({ lines }, board) => {
    const game = new Game(board, linesIn(lines));
    const seat = game.over ? null : game.mover;
    return { format: 1, id: idFor(game.toJSON()), game, seat, resigned: null };
  });
  return (
    first ??
    read(GAME, text, ({ id, lines, seat, resigned }, board) => {
      const game = new Game(board, linesIn(lines));
      return { format: 2, id, game, seat: seatIn(seat), resigned: seatIn(resigned) };
    })
  );
}

export function positionFragment(/** @type {Game} */ { board, start, lines }) {
  const seats = [start.mover, ...start.owners].map(letter).join("");
  return fragment("position", 1, formatSize(board), seats, pairs(start.drawn), pairs(lines));
}

/** Null if the link is damaged. */
export function positionIn(/** @type {string} */ text) {
  return read(POSITION, text, ({ mover, owners, drawn, lines }, board) => {
    const [first, ...others] = Array.from(mover + owners, (seat) => Number(seatIn(seat)));
    // The constructor refuses a line off the board.
    const given = new Game(board, linesIn(drawn)).lines;
    return new Game(board, linesIn(lines), { mover: first, owners: others, drawn: given });
  });
}

/** An id for a game that has none, hashed from `facts`. */
export function idFor(/** @type {unknown} */ facts) {
  const text = JSON.stringify(facts);
  return [131, 257, 1021].map((base) => check(text, base)).join("");
}

/** @type {(name: string, ...fields: (string | number)[]) => string} */
function fragment(name, ...fields) {
  const text = fields.join(".");
  return `#${name}=${text}.${check(text)}`;
}

/** @type {(name: string, ...fields: (string | number)[]) => RegExp} */
function pattern(name, ...fields) {
  return new RegExp(`^#${name}=(?<text>${fields.join("\\.")})\\.(?<sum>[0-9a-z]{4})(?![0-9a-z])`);
}

/**
 * @template T
 * @param {RegExp} form
 * @param {string} text
 * @param {(fields: Record<string, string>, board: Board) => T} make
 */
function read(form, text, make) {
  try {
    const fields = form.exec(decodeURIComponent(text).toLowerCase())?.groups;
    if (!fields || fields.sum !== check(fields.text)) return null;
    return make(fields, new Board(Number(fields.rows), Number(fields.cols)));
  } catch {
    return null; // a broken escape, or a line that cannot be drawn
  }
}

/** A checksum. The modulus is a prime, so it catches any one changed character. */
function check(/** @type {string} */ text, base = 131) {
  const sum = Array.from(text).reduce((sum, c) => (sum * base + c.charCodeAt(0)) % 1679609, 0);
  return sum.toString(36).padStart(4, "0");
}

function pairs(/** @type {number[]} */ lines) {
  return lines.map((line) => line.toString(36).padStart(2, "0")).join("");
}

function linesIn(/** @type {string} */ text) {
  return Array.from(text.matchAll(/../g), ([pair]) => parseInt(pair, 36));
}

function letter(/** @type {number} */ seat) {
  return "br"[seat];
}

function seatIn(/** @type {string} */ text) {
  return { b: 0, r: 1 }[text] ?? null;
}
