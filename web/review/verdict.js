// The coach's word on lines that were just drawn.

import { messageOf } from "../shell/errors.js";
import { describeReviewed } from "./reasons.js";

/** @import { Match } from "../games/match.js" */
/** @import { Bots, Part } from "../types.d.ts" */

/**
 * On a person's first slip from the move with the index `from`, or if there is none on that move.
 * @param {Match} match
 * @param {number} from
 * @param {Bots} bots
 * @returns {Promise<{ slip: number | null, parts: Part[], failed?: boolean }>} `slip` is an index.
 */
export async function verdictOn(match, from, bots) {
  const asked = match.with({});
  const { board, lines, moves } = asked.game;
  try {
    const reviewed = (await bots.review(board, lines)).moves.slice(from);
    const slip = reviewed.find(({ slip, move }) => slip && !asked.isBot(moves[move - 1].seat));
    if (slip) return { slip: slip.move - 1, parts: describeReviewed(asked, slip) };
    const praise = reviewed[0].exact ? "Well found." : "The coach sees no slip in that.";
    return { slip: null, parts: [praise, ...describeReviewed(asked, reviewed[0])] };
  } catch (error) {
    const parts = [`The coach could not look at that: ${messageOf(error)}.`];
    return { slip: null, parts, failed: true };
  }
}
