import assert from "node:assert/strict";
import { test } from "node:test";
import { findMistakes, ReviewController } from "../review/controller.js";
import { stopAt } from "../review/guard.js";
import { Judge } from "../review/judge.js";
import * as prover from "../solver/proofs.js";
import { matchOf, simpleBots, textOf } from "./doubles.js";

const GUESSED = { exact: false, margin: null, cost: null };
const MOVES = [
  { move: 1, line: 0, best: 0, before: 0.5, after: 0.998 },
  { move: 2, line: 2, best: 2, before: 0.002, after: 0.25 },
  { move: 3, line: 6, best: 5, before: 1, after: 0, exact: true, margin: -2, cost: 4 },
  { move: 4, line: 5, best: 7, before: 1, after: 1 },
].map((move) => ({ ...GUESSED, ...move }));

/** It advises `best` everywhere, and `wins` has the mover's chance by the number of lines drawn. */
function judgeOf(best, wins = []) {
  const evaluate = async (_, { lines }) => {
    return { ...GUESSED, best, win: wins[lines.split("1").length - 1] ?? 0.5 };
  };
  return new Judge(simpleBots({ evaluate }));
}

async function open(turning, { judge = judgeOf(4), terms = {} } = {}) {
  const heard = {};
  const playOn = (lines, retry) => Object.assign(heard, { lines, retry });
  const match = matchOf({ lines: MOVES.map(({ line }) => line), ...terms });
  const found = { moves: MOVES, turning_point: turning };
  const host = { redraw: () => {}, playOn, prover, judge };
  const review = new ReviewController(match, found, await findMistakes(match, found, judge), host);
  await review.showMove(review.first);
  return { review, heard };
}

test("a review opens at the turning point, with a fault and a tip", async () => {
  const { review } = await open(3);
  assert.deepEqual(review.marks, { wrong: 6, hinted: 5 });
  assert.equal(review.heading, "The move that lost the game");
  assert.equal(
    textOf(review.message),
    "This line gives a box its third side, and so offers Juno one box. " +
      "Look for a line that leaves every box with two sides at most. Show the numbers",
  );
});

test("a lost game with no turning point says so", async () => {
  const { review } = await open(null, { terms: { resigned: 0 } });
  assert.equal(review.heading, "Mistake 1 of 1");
  assert.match(textOf(review.message), /^No one move lost this game. This line gives/);
});

test("the line that Hint gives is no mistake, even where a review proves more", async () => {
  const { review } = await open(3, { judge: judgeOf(6), terms: { resigned: 0 } });
  assert.deepEqual([review.mistakes.size, review.turning], [0, null]);
  assert.match(textOf(review.message), /^No one move lost this game. I found no clear mistake/);
});

test("a second try accepts the review's advice, though the position alone speaks against it", async () => {
  const players = { judge: judgeOf(5, [0.5, 0.5, 0.9, 0.9]), prover };
  const stops = [null, 6].map((better) =>
    stopAt(matchOf({ lines: [0, 2, 6], retry: { move: 2, wrong: 1, better } }), 2, players),
  );
  const [unadvised, advised] = await Promise.all(stops);
  assert.match(unadvised.text, /^Probably not that one. This line gives a box its third side/);
  assert.equal(advised, null);
});

test("Juno lets a sound sacrifice pass, and speaks of a box that is passed over once", async () => {
  const sound = { judge: judgeOf(5, [0.5, 0.5, 0.6, 0.4]), prover };
  assert.equal(await stopAt(matchOf({ lines: [0, 2, 6] }), 2, sound), null);
  const players = { judge: judgeOf(7, Array(6).fill(0.95)), prover };
  const match = matchOf({ seat: 1, lines: [0, 2, 6, 5, 4, 11] });
  match.judged.push((await stopAt(match, 3, players)).key);
  assert.equal(await stopAt(match, 5, players), null);
});

test("chances are the person's, and only a certain one is 0% or 100%", async () => {
  const { review } = await open(null);
  assert.deepEqual(review.chances, [0.5, 0.998, 0.75, 0, 0]);
  await review.showMove(0);
  review.message.at(-1).act();
  assert.match(textOf(review.message), /^A guess: the chance for you goes from 50% to 99%./);
});

test("trying again takes back a person's move, and keeps a bot's", async () => {
  const { review, heard } = await open(null);
  for (const number of [2, 3]) {
    await review.showMove(number);
    review.tryAgain();
    assert.deepEqual(heard.lines, [0, 2]);
  }
  assert.deepEqual(heard.retry, { move: 2, wrong: 6, better: 5 });
});
