import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { parseMove } from "../../export/javascript/notation.js";
import { readBooks } from "../learn/books.js";
import { LearnController } from "../learn/controller.js";
import { offline, savedInMemory } from "./doubles.js";

const read = (file) => JSON.parse(readFileSync(new URL(`../learn/${file}`, import.meta.url)));
const BOOKS = readBooks(read("lessons.json"), read("puzzles.json"));

async function open(book, saved = savedInMemory()) {
  const tabs = [];
  const learn = new LearnController(
    async () => BOOKS,
    saved,
    (tab) => tabs.push(tab),
  );
  await learn.study(book);
  return { learn, saved, tabs };
}

function solve(learn) {
  for (const { right } of learn.attempt.exercise.steps) learn.drawLine(right[0]);
}

test("a wrong line is told what it gives away, and ends the try", async () => {
  const { learn } = await open("lessons");
  learn.openTopic(1);
  const { attempt } = learn;
  learn.drawLine(parseMove(attempt.game.board, "c1-d1"));
  solve(learn);
  assert.deepEqual([attempt.state, attempt.game.moves.length], ["failed", 1]);
  assert.match(attempt.answer.text, /^Now it's my turn, and I can take a box\./);
});

test("a book opens at the first exercise that is not done, and its last leads on", async () => {
  const { learn: first, saved } = await open("lessons");
  first.reveal();
  solve(first);
  const { learn, tabs } = await open("lessons", saved);
  assert.deepEqual([learn.topic, learn.titles[0]], [1, "1. Draw a line ✓"]);
  learn.openTopic(BOOKS.lessons.length - 1);
  learn.next();
  assert.deepEqual(tabs, ["puzzles"]);
});

test("a puzzle whose answer was shown does not count, even on a later try", async () => {
  const { learn } = await open("puzzles");
  learn.reveal();
  learn.startAfresh();
  solve(learn);
  assert.match(learn.titles[0], /\(0 of/);
  learn.next();
  solve(learn);
  assert.match(learn.titles[0], /\(1 of/);
});

test("a sequel is played out line by line, until the player starts afresh", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const { learn } = await open("lessons");
  learn.openTopic(BOOKS.lessons.findIndex(({ exercises }) => exercises[0].steps.at(-1).sequel[1]));
  solve(learn);
  const { game, exercise, step } = learn.attempt;
  t.mock.timers.tick(700);
  learn.startAfresh();
  t.mock.timers.tick(700);
  assert.deepEqual(game.lines.slice(exercise.steps.length), step.sequel.slice(0, 1));
});

test("books that could not be loaded are asked for again", async () => {
  const tries = [offline, async () => BOOKS];
  const learn = new LearnController(() => tries.shift()(), savedInMemory());
  await learn.study("lessons");
  learn.reveal();
  assert.deepEqual([learn.failed, learn.attempt], [true, null]);
  await learn.study("lessons");
  assert.deepEqual([learn.failed, learn.attempt.exercise.id], [false, "line"]);
});
