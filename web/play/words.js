// What the page says of a match, on screen and to a screen reader.

import { formatBox, formatMove, namesTwoDots } from "../../export/javascript/notation.js";
import { chainsOf } from "../board/chains.js";
import { SEATS } from "../board/game.js";
import { messageOf } from "../shell/errors.js";

/** @import { Chain } from "../board/chains.js" */
/** @import { Game, Move } from "../board/game.js" */
/** @import { Match } from "./match.js" */

const list = (/** @type {(string | number)[]} */ items) => items.join(", ") || "none";

export function describeMove(/** @type {Match} */ match, /** @type {Move} */ move) {
  const taken = ["", " and took a box", " and took two boxes"][move.boxes];
  return `${match.name(move.seat)} drew ${formatMove(match.game.board, move.line)}${taken}.`;
}

/** The runtime's refusal of a typed move, as a sentence. A dot's name keeps its small letter. */
export function describeTypo(/** @type {string} */ text, /** @type {unknown} */ refusal) {
  if (!namesTwoDots(text)) return "Name two dots, as in a1-b1, or type status.";
  return `${messageOf(refusal).replace(/^[a-z](?![0-9])/, (first) => first.toUpperCase())}.`;
}

export function describePlayers(/** @type {Match} */ { opponent, seat }) {
  return opponent ? `You are ${SEATS[seat]}, against ${opponent}.` : "A game for two people.";
}

export function describeChains(/** @type {Game} */ game) {
  const chains = chainsOf(game);
  const sizes = (/** @type {Chain["kind"][]} */ ...kinds) =>
    chains.filter(({ kind }) => kinds.includes(kind)).map(({ boxes }) => boxes.length);
  return [
    `Chains: ${list(sizes("short", "long"))}.`,
    `Loops: ${list(sizes("loop"))}.`,
    `Long chains so far: ${sizes("long").length}.`,
  ].join(" ");
}

export function describeTurn(/** @type {Match} */ match) {
  const { over, winner, score, mover, moves } = match.game;
  if (over) {
    const result = `${Math.max(...score)} to ${Math.min(...score)}`;
    if (winner === null) return `A draw, ${result}.`;
    return match.isYou(winner) ? `You win, ${result}!` : `${match.name(winner)} wins, ${result}.`;
  }
  const again = moves.at(-1)?.boxes ? " again" : "";
  if (match.isBot(mover)) return `${match.opponent} is moving${again}…`;
  return match.isYou(mover) ? `Your move${again}.` : `${SEATS[mover]} to move${again}.`;
}

export function describeScore(/** @type {Match} */ match) {
  return `${match.game.score.map((boxes, seat) => `${match.name(seat)} ${boxes}`).join(", ")}.`;
}

/** What a screen reader hears after a move, which others see on the cards and in the heading. */
export function describeProgress(/** @type {Match} */ match) {
  if (match.botToMove) return "";
  const score = match.game.moves.some((move) => move.boxes) ? describeScore(match) : "";
  return `${score} ${describeTurn(match)} `;
}

/** The whole board. A box is named by its top left dot. */
export function describeStatus(/** @type {Match} */ match) {
  const { game } = match;
  const { board, lines, owners } = game;
  const named = (/** @type {number[]} */ some) => list(some.map((line) => formatMove(board, line)));
  const boxes = (/** @type {(box: number) => boolean} */ isMeant) =>
    list([...owners.keys()].filter(isMeant).map((box) => formatBox(board, box)));
  const free = [...game.drawnBy.keys()].filter((line) => game.isFree(line));
  return [
    describeScore(match),
    describeTurn(match),
    `Last line: ${named(lines.slice(-1))}.`,
    lines.length <= free.length ? `Drawn: ${named(lines)}.` : `Free: ${named(free)}.`,
    "Boxes, by top left dot:",
    ...SEATS.map((name, seat) => `${name} has ${boxes((box) => owners[box] === seat)}.`),
    `With three sides: ${boxes((box) => game.freeSides(box).length === 1)}.`,
  ].join(" ");
}
