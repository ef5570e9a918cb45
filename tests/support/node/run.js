// Reads a job from each line of stdin, and writes its result as a line.

import { createInterface } from "node:readline";
import * as runtime from "doublecross-runtime";
import * as ort from "onnxruntime-node";
import { ask } from "./ask.js";

for await (const job of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await ask(runtime, ort, JSON.parse(job))));
}
