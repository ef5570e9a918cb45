// The worker in which a site's reviews and searches run, so that the page never waits for them.

import { importPackages, openBundle } from "./open-bundle.js";

/** @type {Promise<any> | undefined} */
let bundle;

self.onmessage = async ({ data: { id, root, files, method, given } }) => {
  try {
    bundle ??= importPackages(root, 1).then((packages) => openBundle(packages, files));
    self.postMessage({ id, answer: await (await bundle)[method](...given) });
  } catch (error) {
    self.postMessage({ id, error: /** @type {Error} */ (error).message });
  }
};
