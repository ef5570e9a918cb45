// Compiles only if the package's types fit onnxruntime's, and catch a wrong call.

import { loadBundle } from "doublecross-runtime";
import * as ort from "onnxruntime-node";

const bundle = await loadBundle("bundle", ort);
export const line: number = await bundle.move(bundle.bots[0].name, new Uint8Array(60), 0, 7n);
// @ts-expect-error: a lead is a number
await bundle.move("juno", "0", "0");
