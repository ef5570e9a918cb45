// The page's bots, run in the browser from the bundle that lies beside the page.

import * as ort from "./onnxruntime.js";
import { loadBundle } from "./runtime.js";
import { sha256 } from "./sha256.js";

ort.env.wasm.numThreads = 1; // more would need special headers from the host

let loading;
// Web Crypto is missing where the site is served over plain HTTP, as on a home network.
const load = () =>
  (loading ??= loadBundle(".", ort, { sha256: (data) => sha256.arrayBuffer(data) }));

export async function list() {
  const { id, rows, cols, bots } = await load();
  return { bundle: id, bundles: [id], board: { rows, cols }, bots, scripted: [] };
}

export async function move({ bot, lines, lead, seed }) {
  return (await load()).move(bot, lines, lead, seed);
}
