// The worker in which a site's bots run. It fetches onnxruntime and each model on first use.

import { openBundle } from "../../export/javascript/bundle.js";
import { MANIFEST } from "../../export/javascript/manifest.js";
import { untilItWorks } from "../../export/javascript/models.js";
import { answerCalls } from "../shell/remote.js";
import { lost } from "./download.js";
import { LargeFiles } from "./large-files.js";
import { FOLDER, fetchRelease } from "./release.js";

let tries = 0;

const runtime = untilItWorks(async () => {
  const [[ort, { sha256 }], { large, packed }] = await Promise.all([
    importPackages(),
    fetchRelease(),
  ]);
  const files = new LargeFiles(large, sha256, (report) => self.postMessage({ report }));
  const wasmBinary = await files.unpack(packed["onnxruntime.wasm"]);
  // More threads would need headers that a plain host does not send.
  Object.assign(ort.env.wasm, { numThreads: 1, wasmBinary });
  return { ort, sha256, packed, files };
});

/** @type {Record<string, () => ReturnType<typeof openBundle>>} */
const bundles = {};

/** Each board has a bundle, which goes by its id. */
function opened(/** @type {string} */ id) {
  bundles[id] ??= untilItWorks(async () => {
    const { ort, sha256, packed, files } = await runtime();
    return openBundle(".", ort, {
      read: (file) => (file === MANIFEST ? files.unpack(packed[`${id}.json`]) : files.read(file)),
      sha256: (data) => sha256.arrayBuffer(data), // over plain HTTP there is no Web Crypto
    });
  });
  return bundles[id]();
}

answerCalls({
  prepare: async (id, bot) => void (await (await opened(id)).load(bot)),
  move: async (id, bot, lines, lead, seed, search) =>
    (await opened(id)).bundle.move(bot, lines, lead, seed, search),
  review: async (id, moves) => (await opened(id)).bundle.review(moves),
  evaluate: async (id, lines, lead) => (await opened(id)).bundle.evaluate(lines, lead),
  analyze: async (id, lines, lead) => (await opened(id)).bundle.analyze(lines, lead),
});

/**
 * `doublecross site` fetches these, so they are not in the repository. A browser remembers a failed
 * import, so each try uses a new URL.
 */
function importPackages() {
  const query = tries++ ? `?try=${tries}` : "";
  const urls = ["onnxruntime.js", "sha256.js"].map((file) => new URL(file + query, FOLDER));
  return Promise.all(urls.map((url) => import(url.href).catch(lost)));
}
