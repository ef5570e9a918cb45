// Opening the site's bundle from files that have been downloaded, on the page or in a worker.

import { loadBundle } from "../../export/javascript/runtime.js";
import { lost } from "./download.js";

const WASM = "ort-wasm-simd-threaded.wasm";

/**
 * The site's writer fetches these, so they are addresses and not files of the repository.
 * A browser remembers that an import failed, so each try asks under a name of its own.
 * @type {(root: URL | string, tries: number) => Promise<any[]>}
 */
export function importPackages(root, tries) {
  const query = tries > 1 ? `?try=${tries}` : "";
  const urls = ["onnxruntime.js", "sha256.js"].map((file) => new URL(file + query, root));
  return Promise.all(urls.map((url) => import(url.href).catch(lost)));
}

export function openBundle(
  /** @type {any[]} */ [ort, { sha256 }],
  /** @type {Map<string, Uint8Array>} */ files,
) {
  // More threads would need headers that a plain host does not send.
  Object.assign(ort.env.wasm, { numThreads: 1, wasmBinary: files.get(WASM) });
  return loadBundle(".", ort, {
    read: async (file) => files.get(file) ?? Promise.reject(new Error("this site lacks it")),
    sha256: (data) => sha256.arrayBuffer(data), // over plain HTTP there is no Web Crypto
  });
}
