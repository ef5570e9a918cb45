// What a move cost and why, in things that can be seen on the board.

import { formatMove } from "../../export/javascript/notation.js";
import { chainsOf } from "../board/chains.js";
import { SEATS } from "../board/game.js";
import { nameInSentence } from "../play/words.js";
import { boxes } from "../shell/parts.js";

/** @import { ReviewedMove, Slip } from "../../export/javascript/types.d.ts" */
/** @import { Game } from "../board/game.js" */
/** @import { Match } from "../games/match.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Part } from "../types.d.ts" */

/** @type {Record<Slip, string>} */
const TERMS = {
  "passed over a box": "Box",
  "drew a third side": "Third side",
  "opened a longer chain than needed": "Chain",
  "took all where a double-deal wins": "Double-deal",
  "took all where a double-deal gains more": "Double-deal",
  "lost the fight for control": "Control",
  "left itself a worse ending": "Chain",
};
const AND = new Intl.ListFormat("en-GB");

/** The cause, as it is said to a person. */
export function nameSlip(/** @type {Slip} */ slip) {
  return slip
    .replace("left itself", "was left with")
    .replace("drew a third side", "gave a third side");
}

/** @type {(match: Match, move: ReviewedMove) => Part[]} */
export function describeReviewed(match, move) {
  const before = match.game.branch(move.move - 1);
  const [who, named] = [match.name(before.mover), formatMove(before.board, move.line)];
  const cost = describeCost(match, before, move);
  if (!move.slip) return [`${who} drew ${named}.`, cost];
  const text = `${nameSlip(move.slip).replace("was ", who === "You" ? "were " : "was ")}.`;
  /** @type {Part} */
  const cause = { kind: "term", term: TERMS[move.slip], text };
  return [`${who} drew ${named}, and`, cause, cost, describeBetter(before, move)];
}

/**
 * Who is left to open a long chain after the line that was drawn, and after the better one. It is
 * empty unless the solver can play both out, and they differ in that way.
 * @type {(match: Match, move: ReviewedMove, prover: Prover) => Promise<string>}
 */
export async function describeEndings(match, move, prover) {
  const before = match.game.branch(move.move - 1);
  if (!move.exact || !move.slip || ["Box", "Third side"].includes(TERMS[move.slip])) return "";
  const playOut = async (/** @type {number} */ line) => {
    const after = before.after(line);
    const rest = await prover.bestPlay(after.size, after.position).catch(() => null);
    return rest && firstOpening(before, [line, ...rest.lines]);
  };
  const [played, better] = await Promise.all([move.line, move.best].map(playOut));
  if (!played || !better || JSON.stringify(played) === JSON.stringify(better)) return "";
  const [line, best] = [move.line, move.best].map((each) => formatMove(before.board, each));
  const which = firstOpening(before.branch(0), before.lines) ? "next" : "first";
  const opener = (/** @type {number} */ seat) => nameInSentence(match, seat);
  const rival = played.seat === better.seat ? "too" : "instead";
  return (
    `After ${line}, best play leaves ${opener(played.seat)} to open the ${which} long chain, ` +
    `with ${played.chains} on the board. After ${best} that falls to ${opener(better.seat)} ` +
    `${rival}, with ${better.chains}.`
  );
}

/** A final margin, as a result. */
export function describeMargin(/** @type {Game} */ game, /** @type {number} */ margin) {
  const [own, other] = [margin, -margin].map((lead) => (game.owners.length + lead) / 2);
  return `${["a loss", "a draw", "a win"][Math.sign(margin) + 1]}, ${own} to ${other}`;
}

/** Never 0% or 100%, unless it is certain. */
export function percent(/** @type {number} */ chance) {
  if (chance === 0 || chance === 1) return `${100 * chance}%`;
  return `${Math.min(99, Math.max(1, Math.round(100 * chance)))}%`;
}

/** @type {(match: Match, before: Game, move: ReviewedMove) => string} */
function describeCost(match, before, { margin, cost, before: was, after }) {
  const whom = nameInSentence(match, before.mover);
  if (margin === null || cost === null) {
    return `Estimated: the chance for ${whom} goes from ${percent(was)} to ${percent(after)}.`;
  }
  const now = describeMargin(before, margin);
  if (!cost) return `Proved: no line is better, and best play gives ${whom} ${now}.`;
  const then = describeMargin(before, margin + cost);
  return `Proved: it costs ${boxes(cost / 2)}. With best play, ${then}, becomes ${now}.`;
}

/** @type {(before: Game, move: ReviewedMove) => string} */
function describeBetter(before, { line, best, exact }) {
  const [played, advised] = [line, best].map((each) => before.after(each));
  const better = `${exact ? "Better" : "Probably better"} was ${formatMove(before.board, best)}`;
  const [gives, needed] = [played, advised].map((game) => game.onOffer);
  if (advised.mover === before.mover) return `${better}, which takes a box.`;
  if (before.onOffer && needed) {
    return `${better}: it leaves ${boxes(needed)}, and whoever takes them must move again.`;
  }
  if (gives > needed && played.mover !== before.mover) {
    return `That offers ${boxes(gives)}. ${better}, which offers ${needed || "none"}.`;
  }
  const sacrifice = needed && (needed > gives || hasSafeLine(before));
  const advice = sacrifice ? `${better}, a sacrifice of ${boxes(needed)}.` : `${better}.`;
  return exact ? advice : `${advice} ${describeCount(before)}`;
}

/** The long chain rule, for when nothing can be proved. */
function describeCount(/** @type {Game} */ game) {
  const long = chainsOf(game).filter(({ kind }) => kind === "long").length;
  const wanted = ((game.board.rows + 1) * (game.board.cols + 1) + game.mover) % 2 ? "odd" : "even";
  return `Long chains so far: ${long}. ${SEATS[game.mover]} wants an ${wanted} number.`;
}

/** Who first opens a long chain or a loop in these lines, and all that there are then. */
function firstOpening(/** @type {Game} */ start, /** @type {number[]} */ lines) {
  const game = start.branch();
  for (const line of lines) {
    const chains = game.onOffer ? [] : chainsOf(game).filter(({ kind }) => kind !== "short");
    const beside = game.boxesBeside(line);
    const { seat } = game.play(line);
    if (!chains.some((chain) => chain.boxes.some((box) => beside.includes(box)))) continue;
    const named = chains.map(
      ({ kind, boxes }) => `a ${kind === "loop" ? kind : "chain"} of ${boxes.length}`,
    );
    return { seat, chains: AND.format(named) };
  }
  return null;
}

function hasSafeLine(/** @type {Game} */ game) {
  const isSafe = (/** @type {number} */ line) =>
    game.isFree(line) && game.boxesBeside(line).every((box) => game.freeSides(box).length > 2);
  return [...game.drawnBy.keys()].some(isSafe);
}
