import assert from "node:assert/strict";
import { test } from "node:test";
import { fragmentOf, gameIn } from "../play/link.js";

const RELEASED = "#game=1.5x5.001n10.rb96";

test("a link of format 1 opens, and is written the same again", () => {
  const game = gameIn(`${RELEASED}).`);
  assert.deepEqual(game.toJSON(), { board: { rows: 5, cols: 5 }, lines: [0, 59, 36] });
  assert.equal(fragmentOf(game), RELEASED);
});

test("a link that is cut short, or has any character changed, is damaged", () => {
  for (const [n, character] of [...RELEASED].entries()) {
    const [start, end] = [RELEASED.slice(0, n), RELEASED.slice(n + 1)];
    assert.equal(gameIn(start), null);
    assert.equal(gameIn(start + (character === "2" ? "3" : "2") + end), null);
  }
  assert.equal(gameIn("#%"), null);
});
