// The page's bots, run in the browser from the bundle at the site's root.

import { CoachInWorker } from "./coach.js";
import { download } from "./download.js";
import { importPackages, openBundle } from "./open-bundle.js";

/** @import { Bundle } from "../../export/javascript/types.d.ts" */
/** @import { Bots } from "../types.d.ts" */

const LARGE = /\.(onnx|wasm)$|^manifest\.json$/;

/** @implements {Bots} */
export class BrowserBots {
  #root;
  #onReady;
  #coach;
  /**
   * Whole files by name. They outlast a failed try, and the coach's worker needs them later.
   * @type {Map<string, Uint8Array>}
   */
  #files = new Map();
  #imports = 0;
  /** @type {Bundle | null} */
  #loaded = null;

  constructor(/** @type {URL} */ root, /** @type {() => void} */ onReady) {
    this.#root = root;
    this.#onReady = onReady;
    this.#coach = new CoachInWorker(root, this.#files);
  }

  /** @type {Bots["prepare"]} */
  async prepare(progress) {
    await this.#downloadLargeFiles(progress);
    this.#imports += 1;
    const packages = await importPackages(this.#root, this.#imports);
    this.#loaded = await openBundle(packages, this.#files).catch((error) => {
      this.#files.clear(); // one of them may be damaged
      throw error;
    });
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
    return this.#coach.ask("review", moves);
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
}
