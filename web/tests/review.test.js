import assert from "node:assert/strict";
import { test } from "node:test";
import { ReviewController } from "../review/controller.js";
import { matchOf, textOf } from "./doubles.js";

const MOVES = [
  { move: 1, line: 0, best: 0, before: 0.5, after: 0.998, slip: null },
  { move: 2, line: 1, best: 2, before: 0.002, after: 0.25, slip: "passed over a box" },
  { move: 3, line: 4, best: 5, before: 0.75, after: 0, slip: "drew a third side", exact: true },
  { move: 4, line: 5, best: 5, before: 1, after: 1, slip: null },
];

function open(turning) {
  const heard = {};
  const host = {
    say: (...parts) => Object.assign(heard, { text: textOf(parts) }),
    playOn: (lines) => Object.assign(heard, { lines }),
  };
  const match = matchOf({ lines: MOVES.map(({ line }) => line) });
  const review = new ReviewController(match, { moves: MOVES, turning_point: turning }, host);
  review.start();
  return { review, heard };
}

test("a review opens at the turning point, or else at the person's first slip", () => {
  assert.equal(open(1).review.heading, "The likely turning point: move 1");
  const { review, heard } = open(null);
  assert.deepEqual([review.heading, review.hinted, review.game.lines], ["Move 3", 5, [0, 1, 4]]);
  assert.equal(
    heard.text,
    "You drew a3-b3, and drew a third side. Better was b3-c3. Your chance: 75% to 0%.",
  );
});

test("chances are the person's, and only a certain one is 0% or 100%", () => {
  const { review, heard } = open(null);
  assert.deepEqual(review.chances, [0.5, 0.998, 0.75, 0, 0]);
  review.showMove(0);
  assert.equal(heard.text, "You drew a1-b1. Your estimated chance: 50% to 99%.");
});

test("trying again takes back a person's move, and keeps a bot's", () => {
  const { review, heard } = open(null);
  for (const number of [2, 3]) {
    review.showMove(number);
    review.tryAgain();
    assert.deepEqual(heard.lines, [0, 1]);
  }
});
