// Playing on from a line, to show where it leads.

import { chainsOf } from "../board/chains.js";
import { review as words } from "../words.js";

/** @import { Game } from "../board/game.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Judge } from "./judge.js" */

/** @typedef {{ prover: Prover, judge?: Judge }} Players */
/** @typedef {{ game: Game, isProved: boolean }} Playout */

/**
 * The rest of the game by perfect play. If that is out of reach, the top bot plays until `isFar`.
 * @type {(start: Game, isSolved: boolean, players: Players, isFar: (game: Game) => boolean) => Promise<Playout>}
 */
export async function playOut(start, isSolved, { prover, judge }, isFar) {
  const rest = isSolved && (await prover.bestPlay(start.size, start.position).catch(() => null));
  if (rest) return { game: start.after(...rest.lines), isProved: true };
  const [game, choose] = [start.branch(), await judge?.topPlayer(start)];
  while (choose && !game.over && !isFar(game)) game.play(await choose(game));
  return { game, isProved: false };
}

/** The long chain or the loop that a line opens, if any. */
export function openedBy(/** @type {Game} */ game, /** @type {number} */ line) {
  const beside = game.boxesBeside(line);
  if (game.onOffer) return undefined;
  return chainsOf(game).find(
    ({ kind, boxes }) => kind !== "short" && boxes.some((box) => beside.includes(box)),
  );
}

/** The game as it stood when a long chain was first opened, from the move with the index `from`. */
export function atOpening(/** @type {Game} */ whole, from = 0) {
  const game = whole.branch(from);
  for (const line of whole.lines.slice(from)) {
    if (openedBy(game, line)) return game;
    game.play(line);
  }
  return null;
}

/** The lines of each whole turn, from the move with the index `from`. */
export function turnsOf(/** @type {Game} */ game, /** @type {number} */ from) {
  /** @type {number[][]} */
  const turns = [[]];
  for (const { line, boxes } of game.moves.slice(from)) {
    turns[turns.length - 1].push(line);
    if (!boxes) turns.push([]);
  }
  return turns.filter((turn, n) => turn.length && (game.over || n < turns.length - 1));
}

/** @type {(game: Game, turn: number[], who: string) => string} */
export function describeTurn(game, turn, who) {
  const [last, end] = [game.after(...turn.slice(0, -1)), game.after(...turn)];
  const taken = end.score[game.mover] - game.score[game.mover];
  const [chain, { onOffer }] = [openedBy(last, turn[turn.length - 1]), end];
  let rest = words.drawsSafe(who);
  if (last.onOffer) rest = words.leaves(who, onOffer);
  else if (chain) rest = words.opens(who, chain.kind.replace("long", "chain"), chain.boxes.length);
  else if (onOffer) rest = (last.hasSafeLine ? words.sacrifices : words.gives)(who, onOffer);
  return [taken && words.takes(who, taken), !end.over && rest].filter(Boolean).join(" ");
}
