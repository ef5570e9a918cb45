import assert from "node:assert/strict";
import { test } from "node:test";
import { ReviewController } from "../review/controller.js";
import { describeReviewed } from "../review/reasons.js";
import { matchOf, textOf } from "./doubles.js";

const GUESSED = { slip: null, exact: false, margin: null, cost: null };
const MOVES = [
  { move: 1, line: 0, best: 0, before: 0.5, after: 0.998 },
  { move: 2, line: 2, best: 2, before: 0.002, after: 0.25 },
  {
    move: 3,
    line: 6,
    best: 5,
    before: 1,
    after: 0,
    slip: "drew a third side",
    exact: true,
    margin: -2,
    cost: 4,
    better: [5],
  },
  { move: 4, line: 5, best: 7, before: 1, after: 1, slip: "passed over a box" },
].map((move) => ({ ...GUESSED, ...move }));

function open(turning) {
  const heard = {};
  const host = { redraw: () => {}, playOn: (lines) => Object.assign(heard, { lines }) };
  const match = matchOf({ lines: MOVES.map(({ line }) => line) });
  const review = new ReviewController(match, { moves: MOVES, turning_point: turning }, host);
  review.start();
  return { review, heard };
}

test("a review opens at the turning point, or else at the person's first slip", () => {
  assert.equal(open(1).review.heading, "The likely turning point: move 1");
  const { review } = open(null);
  assert.deepEqual([review.heading, review.hinted, review.mistakes], ["Move 3", 5, [3]]);
  assert.equal(
    textOf(review.message),
    "You drew a1-a2, and gave a third side. Proved: it costs 2 boxes. With best play, a win, 3 to 1, " +
      "becomes a loss, 1 to 3. That offers one box. Better was b3-c3, which offers none.",
  );
});

test("chances are the person's, and only a certain one is 0% or 100%", () => {
  const { review } = open(null);
  assert.deepEqual(review.chances, [0.5, 0.998, 0.75, 0, 0]);
  review.showMove(0);
  assert.match(textOf(review.message), /Estimated: the chance for you goes from 50% to 99%.$/);
});

test("a better line that gives a box, where a safe one was drawn, is called a sacrifice", () => {
  const slip = { ...MOVES[0], move: 3, line: 5, best: 6, slip: "lost the fight for control" };
  assert.match(
    textOf(describeReviewed(matchOf({ lines: [0, 2, 5] }), slip)),
    /Probably better was a1-a2, a sacrifice of one box. Long chains so far: 0. Blue wants an odd/,
  );
});

test("trying again takes back a person's move, and keeps a bot's", () => {
  const { review, heard } = open(null);
  for (const number of [2, 3]) {
    review.showMove(number);
    review.tryAgain();
    assert.deepEqual(heard.lines, [0, 2]);
  }
});
