import assert from "node:assert/strict";
import { test } from "node:test";
import { gameFragment, gameIn, positionFragment, positionIn } from "../board/link.js";
import { receive } from "../play/arrivals.js";
import { LISTING, matchOf } from "./doubles.js";

const FIRST = "#game=1.5x5.001n10.rb96";
const SECOND = "#game=2.5x5.k3x9a0b1c2.rb.001n10.v7z7";
const POSITION = "#position=1.1x2.rb.00020405.01.atl4";

test("a stored link of each format opens", () => {
  for (const link of [FIRST, SECOND]) {
    const { game, seat } = gameIn(`${link}).`);
    assert.deepEqual(
      [game.toJSON(), seat],
      [{ board: { rows: 5, cols: 5 }, lines: [0, 59, 36] }, 1],
    );
  }
  assert.equal(gameIn(SECOND).resigned, 0);
  assert.equal(gameFragment(gameIn(SECOND)), SECOND);
  const game = positionIn(POSITION);
  assert.deepEqual([game.score, game.mover, positionFragment(game)], [[1, 0], 0, POSITION]);
});

test("a link that is cut short, or has any character changed, is damaged", () => {
  const read = (text) => gameIn(text) ?? positionIn(text);
  for (const link of [FIRST, SECOND, POSITION]) {
    for (const [n, character] of [...link].entries()) {
      const [start, end] = [link.slice(0, n), link.slice(n + 1)];
      assert.equal(read(start), null);
      assert.equal(read(start + (character === "2" ? "3" : "2") + end), null);
    }
  }
  assert.equal(read("#%"), null);
});

test("a friend's link may add the friend's lines, and nothing else", () => {
  const known = matchOf({ kind: "link", id: "g", lines: [0, 1, 4] });
  const arrival = (terms) => {
    const link = gameIn(known.with({ seat: 1, ...terms }).fragment);
    const { kind, match } = receive(link, known, LISTING, false);
    return `${kind} ${match.game.lines} ${match.resigned}`;
  };
  assert.equal(arrival({ lines: [0, 1, 4, 5] }), "new 0,1,4,5 null");
  assert.equal(arrival({ lines: [0, 1] }), "old 0,1,4 null");
  assert.equal(arrival({ lines: [0, 1], resigned: 1 }), "new 0,1,4 1");
  for (const terms of [{ lines: [0, 1, 4, 5, 6] }, { lines: [0, 2, 4, 5] }, { resigned: 0 }]) {
    assert.equal(arrival(terms), "altered 0,1,4 null");
  }
});
