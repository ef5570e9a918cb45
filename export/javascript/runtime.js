// The runtime's public face. It is the twin of the Python runtime: the same checks, and from the
// same seed the same moves. types.d.ts documents it.

import { openBundle } from "./bundle.js";

export { linesFromArrays } from "./board.js";
export { BundleError, MoveError } from "./errors.js";
export { formatMove, parseMove, parseMoves, placeOf } from "./notation.js";

/** @type {typeof import("./types.d.ts").loadBundle} */
export async function loadBundle(directory, ort, options = {}) {
  const { bundle, loadAll } = await openBundle(directory, ort, options);
  try {
    return { ...bundle, hasCoach: await loadAll() };
  } catch (error) {
    await bundle.release();
    throw error;
  }
}
