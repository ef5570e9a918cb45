// The rules, and checking the position that a caller hands over.

import { MoveError, quote } from "./errors.js";

/** @import { Lines } from "./types.d.ts" */
/** @typedef {{ lines: number[], lead: number }} Position */

export const MAX_TEXT_LENGTH = 10_000;

export function countLines(/** @type {number} */ rows, /** @type {number} */ cols) {
  return (rows + 1) * cols + rows * (cols + 1);
}

/** Horizontal lines are numbered first, row by row, and then vertical ones. */
export class Board {
  constructor(/** @type {number} */ rows, /** @type {number} */ cols) {
    this.rows = rows;
    this.cols = cols;
    this.numLines = countLines(rows, cols);
    /** Each box's four sides. */
    this.boxes = Array.from({ length: rows * cols }, (_, top) => {
      const left = (rows + 1) * cols + top + Math.floor(top / cols);
      return [top, top + cols, left, left + 1];
    });
  }

  claimed(/** @type {number[]} */ lines) {
    return this.boxes.filter((sides) => sides.every((line) => lines[line])).length;
  }

  /** The position once a free line is drawn, and how many boxes that claims. */
  after(/** @type {Position} */ before, /** @type {number} */ line) {
    const lines = before.lines.map((drawn, each) => (each === line ? 1 : drawn));
    const boxes = this.claimed(lines) - this.claimed(before.lines);
    return { lines, lead: boxes ? before.lead + boxes : 0 - before.lead, boxes };
  }

  /** How many boxes the mover can take in one turn. */
  onOffer(/** @type {number[]} */ lines) {
    const left = [...lines];
    const isReady = (/** @type {number[]} */ sides) => sides.filter((s) => left[s]).length === 3;
    for (let sides = this.boxes.find(isReady); sides; sides = this.boxes.find(isReady)) {
      for (const line of sides) left[line] = 1;
    }
    return this.claimed(left) - this.claimed(lines);
  }

  read(/** @type {Lines} */ lines) {
    const drawn = typeof lines === "string" ? fromText(lines) : fromList(lines);
    if (drawn.length === this.numLines) return drawn;
    const expected = `a position on the ${this.rows}x${this.cols} board has ${this.numLines} lines`;
    throw new MoveError(`${expected}, got ${drawn.length}`);
  }

  /** Refuses a finished game, and a lead that no sharing of the claimed boxes gives. */
  position(/** @type {Lines} */ given, /** @type {unknown} */ givenLead) {
    const lines = this.read(given);
    const claimed = this.claimed(lines);
    if (claimed === this.boxes.length) throw new MoveError("the game is over: every line is drawn");
    if (givenLead == null && claimed) {
      throw new MoveError(
        "lead is needed once a box is claimed: the bot's boxes minus its opponent's",
      );
    }
    const lead = Number(wholeNumber("lead", givenLead ?? 0));
    if (Math.abs(lead) <= claimed && (claimed - lead) % 2 === 0) return { lines, lead };
    const parity = claimed % 2 ? "odd" : "even";
    const possible = claimed ? `${parity}, from ${-claimed} to ${claimed}` : "0";
    throw new MoveError(
      `a lead of ${lead} is impossible: with ${claimed} of the boxes claimed, it is ${possible}`,
    );
  }
}

function fromText(/** @type {string} */ text) {
  if (text.length > MAX_TEXT_LENGTH)
    throw new MoveError("a position has at most 10,000 characters");
  const digits = text.replace(/[\s,]/g, "");
  const stray = /[^01]/.exec(digits);
  if (!stray) return Array.from(digits, Number);
  throw new MoveError(
    `a position holds only 0 and 1, got ${quote(stray[0])} for line ${stray.index}`,
  );
}

function fromList(/** @type {ArrayLike<number | boolean>} */ list) {
  const values = list?.length <= MAX_TEXT_LENGTH ? Array.from(list) : null;
  if (values?.every((value) => [0, 1, false, true].includes(value))) return values.map(Number);
  throw new MoveError("a position is a string or a list with a 0 or a 1 for each line");
}

export function wholeNumber(/** @type {string} */ name, /** @type {unknown} */ value) {
  if (typeof value === "number" && Number.isSafeInteger(value)) return BigInt(value);
  if (typeof value !== "bigint") {
    const advice = Number.isInteger(value) ? "; pass one that large as a BigInt" : "";
    throw new MoveError(`${name} must be a whole number, got ${quote(value)}${advice}`);
  }
  if (-(2n ** 63n) <= value && value < 2n ** 64n) return value;
  throw new MoveError(`${name} must fit in 64 bits`);
}

/** @type {typeof import("./types.d.ts").linesFromArrays} */
export function linesFromArrays(horizontal, vertical) {
  const [rows, cols] = [vertical?.length, horizontal?.[0]?.length];
  /** @type {(grid: any, height: number, width: number) => boolean} */
  const fits = (grid, height, width) =>
    grid?.length === height && Array.from(grid).every((row) => row?.length === width);
  if (!(rows && cols && fits(horizontal, rows + 1, cols) && fits(vertical, rows, cols + 1))) {
    throw new MoveError(
      "for R x C boxes, horizontal needs R + 1 rows of C lines, and vertical R rows of C + 1",
    );
  }
  const lines = [horizontal, vertical].flatMap((grid) => grid.flatMap((row) => Array.from(row)));
  return fromList(lines.map((line) => line ?? 0)).join("");
}
