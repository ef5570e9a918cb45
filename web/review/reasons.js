// Why a mistake is one. Each sentence is chosen from facts that can be seen on a board.

import { formatMove } from "../../export/javascript/notation.js";
import { chainsOf } from "../board/chains.js";
import { SEATS } from "../board/game.js";
import { faults, tips, review as words } from "../words.js";
import { giftIn, takes } from "./judge.js";
import { atOpening, playOut } from "./playout.js";

/** @import { Game } from "../board/game.js" */
/** @import { Mistake } from "./judge.js" */
/** @import { Players } from "./playout.js" */

/**
 * @typedef {object} Reason
 * @property {string} fault
 * @property {string} tip
 * @property {Game[]} [endings] Where the line and the better one lead: a long chain must be opened.
 */

export const RESULTS = ["loss", "draw", "win"];

/**
 * @param {Mistake} mistake
 * @param {string[]} names By seat, as in "for you".
 * @param {Players} players
 * @returns {Promise<Reason>}
 */
export async function explain(mistake, names, players) {
  const { before, line, better, was, now } = mistake;
  const [gives, needed] = [line, better].map((each) => before.after(each).onOffer);
  const facts = {
    mover: names[before.mover],
    other: names[1 - before.mover],
    offered: before.onOffer,
    gives,
    needed,
    cost: (Number(was.margin) - Number(now.margin)) / 2,
    which: atOpening(before) ? "next" : "first",
    probably: mistake.isProved ? "" : "probably ",
  };
  const capture = takes(before, better) ? "wrongOrder" : "tookAll";
  const plain = takes(before, line) ? capture : giftIn(before, line, better);
  if (plain) return { fault: faults[plain](facts), tip: tips[plain] };

  const isSolved = was.margin !== null && now.margin !== null;
  const from = before.moves.length;
  const isFar = (/** @type {Game} */ game) => game.onOffer > 2 && atOpening(game, from) !== null;
  const playouts = await Promise.all(
    [line, better].map((each) => playOut(before.after(each), isSolved, players, isFar)),
  );
  const isProved = playouts.every((each) => each.isProved);
  const [played, advised] = playouts.map(({ game }) => atOpening(game, from));
  if (played?.mover === before.mover && advised && advised.mover !== before.mover) {
    const fault = faults.control({ ...facts, probably: isProved ? "" : "probably " });
    return { fault, tip: controlTip(mistake, played, advised), endings: [played, advised] };
  }
  if (!isSolved) return { fault: faults.laterCost(facts), tip: countingTip(before) };
  if (!isProved || !played || played.mover !== advised?.mover) {
    return { fault: faults.fewerBoxes(facts), tip: tips.sizes };
  }
  const fault = faults.sameOpener({ ...facts, opener: names[played.mover] });
  const tip = played.mover === before.mover ? tips.keepShort : tips.makeLong;
  return { fault, tip, endings: [played, advised] };
}

/** @type {(mistake: Mistake, played: Game, advised: Game) => string} */
function controlTip({ before, line, better }, played, advised) {
  const [gives, needed] = [line, better].map((each) => before.after(each).onOffer);
  if (needed > gives) return tips.sacrifice;
  const pair = before.boxesBeside(better);
  const isPair = needed === 2 && before.boxesBeside(line).some((box) => pair.includes(box));
  if (isPair && pair.length === 2 && pair.every((box) => before.freeSides(box).length === 2)) {
    return tips.pair;
  }
  const suits = (/** @type {Game} */ game) =>
    chainsOf(game).filter(({ kind }) => kind === "long").length % 2 === wantedParity(before);
  return suits(advised) && !suits(played) ? countingTip(before) : tips.turns;
}

/** The long chain rule, for the mover. */
export function countingTip(/** @type {Game} */ game, seat = game.mover) {
  return tips.count(SEATS[seat], wantedParity(game, seat) ? "odd" : "even");
}

function wantedParity(/** @type {Game} */ { board, mover }, seat = mover) {
  return ((board.rows + 1) * (board.cols + 1) + seat) % 2;
}

/** The figures behind a mistake. `who` is the mover, as in "for you". */
export function describeNumbers(/** @type {Mistake} */ mistake, /** @type {string} */ who) {
  const { before, line, better, was, now, isProved } = mistake;
  const named = [line, better].map((each) => formatMove(before.board, each));
  let cost = words.guess(who, percent(was.win), percent(now.win));
  if (was.margin !== null && now.margin !== null) {
    cost = words.provedScores(who, boxesAt(before, now.margin), boxesAt(before, was.margin));
  } else if (isProved) {
    cost = words.provedResult(RESULTS[2 * now.win], RESULTS[2 * was.win]);
  }
  return `${words.lines(before.moves.length + 1, named[0], named[1])} ${cost}`;
}

/** How many boxes a player ends with, at a final margin. */
export function boxesAt(/** @type {Game} */ game, /** @type {number} */ margin) {
  return (game.owners.length + margin) / 2;
}

/** Never 0% or 100%, unless it is certain. */
export function percent(/** @type {number} */ chance) {
  if (chance === 0 || chance === 1) return `${100 * chance}%`;
  return `${Math.min(99, Math.max(1, Math.round(100 * chance)))}%`;
}
