// Stopping a player at a mistake: Juno does so if asked to, and so does a second try.

import { idFor } from "../board/link.js";
import { nameInSentence } from "../play/describe.js";
import { review as words } from "../words.js";
import { giftIn } from "./judge.js";
import { explain } from "./reasons.js";

/** @import { Game } from "../board/game.js" */
/** @import { Match } from "../games/match.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Judge } from "./judge.js" */

/**
 * @typedef {object} Stop
 * @property {Game} before
 * @property {number} line
 * @property {number} better
 * @property {string} text
 * @property {string} key Once this is among the match's `judged`, it stops nobody again.
 * @property {boolean} isRetry
 */

/** The indexes of the moves that are yet to be looked at. */
export function unjudged(/** @type {Match} */ match) {
  const { retry, guarded, game, judged, resigned } = match;
  if (resigned !== null) return [];
  const turn = game.moves.findLastIndex((move) => move.seat !== match.seat) + 1;
  const isWatched = guarded && match.botToMove && !match.isDecided;
  return [...game.moves.keys()].filter(
    (n) => (n === retry?.move || (isWatched && n >= turn)) && !judged.includes(keyOf(game, n)),
  );
}

export function keyOf(/** @type {Game} */ game, /** @type {number} */ index) {
  return idFor(game.lines.slice(0, index + 1));
}

/** @type {(match: Match, index: number, players: { judge: Judge, prover: Prover }) => Promise<Stop | null>} */
export async function stopAt(match, index, players) {
  const [before, line] = [match.game.branch(index), match.game.lines[index]];
  const retry = match.retry?.move === index ? match.retry : null;
  const found = { before, line, key: keyOf(match.game, index), isRetry: retry !== null };
  if (retry && retry.better !== null && line === retry.wrong) {
    return { ...found, better: retry.better, text: words.sameAgain };
  }
  const mistake = await players.judge.mistakeIn(before, line, { advice: retry?.better });
  if (!mistake) return null;
  const { better, isProved } = mistake;
  // A box may be passed over turn after turn, and that is one mistake.
  const key = !retry && giftIn(before, line, better) === "passed" ? `box ${better}` : found.key;
  if (match.judged.includes(key)) return null;
  const names = [0, 1].map((seat) => nameInSentence(match, seat));
  const { fault } = await explain(mistake, names, players);
  const cry = retry ? words.notThat(isProved) : words.junoStops(isProved);
  return { ...found, key, better, text: `${cry} ${fault}` };
}
