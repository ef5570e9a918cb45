// Asking the worker. It starts at the first question, and again after any failure.

export class CoachInWorker {
  #start;
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Map<number, { resolve(answer: any): void, reject(error: Error): void }>} */
  #waiting = new Map();
  #asked = 0;

  constructor(/** @type {URL} */ root, /** @type {Map<string, Uint8Array>} */ files) {
    this.#start = { root: root.href, files };
  }

  /** Call a method of the bundle. */
  ask(/** @type {string} */ method, /** @type {unknown[]} */ ...given) {
    const question = { id: this.#asked++, method, given, ...(this.#worker ? {} : this.#start) };
    this.#worker ??= this.#open();
    this.#worker.postMessage(question);
    return new Promise((resolve, reject) => this.#waiting.set(question.id, { resolve, reject }));
  }

  #open() {
    const worker = new Worker(new URL("./coach-worker.js", import.meta.url), { type: "module" });
    worker.onerror = () => this.#fail("the coach could not be loaded");
    worker.onmessage = ({ data: { id, answer, error } }) => {
      if (error) return this.#fail(error);
      this.#waiting.get(id)?.resolve(answer);
      this.#waiting.delete(id);
    };
    return worker;
  }

  #fail(/** @type {string} */ cause) {
    this.#worker?.terminate();
    this.#worker = null;
    for (const { reject } of this.#waiting.values()) reject(new Error(cause));
    this.#waiting.clear();
  }
}
