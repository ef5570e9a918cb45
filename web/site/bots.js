// The page's bots, run in the browser from the bundle at the site's root.

import { loadBundle } from "../../export/javascript/runtime.js";
import { download, lost } from "./download.js";

/** @import { Bundle } from "../../export/javascript/types.d.ts" */
/** @import { Bots } from "../types.d.ts" */

const WASM = "ort-wasm-simd-threaded.wasm";
const LARGE = /\.(onnx|wasm)$|^manifest\.json$/;

/** @implements {Bots} */
export class BrowserBots {
  #root;
  #onReady;
  /**
   * Whole files by name. They outlast a failed try.
   * @type {Map<string, Uint8Array>}
   */
  #files = new Map();
  #imports = 0;
  /** @type {Bundle | null} */
  #loaded = null;

  constructor(/** @type {URL} */ root, /** @type {() => void} */ onReady) {
    this.#root = root;
    this.#onReady = onReady;
  }

  /** @type {Bots["prepare"]} */
  async prepare(progress) {
    await this.#downloadLargeFiles(progress);
    const [ort, { sha256 }] = await this.#importPackages();
    // More threads would need headers that a plain host does not send.
    Object.assign(ort.env.wasm, { numThreads: 1, wasmBinary: this.#files.get(WASM) });
    try {
      this.#loaded = await loadBundle(".", ort, {
        read: async (file) => this.#files.get(file) ?? download(this.#root, file),
        sha256: (data) => sha256.arrayBuffer(data), // over plain HTTP there is no Web Crypto
      });
    } finally {
      this.#files.clear();
    }
    this.#onReady();
  }

  /** @type {Bots["list"]} */
  async list(board) {
    const { id, rows, cols, bots } = this.#bundle;
    if (board && (board.rows !== rows || board.cols !== cols)) {
      throw new Error("no bot here plays on this board");
    }
    return { bundle: id, bundles: [id], board: { rows, cols }, bots, scripted: [] };
  }

  /** @type {Bots["move"]} */
  async move({ bot, lines, lead, seed, bundle }) {
    if (bundle !== this.#bundle.id) throw new Error("it is no longer here");
    return this.#bundle.move(bot, lines, lead, seed);
  }

  /** @type {Bots["review"]} */
  async review({ moves }) {
    return this.#bundle.review(moves);
  }

  /** @type {Bots["nextLevel"]} */
  async nextLevel({ results }) {
    return this.#bundle.nextLevel(results);
  }

  get #bundle() {
    if (!this.#loaded) throw new Error("the bots are not loaded yet");
    return this.#loaded;
  }

  /** @type {Bots["prepare"]} */
  async #downloadLargeFiles(progress) {
    /** @type {{ files: { file: string, bytes: number }[] }} */
    const site = JSON.parse(new TextDecoder().decode(await download(this.#root, "site.json")));
    const large = site.files.filter(({ file }) => LARGE.test(file));
    const total = large.reduce((sum, { bytes }) => sum + bytes, 0);
    let loaded = 0;
    const count = (/** @type {number} */ more) => {
      loaded += more;
      progress(loaded, total);
    };
    for (const { file, bytes } of large) {
      if (this.#files.has(file)) loaded += bytes;
      else this.#files.set(file, await download(this.#root, file, count));
    }
  }

  /** The site's writer fetches these, so they are addresses and not files of the repository. */
  #importPackages() {
    this.#imports += 1;
    // A browser remembers that an import failed, so each try asks under a name of its own.
    const query = this.#imports > 1 ? `?try=${this.#imports}` : "";
    const urls = ["onnxruntime.js", "sha256.js"].map((file) => new URL(file + query, this.#root));
    return Promise.all(urls.map((url) => import(url.href).catch(lost)));
  }
}
