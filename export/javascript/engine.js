// Calling the solver and the search. It is the twin of core/solver/engine.py, which gives the reasons.

import { SOLVER } from "./solver-module.js";

/** @import { Board, Position } from "./board.js" */
/** @typedef {(batch: Position[]) => Promise<{ logits: number[], win: number }[]>} Judge */
/**
 * @typedef {object} Findings
 * @property {number[]} preferences
 * @property {number[]} chances
 * @property {boolean[]} proofs
 * @property {number | null} outcome
 */

export const [PLAY, JUDGE, EVERY_LINE] = [0, 1, 2];
export const [EXACT, MAX_EVALUATIONS] = [162, 100_000];
const [UNKNOWN, MAX_LINES, TABLE_BYTES, LARGE_SEARCH] = [127, 180, 32 << 20, 1024];

const known = (/** @type {number} */ value) => (value === UNKNOWN ? null : value);

/** One instance of the module, which does one job at a time. */
export class Engine {
  #board;
  /** @type {any} */
  #module = null;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  constructor(/** @type {Board} */ board) {
    this.#board = board;
  }

  /**
   * Queues a job, which starts with an empty transposition table.
   * @template T
   * @param {() => Promise<T>} job
   * @param {number} evaluations The most that it will search.
   */
  afresh(job, evaluations = 0) {
    const done = this.#queue.then(async () => {
      this.#module ??= await this.#start();
      if (this.#module.forget(evaluations <= LARGE_SEARCH ? TABLE_BYTES : 8 * TABLE_BYTES))
        return job();
      throw new RangeError("the solver's table does not fit in memory");
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  async release() {
    await this.#queue;
    this.#module = null;
  }

  set work(/** @type {number} */ positions) {
    this.#array(Int32Array, "work", 1)[0] = positions;
  }

  /** Each line's value, followed by the position's. */
  get values() {
    return Array.from(this.#array(Int8Array, "values", MAX_LINES + 1), known);
  }

  ask(/** @type {Position} */ { lines, lead }) {
    this.#array(Uint8Array, "asked", lines.length).set(lines);
    this.#array(Int32Array, "asked", MAX_LINES / 4 + 1)[MAX_LINES / 4] = lead;
    this.#array(Int8Array, "values", MAX_LINES + 1).fill(UNKNOWN);
  }

  /** Whether the solver can reach this position. As a side effect, it loads the position. */
  canReach(/** @type {Position} */ position) {
    this.ask(position);
    return this.#module.likely_work() <= this.#array(Int32Array, "work", 1)[0];
  }

  value() {
    return this.solve([], 0, 0) ? this.values[MAX_LINES] : null;
  }

  solve(/** @type {number[]} */ lines, /** @type {number} */ slack, /** @type {number} */ wanted) {
    this.#array(Uint8Array, "order", lines.length).set(lines);
    return Boolean(this.#module.solve(lines.length, slack, wanted));
  }

  /** @returns {{ line: number, value: number } | null} */
  best() {
    const line = this.#module.plainest_best_line();
    return line < 0 ? null : { line, value: Number(this.values[MAX_LINES]) };
  }

  /** @type {(position: Position, judge: Judge, evaluations: number, aim: number) => Promise<Findings>} */
  async search(position, judge, evaluations, aim) {
    const size = this.#board.numLines;
    this.ask(position);
    this.#module.begin_search(aim, evaluations);
    for (let count = this.#module.search_on(); count; count = this.#module.search_on()) {
      const lines = this.#array(Float32Array, "asked_lines", count * size);
      const batch = Array.from(this.#array(Float32Array, "asked_leads", count), (lead, n) => ({
        lines: [...lines.subarray(n * size, (n + 1) * size)],
        lead,
      }));
      const judged = await judge(batch);
      this.#array(Float32Array, "logits", count * size).set(judged.flatMap(({ logits }) => logits));
      this.#array(Float32Array, "wins", count).set(judged.map(({ win }) => win));
    }
    return {
      preferences: [...this.#array(Float64Array, "preferences", size)],
      chances: [...this.#array(Float64Array, "chances", size)],
      proofs: Array.from(this.#array(Uint8Array, "proofs", size), Boolean),
      outcome: known(this.#array(Int32Array, "root_outcome", 1)[0]),
    };
  }

  async #start() {
    const bytes = Uint8Array.from(atob(SOLVER), (character) => character.charCodeAt(0));
    const module = /** @type {any} */ ((await WebAssembly.instantiate(bytes)).instance.exports);
    module.set_board(this.#board.rows, this.#board.cols);
    return module;
  }

  /**
   * A view is made anew each time, since the memory may have grown.
   * @template T
   * @param {new (buffer: ArrayBuffer, offset: number, length: number) => T} Kind
   * @param {string} name
   * @param {number} length
   */
  #array(Kind, name, length) {
    return new Kind(this.#module.memory.buffer, this.#module[name].value, length);
  }
}
