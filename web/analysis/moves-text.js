// Moves and their variations as text, such as "1. a1-b1 2. c3-c4 (2. d4-e4) 3. f5-f6".

import { formatMove, parseMove } from "../../export/javascript/notation.js";

/** @import { Game } from "../board/game.js" */
/** @import { Step } from "./variations.js" */

const TOKEN = /[()]|([0-9]+)\.\s*([a-j][0-9]+-[a-j][0-9]+)/g;

/**
 * The main line from a step, with each variation in brackets after the move that it replaces.
 * @type {(start: Game, step: Step, number?: number) => { text: string, step?: Step }[]}
 */
export function piecesOf(start, { children: [main, ...others] }, number = 1) {
  if (!main) return [];
  /** @type {(step: Step) => { text: string, step: Step }} */
  const piece = (step) => ({ text: `${number}. ${formatMove(start.board, step.line)}`, step });
  const asides = others.flatMap((other) => [
    { text: "(" },
    piece(other),
    ...piecesOf(start, other, number + 1),
    { text: ")" },
  ]);
  return [piece(main), ...asides, ...piecesOf(start, main, number + 1)];
}

export function textOf(/** @type {Game} */ start, /** @type {Step} */ root) {
  const texts = piecesOf(start, root).map(({ text }) => text);
  return texts.join(" ").replaceAll("( ", "(").replaceAll(" )", ")");
}

/**
 * The paths in such a text, or null for a text of another form. It throws at an illegal line.
 * @type {(start: Game, text: string) => number[][] | null}
 */
export function pathsIn(start, text) {
  if (text.length > 100_000 || text.replace(TOKEN, "").trim()) return null;
  const [open, paths] = /** @type {number[][][]} */ ([[[]], []]);
  for (const [token, number, move] of text.matchAll(TOKEN)) {
    const path = open[open.length - 1];
    if (token === "(") open.push(path.slice(0, -1));
    else if (token === ")" && open.length > 1) paths.push(...open.splice(-1));
    else if (Number(number) === path.length + 1) path.push(parseMove(start.board, move));
    else return null;
  }
  const all = [...open, ...paths];
  for (const path of all) start.branch(0, ...path);
  return all[0].length ? all : null;
}
