// The functions of proofs.js, called in their worker.

import { Remote } from "../shell/remote.js";

/** @typedef {typeof import("./proofs.js")} Prover */

const remote = new Remote(
  () => new Worker(new URL("./worker.js", import.meta.url), { type: "module" }),
);

/** @type {Prover} */
export const prover = {
  bestPlay: (...given) => remote.call("bestPlay", ...given),
  lineValues: (...given) => remote.call("lineValues", ...given),
};
