// Fetching a site's files over a connection that may stall.

import { causes } from "../words.js";

const STALL_MS = 20_000;

/** @returns {never} */
export function lost() {
  throw new Error(causes.lost);
}

/**
 * @param {URL} root
 * @param {string} file
 * @param {RequestCache} cache
 * @param {(bytes: number) => void} count Is told the size of each piece as it comes.
 */
export async function download(root, file, cache = "default", count = () => {}) {
  const stop = new AbortController();
  const watch = () => setTimeout(() => stop.abort(), STALL_MS);
  let watchdog = watch();
  try {
    const url = new URL(encodeURIComponent(file), root);
    const response = await fetch(url, { cache, signal: stop.signal }).catch(lost);
    if (!response.ok || !response.body) throw new Error(causes.missingFile(file));
    const reader = response.body.getReader();
    const next = async () => (await reader.read().catch(lost)).value;
    const chunks = [];
    for (let chunk = await next(); chunk; chunk = await next()) {
      clearTimeout(watchdog);
      watchdog = watch();
      chunks.push(chunk);
      count(chunk.length);
    }
    return new Uint8Array(await new Blob(chunks).arrayBuffer());
  } finally {
    clearTimeout(watchdog);
  }
}
