// Reviews each game on stdin as the page does, and prints all that the review says of it.
// Run it in a project that has onnxruntime-node.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Engine } from "../../export/javascript/engine.js";
import { loadBundle } from "../../export/javascript/runtime.js";
import { Match } from "../../web/games/match.js";
import { findMistakes, ReviewController } from "../../web/review/controller.js";
import { Judge } from "../../web/review/judge.js";
import * as prover from "../../web/solver/proofs.js";

const { directory, games, mostWork } = JSON.parse(readFileSync(0));
const { set } = Object.getOwnPropertyDescriptor(Engine.prototype, "work");
Object.defineProperty(Engine.prototype, "work", {
  set(positions) {
    set.call(this, Math.min(positions, mostWork));
  },
});

const bundle = await loadBundle(directory, createRequire(`${process.cwd()}/`)("onnxruntime-node"));
const listing = { bundle: bundle.id, board: bundle, bots: bundle.bots };
const bots = {
  list: async () => listing,
  move: ({ bot, lines, lead, seed }) => bundle.move(bot, lines, lead, seed),
  evaluate: (_, { lines, lead }) => bundle.evaluate(lines, lead),
};

for (const { lines, seat } of games) {
  const match = new Match({ listing, kind: "bot", opponent: "Lyra", seat, lines });
  const [found, judge] = [await bundle.review(lines), new Judge(bots)];
  const mistakes = await findMistakes(match, found, judge);
  const review = new ReviewController(match, found, mistakes, { prover, judge, redraw() {} });
  const screens = [];
  for (const number of new Set([review.first, ...mistakes.keys()])) {
    await review.showMove(number);
    const { heading, message, mistake, endings } = review;
    screens.push({
      number,
      heading,
      sentences: message.filter(({ kind }) => kind !== "choice").map((part) => part.text ?? part),
      better: mistake?.better,
      hint: mistake && (await judge.evaluate(mistake.before)).best,
      endings: endings.map(({ game, caption }) => ({ lines: game.lines, caption })),
    });
  }
  console.log(JSON.stringify(screens));
}
