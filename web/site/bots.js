// The page's bots, run in the browser from the bundle that lies beside the page.

import { loadBundle } from "./runtime.js";

const WASM = "ort-wasm-simd-threaded.wasm";
const STALL_MS = 20_000;
const LOST = "the connection was lost. What came is kept, so check the connection and try again";

/** Whole files by name. They outlast a failed try. */
const files = new Map();
let tries = 0;
let bundle;

const lost = () => {
  throw new Error(LOST);
};

async function download(file, count = () => {}) {
  const stop = new AbortController();
  const watch = () => setTimeout(() => stop.abort(), STALL_MS);
  let watchdog = watch();
  try {
    const response = await fetch(encodeURIComponent(file), { cache: "no-cache", signal: stop.signal }).catch(lost);
    if (!response.ok) throw new Error(`this site lacks its file ${file}`);
    const [reader, chunks] = [response.body.getReader(), []];
    for (let chunk; (chunk = (await reader.read().catch(lost)).value); ) {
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

/** `progress` is told the bytes that have come, and their total. */
export async function prepare(progress) {
  const site = JSON.parse(new TextDecoder().decode(await download("site.json")));
  const large = site.files.filter(({ file }) => /\.(onnx|wasm)$|^manifest\.json$/.test(file));
  const total = large.reduce((sum, { bytes }) => sum + bytes, 0);
  let loaded = 0;
  for (const { file, bytes } of large) {
    if (files.has(file)) loaded += bytes;
    else files.set(file, await download(file, (more) => progress((loaded += more), total)));
  }
  // A browser remembers that an import failed, so each try asks under a name of its own.
  const again = tries++ ? `?try=${tries}` : "";
  const [ort, { sha256 }] = await Promise.all(
    ["./onnxruntime.js", "./sha256.js"].map((name) => import(name + again).catch(lost)),
  );
  Object.assign(ort.env.wasm, { numThreads: 1, wasmBinary: files.get(WASM) }); // threads need headers
  try {
    bundle = await loadBundle(".", ort, {
      read: async (file) => files.get(file) ?? download(file),
      sha256: (data) => sha256.arrayBuffer(data), // over plain HTTP there is no Web Crypto
    });
  } finally {
    files.clear();
  }
  navigator.serviceWorker?.register("offline.js").catch(() => {});
}

export async function list(board = bundle) {
  const { id, rows, cols, bots } = bundle;
  if (board.rows !== rows || board.cols !== cols) throw new Error("no bot here plays on this board");
  return { bundle: id, bundles: [id], board: { rows, cols }, bots, scripted: [] };
}

export async function move({ bot, lines, lead, seed, bundle: id }) {
  if (id !== bundle.id) throw new Error("it is no longer here");
  return bundle.move(bot, lines, lead, seed);
}

export function review({ moves }) {
  return bundle.review(moves);
}

export async function nextLevel({ results }) {
  return bundle.nextLevel(results);
}
