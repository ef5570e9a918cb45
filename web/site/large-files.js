// The models and the packed files: from the cache that offline.js keeps, or else from the host.

import { causes } from "../words.js";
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

  /** Each piece is kept as it comes, so a broken download goes on from there. */
  async unpack(/** @type {string[]} */ pieces) {
    const stream = new Blob(await this.#readAll(pieces)).stream();
    const unpacked = new Response(stream.pipeThrough(new DecompressionStream("gzip")));
    return new Uint8Array(await unpacked.arrayBuffer());
  }

  async read(/** @type {string} */ file) {
    return (await this.#readAll([file]))[0];
  }

  /** Two at a time, so that the connection is never idle. */
  async #readAll(/** @type {string[]} */ files) {
    const [progress, own] = [this.#progress, { loaded: 0, total: 0 }];
    /** @type {(kind: "loaded" | "total", bytes: number) => void} */
    const count = (kind, bytes) => {
      own[kind] += bytes;
      progress[kind] += bytes;
      this.#report(progress);
    };
    for (const file of files) count("total", this.#listed[file].bytes);
    /** @type {Uint8Array<ArrayBuffer>[]} */
    const all = [];
    const waiting = [...files.entries()];
    const lane = async () => {
      for (let next = waiting.shift(); next; next = waiting.shift()) {
        all[next[0]] = await this.#readOne(next[1], (bytes) => count("loaded", bytes));
      }
    };
    const failed = (await Promise.allSettled([lane(), lane()])).find((each) => "reason" in each);
    count("total", -own.total);
    count("loaded", -own.loaded);
    if (failed) throw failed.reason;
    return all;
  }

  async #readOne(/** @type {string} */ file, /** @type {(bytes: number) => void} */ count) {
    const { sha256 } = this.#listed[file];
    const cache = await globalThis.caches?.open(`doublecross ${ROOT} kept`).catch(() => undefined);
    const key = `${ROOT}kept/${sha256}`;
    const kept = await cache
      ?.match(key)
      .then((found) => found?.arrayBuffer())
      .catch(() => undefined);
    if (kept) {
      count(kept.byteLength);
      return new Uint8Array(kept);
    }
    for (const mode of /** @type {const} */ (["default", "reload"])) {
      const data = await download(ROOT, file, mode, count);
      if (this.#hash(data) !== sha256) {
        count(-data.length);
        continue;
      }
      await cache?.put(key, new Response(data)).catch(() => {}); // offline.js reports a full disk
      return data;
    }
    throw new Error(causes.damagedFile(file));
  }
}
