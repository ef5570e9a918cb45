// Reading manifest.json.

import { Board } from "./board.js";
import { BundleError, oneLine, quote } from "./errors.js";

/** @import { Bot, Lines } from "./types.d.ts" */
/** @typedef {Bot & { file: string, sha256: string, temperature: number }} Entry */
/** @typedef {(data: string | Uint8Array) => Promise<string>} Hash */

export const MANIFEST = "manifest.json";
const FORMAT = 1;
const MAX_SIDE = 9;
const MAX_TOLERANCE = 1e-3;

export function parseManifest(/** @type {Uint8Array} */ data, /** @type {string} */ name) {
  try {
    const manifest = JSON.parse(new TextDecoder().decode(data));
    const format = field(manifest, "format", (value) => Number.isInteger(value) && value >= 1);
    if (format > FORMAT) {
      throw new BundleError(
        `has format ${format}, and this release reads up to ${FORMAT}; upgrade it`,
      );
    }
    const isSide = (/** @type {any} */ side) =>
      Number.isInteger(side) && side >= 1 && side <= MAX_SIDE;
    const size = field(manifest, "board", Boolean);
    const board = new Board(field(size, "rows", isSide), field(size, "cols", isSide));
    /** @type {Entry[]} */
    const bots = field(manifest, "bots", Array.isArray).map(readBot);
    if (!bots.length || new Set(bots.map((bot) => bot.name.toLowerCase())).size < bots.length) {
      throw new Error("it must list at least one bot, and no name twice");
    }
    const golden = readGolden(field(manifest, "golden", Boolean), board, bots);
    const dial = readDial(manifest.dial ?? [], bots.length - 1);
    return { id: field(manifest, "id", isText), board, bots, golden, dial };
  } catch (cause) {
    const fault = cause instanceof BundleError ? "" : "is damaged or is not a manifest: ";
    throw new BundleError(`${name} ${fault}${oneLine(cause)}`);
  }
}

function readBot(/** @type {any} */ entry) {
  const file = field(entry, "file", isText);
  if (/^\.{0,2}$|[/\\:\0]/.test(file)) {
    throw new BundleError(`names a file outside the bundle: ${quote(file)}`);
  }
  field(entry, "level", Number.isInteger);
  field(entry, "name", isText);
  field(entry, "sha256", isText);
  field(entry, "elo", Number.isFinite);
  field(entry, "temperature", (value) => Number.isFinite(value) && value > 0);
  field(entry, "interval", (ends) => ends?.length === 2 && [...ends].every(Number.isFinite));
  field(entry, "target_met", (value) => typeof value === "boolean");
  return entry;
}

/** @type {(dial: any, steps: number) => number[][]} */
function readDial(dial, steps) {
  const rises = (/** @type {any} */ step) =>
    Array.isArray(step) &&
    [...step, 1].every((weight, i) => Number.isFinite(weight) && weight >= (step[i - 1] ?? 0));
  if (Array.isArray(dial) && [0, steps].includes(dial.length) && dial.every(rises)) return dial;
  throw new Error("its dial needs, for each step, weights that rise from 0 to 1");
}

function readGolden(
  /** @type {any} */ golden,
  /** @type {Board} */ board,
  /** @type {Bot[]} */ bots,
) {
  /** @type {Lines[]} */
  const texts = field(golden, "lines", Array.isArray);
  const lead = field(golden, "lead", Array.isArray);
  const probs = bots.map((bot) => field(golden.probs, bot.name, Array.isArray).flat());
  const size = texts.length * board.numLines;
  if (!size || lead.length !== texts.length || probs.some((each) => each.length !== size)) {
    throw new Error("its golden positions are incomplete");
  }
  return {
    positions: texts.map((text, index) => ({ lines: board.read(text), lead: lead[index] })),
    probs,
    tolerance: Math.min(field(golden, "tolerance", Number.isFinite), MAX_TOLERANCE),
  };
}

/** @type {(entry: any, key: string, isRight: (value: any) => boolean) => any} */
function field(entry, key, isRight) {
  const value = entry?.[key];
  if (isRight(value)) return value;
  throw new Error(
    value === undefined ? `it has no ${quote(key)}` : `its ${key} is ${quote(value)}`,
  );
}

/** @type {(board: Board, bots: Entry[], hash: Hash) => Promise<string>} */
export async function bundleId(board, bots, hash) {
  const rows = bots.map((bot) => {
    const rating = [bot.elo, ...bot.interval].map((number) => Math.floor(1000 * number + 0.5));
    return [bot.level, bot.name, bot.sha256, ...rating, Number(bot.target_met)].join(" ");
  });
  return (await hash([`${board.rows}x${board.cols}`, ...rows].join("\n"))).slice(0, 16);
}

function isText(/** @type {unknown} */ value) {
  return typeof value === "string";
}
