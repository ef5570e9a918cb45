// Choosing what to say of a match, on screen and to a screen reader.

import { parseSetting } from "../../export/javascript/dial.js";
import { formatBox, formatMove, namesTwoDots } from "../../export/javascript/notation.js";
import { chainsOf } from "../board/chains.js";
import { SEATS } from "../board/game.js";
import { messageOf } from "../shell/errors.js";
import { live, names, uncounted, play as words } from "../words.js";

/** @import { Chain } from "../board/chains.js" */
/** @import { Game, Move } from "../board/game.js" */
/** @import { Match } from "../games/match.js" */

const uncapped = (/** @type {string} */ text) =>
  text.replace(/^(?:You|Your|The|A)\b/, (word) => word.toLowerCase());

/** A seat's name, for the start of a sentence. */
export function nameOf(/** @type {Match} */ match, /** @type {number} */ seat) {
  const level = match.isBot(seat) ? parseSetting(match.opponent) : null;
  return level === null ? match.name(seat) : names.between(level);
}

export function nameInSentence(/** @type {Match} */ match, /** @type {number} */ seat) {
  return uncapped(nameOf(match, seat));
}

export function nameOnCard(/** @type {Match} */ match, /** @type {number} */ seat) {
  if (!match.hasSides || match.isYou(seat) || match.isBot(seat)) return match.name(seat);
  return match.live?.isStranger ? names.strangersCard : names.friendsCard;
}

export function describeMove(/** @type {Match} */ match, /** @type {Move} */ move) {
  return words.drew(nameOf(match, move.seat), formatMove(match.game.board, move.line), move.boxes);
}

/** The runtime's refusal of a typed move, as a sentence. A dot's name keeps its small letter. */
export function describeTypo(/** @type {string} */ text, /** @type {unknown} */ refusal) {
  if (!namesTwoDots(text)) return words.typo;
  return `${messageOf(refusal).replace(/^[a-z](?![0-9])/, (first) => first.toUpperCase())}.`;
}

export function describePlayers(/** @type {Match} */ match) {
  if (match.isSeeking) return live.similarLevel;
  if (match.isAsking || (match.isVoid && !match.isBegun)) return "";
  if (match.kind === "watch") return words.watching;
  if (match.kind === "two") return words.forTwo;
  return words.against(SEATS[match.seat], nameInSentence(match, 1 - match.seat));
}

export function describeChains(/** @type {Game} */ game) {
  const sizes = (/** @type {Chain["kind"][]} */ ...kinds) =>
    chainsOf(game).flatMap(({ kind, boxes }) => (kinds.includes(kind) ? [boxes.length] : []));
  return words.chains(sizes("short", "long"), sizes("loop"), sizes("long").length);
}

export function describeTurn(/** @type {Match} */ match) {
  const { score, mover, moves } = match.game;
  if (match.isVoid) return describeNoResult(match);
  if (match.isAsking) return match.isSeeking ? live.seeking : live.connecting;
  if (match.isWaiting) {
    const other = match.hasSides ? nameInSentence(match, 1 - match.seat) : names.anyone;
    return match.live?.after ? live.waitingToAccept(other) : live.waitingToJoin(other);
  }
  if (match.live?.reason === "time") return describeTimeOut(match);
  if (match.resigned !== null) return words.resigned(nameOf(match, match.resigned), outcome(match));
  if (match.over) {
    const isYours = match.isYou(match.winner ?? -1);
    return words.result(outcome(match), Math.max(...score), Math.min(...score), isYours);
  }
  const again = moves.at(-1)?.boxes;
  if (match.isBot(mover)) return words.isMoving(nameOf(match, mover), again);
  if (match.isYou(mover)) return words.yourMove(again);
  return match.hasSides
    ? words.waitingFor(nameInSentence(match, mover))
    : words.toMove(SEATS[mover], again);
}

function describeNoResult(/** @type {Match} */ match) {
  const { reason, stage, after } = match.live ?? {};
  if (reason === "refused") return live.noGame;
  if (reason === "declined" && match.hasSides) return live.declined(match.name(1 - match.seat));
  if (reason === "aborted") return live.neverMoved(match.name(match.game.mover));
  if (stage !== "waiting") return live.calledOff;
  return live.offerEnded(match.hasSides, after, reason === "expired");
}

/** Whoever runs out of time loses only if the other could still have won. */
function describeTimeOut(/** @type {Match} */ match) {
  const { mover } = match.game;
  const late = match.name(mover);
  if (match.winner === null) return live.outOfTimeButSafe(late, nameInSentence(match, 1 - mover));
  return (match.winner === mover ? live.outOfTimeButWon : live.outOfTime)(late, outcome(match));
}

/** The label of the main button after a game. */
export function describeNext(/** @type {Match} */ match) {
  if (!match.isVoid) return words.rematch;
  return match.live?.isStranger ? live.findAnother : live.inviteAgain;
}

function outcome(/** @type {Match} */ match) {
  return match.winner === null ? words.draw : words.wins(nameOf(match, match.winner));
}

/** For a game that goes on, though one side has most of the boxes. */
export function describeDecision(/** @type {Match} */ match) {
  return words.decided(uncapped(outcome(match)));
}

/** How a decided game changed the player's level. `change` has the levels before and after. */
export function describeLevel(/** @type {Match} */ match, /** @type {number[] | null} */ change) {
  if (change) {
    const [before, after] = change;
    return before === after ? words.levelStays(after) : words.levelMoves(before, after);
  }
  if (match.opponent === null) return "";
  if (match.level === null) return words.unrated(match.opponent);
  return match.help ? uncounted[match.help] : "";
}

export function describeScore(/** @type {Match} */ match) {
  const [blue, red] = match.game.score;
  return words.score(nameOf(match, 0), blue, nameOf(match, 1), red);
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
  const { board, lines, owners, free } = game;
  const named = (/** @type {number[]} */ some) => some.map((line) => formatMove(board, line));
  const boxes = (/** @type {(box: number) => boolean} */ isMeant) =>
    [...owners.keys()].filter(isMeant).map((box) => formatBox(board, box));
  const [blue, red] = [0, 1].map((seat) => boxes((box) => owners[box] === seat));
  return [
    describeScore(match),
    describeTurn(match),
    words.lastLine(named(lines.slice(-1))),
    lines.length <= free.length ? words.drawnLines(named(lines)) : words.freeLines(named(free)),
    words.boxesOwned(blue, red),
    words.boxesReady(boxes((box) => game.freeSides(box).length === 1)),
  ].join(" ");
}
