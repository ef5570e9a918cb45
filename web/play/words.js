// What the page says of a match, on screen and to a screen reader.

import { dotName, moveName } from "./moves.js";
import { SEATS } from "./rules.js";

const list = (items) => items.join(", ") || "none";

export function describeMove(match, { line, seat, boxes }) {
  const taken = ["", " and took a box", " and took two boxes"][boxes];
  return `${match.name(seat)} drew ${moveName(match.game.board, line)}${taken}.`;
}

export function describePlayers({ opponent, seat }) {
  return opponent ? `You are ${SEATS[seat]}, against ${opponent}.` : "A game for two people.";
}

export function describeChains({ chains }) {
  const sizes = (loop) => list(chains.filter((c) => c.loop === loop).map((c) => c.boxes.length));
  const long = chains.filter(({ boxes, loop }) => !loop && boxes.length > 2).length;
  return `Chains: ${sizes(false)}. Loops: ${sizes(true)}. Long chains so far: ${long}.`;
}

export function describeTurn(match) {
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

export function describeScore(match) {
  return `${match.game.score.map((boxes, seat) => `${match.name(seat)} ${boxes}`).join(", ")}.`;
}

/** The whole board. A box is named by its top left dot. */
export function describeStatus(match) {
  const { board, lines, owners } = match.game;
  const named = (which) => list(which.map((line) => moveName(board, line)));
  const corners = (isMeant) => list(board.boxes.filter(isMeant).map((box) => dotName(box.corner)));
  const free = [...board.lines.keys()].filter((line) => match.game.isFree(line));
  return [
    describeScore(match),
    describeTurn(match),
    `Last line: ${named(lines.slice(-1))}.`,
    lines.length <= free.length ? `Drawn: ${named(lines)}.` : `Free: ${named(free)}.`,
    "Boxes, by top left dot:",
    ...SEATS.map((name, seat) => `${name} has ${corners((_, box) => owners[box] === seat)}.`),
    `With three sides: ${corners(({ sides }) => sides.filter((s) => free.includes(s)).length === 1)}.`,
  ].join(" ");
}
