// Plays the bots of a bundle. It is the twin of the Python runtime: the same checks, and from the
// same seed the same moves. types.d.ts documents it.

/** @import { Bot, Lines, OnnxRuntime, Options } from "./types.d.ts" */
/** @typedef {Bot & { file: string, sha256: string }} Entry */
/** @typedef {{ lines: number[], lead: number }} Position */
/** @typedef {(positions: Position[]) => Promise<Float32Array>} Model */
/** @typedef {(data: string | Uint8Array) => Promise<string>} Hash */

const MANIFEST = "manifest.json";
const FORMAT = 1;
const MAX_SIDE = 9;
const MAX_TOLERANCE = 1e-3;
const MAX_FILE_BYTES = 64 << 20;
const MAX_TEXT_LENGTH = 10_000;
const SETTING = /^level *([0-9]{1,9}(?:[.,][0-9]{1,30})?)$/;

export class BundleError extends Error {
  name = "BundleError";
}

export class MoveError extends Error {
  name = "MoveError";
}

/** @type {typeof import("./types.d.ts").loadBundle} */
export async function loadBundle(directory, ort, options = {}) {
  if (!ort?.InferenceSession) {
    throw new TypeError("loadBundle's second argument is onnxruntime-node or onnxruntime-web");
  }
  const hash = hasher(options);
  const files = filesIn(directory);
  const name = files.name(MANIFEST);
  const { id, board, bots, golden, dial } = parseManifest(await files.read(MANIFEST), name);

  /** @type {Model[]} */
  const models = [];
  const contents = await Promise.all(bots.map((bot) => files.read(bot.file)));
  for (const [index, bot] of bots.entries()) {
    const file = files.name(bot.file);
    if ((await hash(contents[index])) !== bot.sha256) {
      throw new BundleError(`${file} is truncated or altered: its SHA-256 is not the manifest's`);
    }
    models.push(await openModel(ort, contents[index], file, golden, golden.probs[index]));
  }
  if ((await bundleId(board, bots, hash)) !== id) {
    throw new BundleError(`${name} was altered: its bots no longer give its id ${quote(id)}`);
  }

  /** @type {(bot: unknown) => Model} */
  const modelOf = (bot) => {
    const level = levelOf(bot, bots);
    const [index, fraction] = [Math.floor(level) - 1, level % 1];
    if (!fraction) return models[index];
    return mix(models[index], models[index + 1], weightAt(dial[index] ?? [], fraction));
  };
  return {
    id,
    rows: board.rows,
    cols: board.cols,
    bots,
    async move(bot, lines, lead, seed) {
      const [model, position] = [modelOf(bot), board.position(lines, lead)];
      const share = await uniformShare(position, seed, hash);
      return draw(await model([position]), share);
    },
    async probabilities(bot, lines, lead) {
      return modelOf(bot)([board.position(lines, lead)]);
    },
  };
}

/** A bot's place on the dial, from its name or from a setting such as `level4.5`. */
function levelOf(/** @type {unknown} */ bot, /** @type {Bot[]} */ bots) {
  const asked = typeof bot === "string" ? bot.trim().toLowerCase() : "";
  const named = bots.findIndex((each) => each.name.toLowerCase() === asked) + 1;
  const level = named || Number(SETTING.exec(asked)?.[1].replace(",", "."));
  if (level >= 1 && level <= bots.length) return level;
  const names = bots.map((each) => each.name).join(", ");
  throw new MoveError(
    `unknown bot ${quote(bot)}: expected ${names}, or from level1 to level${bots.length}`,
  );
}

/** `step` has the upper level's weights at evenly spaced fractions, less the ends. */
function weightAt(/** @type {number[]} */ step, /** @type {number} */ fraction) {
  const [weights, place] = [[0, ...step, 1], fraction * (step.length + 1)];
  const [low, high] = [weights[Math.floor(place)], weights[Math.ceil(place)]];
  return low + (high - low) * (place % 1);
}

/** @type {(lower: Model, upper: Model, weight: number) => Model} */
function mix(lower, upper, weight) {
  return async (positions) => {
    const [low, high] = [await lower(positions), await upper(positions)];
    return low.map((chance, line) => (1 - weight) * chance + weight * high[line]);
  };
}

