import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { afterEach, beforeEach, mock, test } from "node:test";
import { parseMove } from "../../export/javascript/notation.js";
import { readBooks } from "../learn/books.js";
import { LearnController, puzzleOfTheDay } from "../learn/controller.js";
import * as prover from "../solver/proofs.js";
import { afterPause, offline, savedInMemory } from "./doubles.js";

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
  for (const next of [afterPause, () => attempt.drawLine(0)]) {
    attempt.drawLine(wrong);
    assert.deepEqual([attempt.state, attempt.game.lines], ["failed", [wrong]]);
    await next();
    assert.deepEqual([attempt.state, attempt.game.lines], ["open", []]);
    assert.match(attempt.answer.text, /^Now it's my turn, and I can take one box\./);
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

test("a puzzle counts once it is won, unless an answer was shown", async () => {
  const learn = await open("puzzles", "#puzzle=1");
  await learn.reveal();
  learn.startAfresh();
  await playBest(learn.attempt);
  assert.match(learn.titles[0], /\(0 of/);
  learn.next();
  await playBest(learn.attempt);
  assert.match(learn.titles[0], /\(1 of/);
  assert.equal(learn.attempt.game.winner, 0);
});

test("a later line that lets a puzzle's win go is refuted, and taken back alone", async () => {
  const { attempt } = await open("puzzles", "#puzzle=100");
  await playBest(attempt, () => attempt.game.moves.length);
  const { board, position, lines } = attempt.game;
  await draw(attempt, (await prover.lineValues(board, position)).at(-1).line);
  assert.match(attempt.answer.text, /^That lets the win go. Watch: best play gives you a loss/);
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
