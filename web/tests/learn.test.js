import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { afterEach, beforeEach, mock, test } from "node:test";
import { parseMove } from "../../export/javascript/notation.js";
import { readBooks } from "../learn/books.js";
import { LearnController, puzzleOfTheDay } from "../learn/controller.js";
import * as prover from "../solver/proofs.js";
import { afterPause, offline, savedInMemory, settled, textOf } from "./doubles.js";

const read = (file) => JSON.parse(readFileSync(new URL(`../learn/${file}`, import.meta.url)));
const BOOKS = readBooks(read("lessons.json"), read("puzzles.json"));

beforeEach(() => mock.timers.enable({ apis: ["setTimeout"] }));
afterEach(() => mock.timers.reset());

async function open(book, fragment, changes = {}) {
  const services = { load: async () => BOOKS, saved: savedInMemory(), placeOf: () => () => {} };
  const learn = new LearnController({ ...services, prover, ...changes });
  await learn.study(book, fragment);
  return learn;
}

async function draw(attempt, line) {
  let isDone = false;
  attempt.drawLine(line).then(() => {
    isDone = true;
  });
  while (!isDone) await afterPause();
}

async function playBest(attempt, until = () => attempt.state === "solved") {
  while (!until()) {
    const { board, position } = attempt.game;
    await draw(attempt, (await prover.bestPlay(board, position)).lines[0]);
  }
}

test("a wrong line is told what it gives away, and is taken back by a pause or a tap", async () => {
  const { attempt } = await open("lessons", "#lesson=box");
  const wrong = parseMove(attempt.game.board, "c1-d1");
  for (const next of [afterPause, () => attempt.drawLine(wrong)]) {
    attempt.drawLine(wrong);
    assert.deepEqual([attempt.state, attempt.game.lines], ["failed", [wrong]]);
    await next();
    assert.deepEqual([attempt.state, attempt.game.lines], ["open", []]);
    assert.match(textOf(attempt.answer.parts), /^Now it's my turn, and I can take one box\./);
  }
});

test("every lesson's sequel is played out, by Juno and as perfect play would", async () => {
  for (const [exercise] of BOOKS.lessons.map(({ exercises }) => exercises)) {
    const { attempt } = await open("lessons", `#lesson=${exercise.id}`);
    for (const { right } of exercise.steps) await draw(attempt, right[0]);
    const [{ game }, step] = [attempt, exercise.steps.at(-1)];
    const sequel = game.moves.slice(exercise.steps.length);
    assert.deepEqual(
      sequel.map(({ line, seat }) => [line, seat]),
      step.sequel.map((line) => [line, 1 - game.start.mover]),
    );
    const margins = [];
    for (const { board, position, mover } of [game.branch(exercise.steps.length), game]) {
      margins.push((await prover.bestPlay(board, position)).margin * (1 - 2 * mover));
    }
    assert.equal(margins[0], margins[1]);
  }
});

test("a right line straight after a wrong one is taken", async () => {
  const { attempt } = await open("lessons", "#lesson=box");
  for (const move of ["c1-d1", "b1-b2"]) attempt.drawLine(parseMove(attempt.game.board, move));
  assert.equal(attempt.state, "solved");
});

test("a puzzle counts at its first right line, and says why not if that was shown", async () => {
  const learn = await open("puzzles", "#puzzle=4");
  await learn.reveal();
  learn.startAfresh();
  await playBest(learn.attempt);
  assert.match(learn.titles[0], /\(0\//);
  assert.match(textOf(learn.attempt.answer.parts), /^I showed you the line, so it does not count/);
  learn.next();
  const { attempt } = learn;
  await playBest(attempt);
  assert.match(learn.titles[0], /\(1\//);
  assert.deepEqual([attempt.game.moves.length, attempt.task], [1, "You found the line."]);
  assert.doesNotMatch(textOf(attempt.answer.parts), /Nothing else/);
});

test("a later line that lets a puzzle's win go is given a reason, and taken back alone", async () => {
  const { attempt } = await open("puzzles", "#puzzle=100");
  await playBest(attempt);
  attempt.answer.parts.at(-1).act();
  await settled();
  while (attempt.state !== "open") await afterPause();
  assert.match(attempt.task, /^Play on, and beat me/);
  const { board, position, lines } = attempt.game;
  await draw(attempt, (await prover.lineValues(board, position)).at(-1).line);
  assert.match(textOf(attempt.answer.parts), /^This line .* me .*\. Watch: I win, \d+ to \d+\.$/);
  assert.deepEqual([attempt.state, attempt.game.lines], ["open", lines]);
});

test("the days go through every puzzle before any comes again", () => {
  const days = Array.from({ length: 120 }, (_, day) => puzzleOfTheDay(120, new Date(2027, 0, day)));
  assert.deepEqual([new Set(days).size, Math.min(...days), Math.max(...days)], [120, 1, 120]);
});

test("books that could not be loaded are asked for again", async () => {
  const tries = [offline, async () => BOOKS];
  const learn = await open("lessons", null, { load: () => tries.shift()() });
  await learn.reveal();
  assert.deepEqual([learn.failed, learn.attempt], [true, null]);
  await learn.study("lessons");
  assert.deepEqual([learn.failed, learn.attempt.exercise.id], [false, "line"]);
});
