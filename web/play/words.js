// What the page says of a match, on screen and to a screen reader.

import { formatBox, formatMove, namesTwoDots } from "../../export/javascript/notation.js";
import { chainsOf } from "../board/chains.js";
import { SEATS } from "../board/game.js";
import { describeWay } from "../setup/opponents.js";
import { messageOf } from "../shell/errors.js";

/** @import { Chain } from "../board/chains.js" */
/** @import { Game, Move } from "../board/game.js" */
/** @import { Help, Match } from "../games/match.js" */

export const HOW_TO_PLAY =
  "Take turns to join two dots. Close a box to claim it, and go again. Most boxes wins.";

/** @type {Record<Help, string>} */
const HELPS = {
  hint: "This game does not count towards your level, since you had a hint or a review.",
  undo: "This game does not count towards your level, since you took a line back.",
  coach: "This game does not count towards your level, since Juno was watching for slips.",
  retry: "This game does not count towards your level, since it is a second try.",
  earlier: "Your level already has all that it will take from this game.",
};

const list = (/** @type {(string | number)[]} */ items) => items.join(", ") || "none";

export function nameInSentence(/** @type {Match} */ match, /** @type {number} */ seat) {
  return match.name(seat).replace(/^You\b|^Your /, (word) => word.toLowerCase());
}

export function describeMove(/** @type {Match} */ match, /** @type {Move} */ move) {
  const taken = ["", " and took a box", " and took two boxes"][move.boxes];
  return `${match.name(move.seat)} drew ${formatMove(match.game.board, move.line)}${taken}.`;
}

/** The runtime's refusal of a typed move, as a sentence. A dot's name keeps its small letter. */
export function describeTypo(/** @type {string} */ text, /** @type {unknown} */ refusal) {
  if (!namesTwoDots(text)) return "Name two dots, as in a1-b1, or type status.";
  return `${messageOf(refusal).replace(/^[a-z](?![0-9])/, (first) => first.toUpperCase())}.`;
}

export function describePlayers(/** @type {Match} */ match) {
  const { kind, opponent, seat, listing, live } = match;
  if (match.isSeeking) return "It will be a person of about your level.";
  if (match.isAsking || (match.isVoid && !match.isBegun)) return "";
  if (kind === "watch") return "This is someone else's game, to look at.";
  if (kind === "two") return "A game for two people.";
  if (opponent === null)
    return `You are ${SEATS[seat]}, against ${live?.isStranger ? "another player" : "a friend"}.`;
  const way = describeWay(listing, opponent).replace(
    /^./,
    (first) => `, who ${first.toLowerCase()}`,
  );
  return `You are ${SEATS[seat]}, against ${opponent}${way || "."}`;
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
  const { score, mover, moves } = match.game;
  if (match.isVoid) return describeNoResult(match);
  if (match.isAsking) return match.isSeeking ? "Looking for an opponent…" : "Connecting…";
  if (match.isWaiting) {
    const other = match.hasSides ? nameInSentence(match, 1 - match.seat) : "a player";
    return `Waiting for ${other} to ${match.live?.after ? "accept" : "join"}.`;
  }
  if (match.live?.reason === "time") return describeTimeOut(match);
  if (match.resigned !== null) {
    return `${match.name(match.resigned)} resigned. ${describeWinner(match)}.`;
  }
  if (match.over) {
    const end = match.isYou(match.winner ?? -1) ? "!" : ".";
    return `${describeWinner(match)}, ${Math.max(...score)} to ${Math.min(...score)}${end}`;
  }
  const again = moves.at(-1)?.boxes ? " again" : "";
  if (match.isBot(mover)) return `${match.opponent} is moving${again}…`;
  if (match.isYou(mover)) return `Your move${again}.`;
  return match.hasSides
    ? `Waiting for ${nameInSentence(match, mover)}.`
    : `${SEATS[mover]} to move${again}.`;
}

function describeNoResult(/** @type {Match} */ match) {
  const { live, game, hasSides } = match;
  if (live?.reason === "refused") return "There is no game.";
  if (live?.reason === "declined" && hasSides) {
    return `${match.name(1 - match.seat)} declined the rematch.`;
  }
  if (live?.reason === "aborted") {
    return `${match.name(game.mover)} drew no line in time, so there is no result.`;
  }
  if (live?.stage !== "waiting") return "The game was called off, with no result.";
  const offer = `${hasSides ? "Your" : "This"} ${live.after ? "offer of a rematch" : "invitation"}`;
  return `${offer} ${live.reason === "expired" ? "has expired" : "was withdrawn"}.`;
}

/** Whoever runs out of time loses only if the other could still have won. */
function describeTimeOut(/** @type {Match} */ match) {
  const { mover } = match.game;
  const late = `${match.name(mover)} ran out of time`;
  if (match.winner === mover) return `${late}, but had a sure win. ${describeWinner(match)}.`;
  if (match.winner !== null) return `${late}. ${describeWinner(match)}.`;
  return `${late}, but ${nameInSentence(match, 1 - mover)} could not have won. A draw.`;
}

/** The button that leads on from a game that is over. */
export function describeNext(/** @type {Match} */ { isVoid, live }) {
  if (!isVoid) return "Rematch";
  return live?.isStranger ? "Find another opponent" : "Make a new invitation";
}

function describeWinner(/** @type {Match} */ match) {
  if (match.winner === null) return "A draw";
  return match.isYou(match.winner) ? "You win" : `${match.name(match.winner)} wins`;
}

/** For a game that goes on, though one side has most of the boxes. */
export function describeDecision(/** @type {Match} */ match) {
  return `That is over half of the boxes, so ${describeWinner(match).replace(/^You/, "you")}.`;
}

/** What a decided game did to the player's level, which was `change` before and after it. */
export function describeLevel(/** @type {Match} */ match, /** @type {number[] | null} */ change) {
  if (change) {
    const [before, after] = change;
    if (before === after) return `Your level stays at ${after}.`;
    return `Your level ${after > before ? "rises" : "falls"} from ${before} to ${after}.`;
  }
  if (match.opponent === null) return "";
  if (match.level === null) return `${match.opponent} is not on the ladder, so your level stays.`;
  return match.help ? HELPS[match.help] : "";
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
