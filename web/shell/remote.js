// Calling a worker's functions from the page.

import { causes } from "../words.js";
import { messageOf } from "./errors.js";

/** Calls into a worker, which is started at the first call, and again after a failure. */
export class Remote {
  /** Is called with whatever the worker reports by itself. */
  onReport = (/** @type {any} */ _) => {};
  #start;
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Map<number, { resolve(answer: any): void, reject(error: Error): void }>} */
  #waiting = new Map();
  #calls = 0;

  constructor(/** @type {() => Worker} */ start) {
    this.#start = start;
  }

  /** @returns {Promise<any>} */
  call(/** @type {string} */ name, /** @type {unknown[]} */ ...given) {
    const id = this.#calls++;
    this.#worker ??= this.#open();
    this.#worker.postMessage({ id, name, given });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  #open() {
    const worker = this.#start();
    worker.onmessage = ({ data: { id, answer, error, report } }) => {
      if (report) this.onReport(report);
      else if (error) this.#waiting.get(id)?.reject(new Error(error));
      else this.#waiting.get(id)?.resolve(answer);
      this.#waiting.delete(id);
    };
    worker.onerror = () => {
      worker.terminate();
      this.#worker = null;
      const error = new Error(causes.partMissing);
      for (const { reject } of this.#waiting.values()) reject(error);
      this.#waiting.clear();
    };
    return worker;
  }
}

/** The worker's side. */
export function answerCalls(/** @type {Record<string, (...given: any[]) => unknown>} */ functions) {
  self.onmessage = async ({ data: { id, name, given } }) => {
    try {
      self.postMessage({ id, answer: await functions[name](...given) });
    } catch (error) {
      self.postMessage({ id, error: messageOf(error) });
    }
  };
}