/** Horizontal lines are numbered first, row by row, and then vertical ones. */
class Board {
  constructor(/** @type {number} */ rows, /** @type {number} */ cols) {
    this.rows = rows;
    this.cols = cols;
    this.numLines = (rows + 1) * cols + rows * (cols + 1);
    this.boxes = Array.from({ length: rows * cols }, (_, top) => {
      const left = (rows + 1) * cols + top + Math.floor(top / cols);
      return [top, top + cols, left, left + 1];
    });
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
    const claimed = this.boxes.filter((sides) => sides.every((line) => lines[line])).length;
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

function wholeNumber(/** @type {string} */ name, /** @type {unknown} */ value) {
  if (typeof value === "number" && Number.isSafeInteger(value)) return BigInt(value);
  if (typeof value !== "bigint") {
    const advice = Number.isInteger(value) ? "; pass one that large as a BigInt" : "";
    throw new MoveError(`${name} must be a whole number, got ${quote(value)}${advice}`);
  }
  if (-(2n ** 63n) <= value && value < 2n ** 64n) return value;
  throw new MoveError(`${name} must fit in 64 bits`);
}

/**
 * It comes from the position as well as the seed: one number for a whole game would make a bot
 * always lucky or always unlucky.
 * @type {(position: Position, seed: unknown, hash: Hash) => Promise<number>}
 */
async function uniformShare({ lines, lead }, seed, hash) {
  if (seed == null) return Math.random();
  const digest = await hash(`${wholeNumber("seed", seed)}:${lines.join("")}:${lead}`);
  return parseInt(digest.slice(0, 12), 16) / 2 ** 48;
}

function draw(/** @type {Float32Array} */ probs, /** @type {number} */ share) {
  let total = 0;
  const running = Array.from(probs, (chance) => (total += chance));
  return running.findIndex((sum) => sum > share * total);
}

/**
 * @param {OnnxRuntime} ort
 * @param {Uint8Array} data
 * @param {string} file
 * @param {{ positions: Position[], tolerance: number }} golden
 * @param {number[]} expected
 */
async function openModel(ort, data, file, { positions, tolerance }, expected) {
  /** @type {Model} */
  let model;
  let probs;
  try {
    const settings = { intraOpNumThreads: 1, logSeverityLevel: 4 };
    const session = await ort.InferenceSession.create(data, settings);
    model = async (batch) => {
      const lines = Float32Array.from(batch.flatMap((position) => position.lines));
      const lead = Float32Array.from(batch, (position) => position.lead);
      const outputs = await session.run({
        lines: new ort.Tensor("float32", lines, [batch.length, batch[0].lines.length]),
        lead: new ort.Tensor("float32", lead, [batch.length]),
      });
      return outputs.probs.data;
    };
    probs = await model(positions);
  } catch (cause) {
    throw new BundleError(`onnxruntime cannot run ${file}: ${oneLine(cause)}`, { cause });
  }
  const drawn = positions.flatMap((position) => position.lines);
  const difference = expected.reduce((most, p, i) => Math.max(most, Math.abs(probs[i] - p)), 0);
  if (difference <= tolerance && !probs.some((chance, i) => chance && drawn[i])) return model;
  throw new BundleError(
    `${file} differs from the golden positions in ${MANIFEST} by ${difference.toPrecision(2)}`,
  );
}

function parseManifest(/** @type {Uint8Array} */ data, /** @type {string} */ name) {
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
async function bundleId(board, bots, hash) {
  const rows = bots.map((bot) => {
    const rating = [bot.elo, ...bot.interval].map((number) => Math.floor(1000 * number + 0.5));
    return [bot.level, bot.name, bot.sha256, ...rating, Number(bot.target_met)].join(" ");
  });
  return (await hash([`${board.rows}x${board.cols}`, ...rows].join("\n"))).slice(0, 16);
}

/** A directory on the web or on disk. Node's modules are not imported, so bundlers see none. */
function filesIn(/** @type {string | URL} */ directory) {
  const scope = /** @type {any} */ (globalThis);
  const base = (String(directory) || ".").replace(/\/?$/, "/");
  const isUrl = /^(https?|file):/i.test(base);
  const fs = /^https?:/i.test(base) ? null : scope.process?.getBuiltinModule?.("node:fs/promises");

  /** @type {(file: string) => Promise<Uint8Array>} */
  async function read(file) {
    const url = base + encodeURIComponent(file);
    if (fs) {
      const path = isUrl ? new URL(url) : base + file;
      const stats = await fs.stat(path);
      if (!stats.isFile()) throw new Error("it is not a file");
      if (stats.size > MAX_FILE_BYTES) throw new Error("it is larger than 64 MB");
      return fs.readFile(path);
    }
    // A model's name changes with its contents, and the manifest's does not.
    const response = await fetch(url, { cache: file === MANIFEST ? "no-cache" : "default" });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  }

  return {
    name: (/** @type {string} */ file) => base + file,
    read: (/** @type {string} */ file) =>
      read(file).catch((cause) => {
        throw new BundleError(`${base + file} is missing or unreadable: ${oneLine(cause)}`, {
          cause,
        });
      }),
  };
}

/** @type {(options: Options) => Hash} */
function hasher({ sha256 }) {
  if (!sha256 && !globalThis.crypto?.subtle) {
    throw new BundleError(
      "this page has no Web Crypto: serve it over HTTPS, or pass options.sha256",
    );
  }
  const digest = sha256 ?? ((/** @type {any} */ bytes) => crypto.subtle.digest("SHA-256", bytes));
  return async (data) => {
    const bytes = await digest(typeof data === "string" ? new TextEncoder().encode(data) : data);
    return Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
  };
}

function isText(/** @type {unknown} */ value) {
  return typeof value === "string";
}

function quote(/** @type {unknown} */ value) {
  const text = typeof value === "string" ? JSON.stringify(value) : String(value);
  return text.length > 70 ? `${text.slice(0, 67)}...` : text;
}

function oneLine(/** @type {unknown} */ error) {
  return String(error instanceof Error ? error.message : error)
    .replace(/\s+/g, " ")
    .slice(0, 200);
}
