import assert from "node:assert/strict";
import { test } from "node:test";
import { Board } from "../../export/javascript/board.js";
import { parseMove, parseMoves } from "../../export/javascript/notation.js";
import { chainsOf } from "../board/chains.js";
import { Game, NOBODY } from "../board/game.js";
import { Grid } from "../board/grid.js";

function gameOf(rows, cols, moves) {
  const board = new Board(rows, cols);
  return new Game(board, parseMoves(board, moves));
}

test("a line that closes two boxes takes both, and keeps the turn", () => {
  const game = gameOf(1, 3, "a1b1 b1c1 a2b2 b2c2 a1a2 c1c2");
  assert.equal(game.onOffer, 2);
  assert.deepEqual(game.play(7), { line: 7, seat: 0, boxes: 2 });
  assert.deepEqual([game.owners, game.mover, game.position.lead], [[0, 0, null], 0, 2]);
  game.play(2);
  assert.deepEqual([game.mover, game.position.lead, game.winner], [1, -2, 0]);
});

test("a line that is drawn, or is not on the board, is refused", () => {
  for (const line of [0, 4, -1, 1.5]) assert.throws(() => gameOf(1, 1, "0").play(line), /not free/);
});

test("a game may start from a position, whose boxes have their owners", () => {
  const game = new Game(new Board(1, 2), [6], { drawn: [0, 1, 2, 3, 4, 5], owners: [0], mover: 1 });
  assert.deepEqual([game.drawnBy[0], game.owners, game.score], [NOBODY, [0, 1], [1, 1]]);
  assert.deepEqual([game.over, game.winner, game.branch(0).over], [true, null, false]);
});

test("a tap means the line that it is on, a dot only at the dot, and no line in a box", () => {
  const grid = new Grid(new Board(1, 1));
  const taps = [
    [0, 0.12],
    [0.2, 0.5],
    [0.5, 1.3],
    [0.05, 0.05],
    [0.85, 0.85],
    [0.5, 0.5],
    [2, 2],
  ];
  const meant = taps.map((point) => Object.values(grid.pick(point) ?? {}).join(" "));
  assert.deepEqual(meant, ["line 0", "line 0", "line 3", "dot 0", "dot 3", "box 0", ""]);
});

test("loops, long chains and short ones are told apart", () => {
  const loop = "a1b1 b1c1 a1a2 a2a3 a3b3 b3c3 c1c2 c2c3";
  const chains = chainsOf(gameOf(5, 5, `${loop} a5b5 b5c5 c5d5 a6b6 b6c6 c6d6 e1f1 f1f2`));
  const found = chains.map(({ kind, boxes }) => `${kind} ${boxes.length}`);
  assert.deepEqual(found, ["loop 4", "long 3", "short 1"]);
});

test("only neighbouring dots pick a line, and arrow keys stop at the edge", () => {
  const board = new Board(2, 3);
  const [grid, line] = [new Grid(board), (move) => parseMove(board, move)];
  assert.equal(grid.lineBetween(1, 0), line("a1b1"));
  assert.equal(grid.lineBetween(3, 4), null);
  assert.equal(grid.beside(line("d1d2"), [1, 0]), line("c2d2"));
  assert.equal(grid.beside(line("a1b1"), [-1, -1]), line("a1b1"));
});
