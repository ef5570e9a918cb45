// The models and onnxruntime's binary: from the cache that offline.js keeps, or else from the host.

import { download } from "./download.js";
import { ROOT } from "./release.js";

/** @import { Large } from "./release.js" */

export class LargeFiles {
  #listed;
  #hash;
  #report;
  #progress = { loaded: 0, total: 0 };

  /**
   * @param {Record<string, Large>} listed
   * @param {(data: Uint8Array) => string} hash
   * @param {(progress: { loaded: number, total: number }) => void} report
   */
  constructor(listed, hash, report) {
    this.#listed = listed;
    this.#hash = hash;
    this.#report = report;
  }

  async read(/** @type {string} */ file) {
    const { sha256 } = this.#listed[file];
    const cache = await globalThis.caches?.open(`doublecross ${ROOT} kept`).catch(() => undefined);
    const key = `${ROOT}kept/${sha256}`;
    const kept = await cache
      ?.match(key)
      .then((found) => found?.arrayBuffer())
      .catch(() => undefined);
    if (kept) return new Uint8Array(kept);
    for (const mode of /** @type {const} */ (["default", "reload"])) {
      const data = await this.#download(file, mode);
      if (this.#hash(data) !== sha256) continue;
      await cache?.put(key, new Response(data)).catch(() => {}); // offline.js tells of a full disk
      return data;
    }
    throw new Error(`this site's file ${file} is damaged`);
  }

  /** @type {(file: string, mode: RequestCache) => Promise<Uint8Array<ArrayBuffer>>} */
  async #download(file, mode) {
    const [progress, { bytes }] = [this.#progress, this.#listed[file]];
    let own = 0;
    const count = (/** @type {number} */ more) => {
      own += more;
      progress.loaded += more;
      this.#report(progress);
    };
    progress.total += bytes;
    count(0);
    try {
      return await download(ROOT, file, mode, count);
    } finally {
      progress.total -= bytes;
      count(-own);
    }
  }
}
