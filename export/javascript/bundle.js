// Plays the bots of a bundle, whose models are read and checked on first use.

import { wholeNumber } from "./board.js";
import { Coach } from "./coach.js";
import { levelOf, mix, weightAt } from "./dial.js";
import { Engine, MAX_EVALUATIONS, PLAY } from "./engine.js";
import { BundleError, MoveError, oneLine, quote } from "./errors.js";
import { bundleId, MANIFEST, parseManifest } from "./manifest.js";
import { nextLevel } from "./matching.js";
import { judgeWith, openModel, Sessions, untilItWorks } from "./models.js";
import { parseMoves } from "./notation.js";

/** @import { Bot, Bundle, OnnxRuntime, Options } from "./types.d.ts" */
/** @import { Position } from "./board.js" */
/** @import { Judge } from "./engine.js" */
/** @import { Hash } from "./manifest.js" */
/** @import { Model } from "./models.js" */

const MAX_FILE_BYTES = 64 << 20;

/**
 * In the result, `load` gets one bot ready. `loadAll` loads every bot, and resolves to whether
 * there is a coach.
 * @param {string | URL} directory
 * @param {OnnxRuntime} ort
 * @param {Options} options
 */
export async function openBundle(directory, ort, options) {
  if (!ort?.InferenceSession) {
    throw new TypeError("loadBundle's second argument is onnxruntime-node or onnxruntime-web");
  }
  const hash = hasher(options);
  const files = filesIn(directory, options);
  const name = files.name(MANIFEST);
  const { id, board, bots, golden, dial } = parseManifest(await files.read(MANIFEST), name);

  const sessions = new Sessions(ort);
  const checkId = async () => {
    if ((await bundleId(board, bots, hash)) === id) return;
    throw new BundleError(`${name} was altered: its bots no longer give its id ${quote(id)}`);
  };
  const loaders = bots.map((bot, index) =>
    untilItWorks(async () => {
      const [file, data] = [files.name(bot.file), await files.read(bot.file)];
      if ((await hash(data)) !== bot.sha256) {
        throw new BundleError(`${file} is truncated or altered: its SHA-256 is not the manifest's`);
      }
      return openModel(sessions, data, file, golden, golden.probs[index]);
    }),
  );
  /** @type {Model[]} */
  const models = loaders.map((load) => async (batch) => (await load())(batch));
  /** @type {(model: Model) => Promise<boolean>} */
  const knowsWhoWins = async (model) => Boolean((await model(golden.positions.slice(0, 1))).wins);

  /** @type {(bot: unknown) => Model} */
  const modelOf = (bot) => {
    const level = levelOf(bot, bots);
    const [index, fraction] = [Math.floor(level) - 1, level % 1];
    if (!fraction) return models[index];
    return mix(models[index], models[index + 1], weightAt(dial[index] ?? [], fraction));
  };
  const ratings = bots.map((bot) => bot.elo);
  const hasCoach = untilItWorks(() => knowsWhoWins(models[models.length - 1]));
  const engine = new Engine(board);
  /** @type {(index: number, use: string) => Promise<Judge>} */
  const guide = async (index, use) => {
    if (await hasCoach()) return judgeWith(models[index], bots[index].temperature);
    throw new BundleError(
      `the bundle ${id} has no ${use}: it must be exported again, from its ladder`,
    );
  };
  const coach = async () => new Coach(board, engine, await guide(bots.length - 1, "coach"));

  /** @type {(bot: unknown, search: unknown) => (position: Position) => Promise<Float32Array>} */
  const policyOf = (bot, search) => {
    const [model, level] = [modelOf(bot), levelOf(bot, bots)];
    const evaluations = Number(wholeNumber("search", search ?? 0));
    if (!evaluations) return async (position) => (await model([position])).probs;
    if (evaluations < 0 || evaluations > MAX_EVALUATIONS) {
      throw new MoveError(`search must be from 0 to ${MAX_EVALUATIONS}, got ${evaluations}`);
    }
    if (level % 1)
      throw new MoveError(`only a single network can search, and level${level} is two`);
    return async (position) => {
      const judge = await guide(level - 1, "search");
      const job = () => engine.search(position, judge, evaluations, PLAY);
      const { preferences } = await engine.afresh(job, evaluations);
      return softmax(preferences, bots[level - 1].temperature);
    };
  };
  /** @type {Omit<Bundle, "hasCoach">} */
  const bundle = {
    id,
    rows: board.rows,
    cols: board.cols,
    bots,
    async move(bot, lines, lead, seed, search) {
      const [policy, position] = [policyOf(bot, search), board.position(lines, lead)];
      const share = await uniformShare(position, seed, hash);
      return draw(await policy(position), share);
    },
    probabilities: async (bot, lines, lead, search) =>
      policyOf(bot, search)(board.position(lines, lead)),
    evaluate: async (lines, lead) => (await coach()).evaluate(board.position(lines, lead)),
    analyze: async (lines, lead) => (await coach()).analyze(board.position(lines, lead)),
    review: async (moves) => (await coach()).review(parseMoves(board, moves)),
    nextLevel: (results) => nextLevel(ratings, withLevels(results, bots)),
    async release() {
      await engine.release();
      await sessions.release();
    },
  };
  async function loadAll() {
    for (const load of loaders) await load();
    await checkId();
    return hasCoach();
  }
  return { bundle, loadAll, load: (/** @type {string} */ bot) => knowsWhoWins(modelOf(bot)) };
}

/** The results, with each bot's name replaced by its level. `nextLevel` refuses unknown names. */
function withLevels(/** @type {any} */ results, /** @type {Bot[]} */ bots) {
  if (!Array.isArray(results)) return results;
  return results.map((result) => {
    try {
      return result.length === 2 ? [levelOf(result[0], bots), result[1]] : result;
    } catch {
      return result;
    }
  });
}

/**
 * A number in [0, 1), hashed from the seed and the position. With the seed alone, a bot would be
 * lucky or unlucky for a whole game.
 * @type {(position: Position, seed: unknown, hash: Hash) => Promise<number>}
 */
async function uniformShare({ lines, lead }, seed, hash) {
  if (seed == null) return Math.random();
  const digest = await hash(`${wholeNumber("seed", seed)}:${lines.join("")}:${lead}`);
  return parseInt(digest.slice(0, 12), 16) / 2 ** 48;
}

function softmax(/** @type {number[]} */ logits, /** @type {number} */ temperature) {
  const most = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp((logit - most) / temperature));
  const total = weights.reduce((sum, weight) => sum + weight);
  return Float32Array.from(weights, (weight) => weight / total);
}

function draw(/** @type {Float32Array} */ probs, /** @type {number} */ share) {
  let total = 0;
  const running = Array.from(probs, (chance) => {
    total += chance;
    return total;
  });
  return running.findIndex((sum) => sum > share * total);
}

/** A directory on the web or on disk. Node's modules are not imported, so bundlers see none. */
function filesIn(/** @type {string | URL} */ directory, /** @type {Options} */ options) {
  const scope = /** @type {any} */ (globalThis);
  const base = (String(directory) || ".").replace(/\/?$/, "/");
  const isUrl = /^(https?|file):/i.test(base);
  const fs = /^https?:/i.test(base) ? null : scope.process?.getBuiltinModule?.("node:fs/promises");

  /** @type {(file: string) => Promise<Uint8Array>} */
  async function read(file) {
    if (options.read) return options.read(file);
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
