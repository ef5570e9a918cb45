// The chains and loops of a position.

/** @import { Game } from "./game.js" */
/** @typedef {{ boxes: number[], kind: "short" | "long" | "loop" }} Chain */

/**
 * The runs of boxes that have one or two free sides, longest first.
 * @type {(game: Game) => Chain[]}
 */
export function chainsOf(game) {
  const free = game.board.boxes.map((_, box) => game.freeSides(box));
  const left = new Set([...free.keys()].filter((box) => [1, 2].includes(free[box].length)));
  /** @type {Chain[]} */
  const chains = [];
  for (const first of left) {
    const [boxes, lines] = [[first], new Set(free[first])];
    left.delete(first);
    for (const line of lines) {
      const next = [...left].find((box) => free[box].includes(line));
      if (next === undefined) continue;
      left.delete(next);
      boxes.push(next);
      for (const side of free[next]) lines.add(side);
    }
    const isLoop = lines.size === boxes.length && boxes.every((box) => free[box].length === 2);
    if (isLoop) chains.push({ boxes, kind: "loop" });
    else chains.push({ boxes, kind: boxes.length > 2 ? "long" : "short" });
  }
  return chains.sort((a, b) => b.boxes.length - a.boxes.length);
}
