// Opening and running a bundle's ONNX models.

import { BundleError, oneLine } from "./errors.js";
import { MANIFEST } from "./manifest.js";

/** @import { OnnxRuntime } from "./types.d.ts" */
/** @import { Position } from "./board.js" */
/** @import { Judge } from "./engine.js" */
/** @typedef {(batch: Position[]) => Promise<{ probs: Float32Array, wins?: Float32Array }>} Model */
/** @typedef {{ probs: { data: Float32Array }, win?: { data: Float32Array } }} Outputs */
/** @typedef {{ run(inputs: object): Promise<Outputs>, release(): Promise<void> }} Session */

/** A bundle's sessions. Their memory comes back only when they are released. */
export class Sessions {
  /** @type {Session[]} */
  #open = [];
  /** @type {Set<Promise<unknown>>} */
  #running = new Set();
  #released = false;

  constructor(/** @type {OnnxRuntime} */ ort) {
    this.ort = ort;
    // In Node, onnxruntime reads this as it opens its first session.
    const { process } = /** @type {{ process?: { env?: Record<string, string> } }} */ (globalThis);
    if (process?.env) process.env.ORT_DISABLE_TELEMETRY ??= "1";
  }

  /** @returns {Promise<Model>} */
  async open(/** @type {Uint8Array} */ data) {
    const { InferenceSession, Tensor } = this.ort;
    const settings = { intraOpNumThreads: 1, logSeverityLevel: 4 };
    const session = /** @type {Session} */ (await InferenceSession.create(data, settings));
    this.#open.push(session);
    return async (batch) => {
      if (this.#released) throw new BundleError("this bundle was released: load it again");
      const lines = Float32Array.from(batch.flatMap((position) => position.lines));
      const lead = Float32Array.from(batch, (position) => position.lead);
      const run = session.run({
        lines: new Tensor("float32", lines, [batch.length, batch[0].lines.length]),
        lead: new Tensor("float32", lead, [batch.length]),
      });
      this.#running.add(run);
      const { probs, win } = await run.finally(() => this.#running.delete(run));
      return { probs: probs.data, wins: win?.data };
    };
  }

  async release() {
    this.#released = true;
    await Promise.allSettled(this.#running);
    for (const session of this.#open.splice(0)) await session.release();
  }
}

/**
 * @param {Sessions} sessions
 * @param {Uint8Array} data
 * @param {string} file
 * @param {{ positions: Position[], tolerance: number }} golden
 * @param {number[]} expected
 */
export async function openModel(sessions, data, file, { positions, tolerance }, expected) {
  /** @type {Model} */
  let model;
  /** @type {Float32Array} */
  let probs;
  try {
    model = await sessions.open(data);
    ({ probs } = await model(positions));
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

/**
 * The network's output for the search, with the model's temperature undone.
 * @type {(model: Model, temperature: number) => Judge}
 */
export function judgeWith(model, temperature) {
  return async (batch) => {
    const { probs, wins = [] } = await model(batch);
    return batch.map(({ lines: { length } }, n) => ({
      logits: Array.from(
        probs.subarray(n * length, (n + 1) * length),
        (p) => temperature * Math.log(p),
      ),
      win: wins[n],
    }));
  };
}

/**
 * Caches the result of `make`, unless it fails.
 * @type {<T>(make: () => Promise<T>) => () => Promise<T>}
 */
export function untilItWorks(make) {
  /** @type {ReturnType<typeof make> | null} */
  let made = null;
  return () => {
    made ??= make().catch((error) => {
      made = null;
      throw error;
    });
    return made;
  };
}
