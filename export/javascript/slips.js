// Why a line was worse than the best, and the play that follows the best. The twin of core/slips.py.

/** @import { Slip } from "./types.d.ts" */
/** @import { Board, Position } from "./board.js" */

/** @type {Slip[]} */
export const GIFTS = [
  "passed over a box",
  "drew a third side",
  "opened a longer chain than needed",
];
/** @type {Slip[]} */
export const SUBTLE = ["lost the fight for control", "left itself a worse ending"];
const [PASSED_BOX, THIRD_SIDE, LONGER_CHAIN] = GIFTS;
const [CONTROL, WORSE_ENDING] = SUBTLE;
const LONG = 3;

/**
 * @param {Board} board
 * @param {Position} position
 * @param {{ line: number, best: number, changesResult: boolean, bestWins: boolean }} move
 * @returns {Slip}
 */
export function causeOf(board, position, { line, best, changesResult, bestWins }) {
  const [played, advised] = [line, best].map((each) => board.after(position, each));
  if (played.boxes) {
    return `took all where a double-deal ${changesResult && bestWins ? "wins" : "gains more"}`;
  }
  const [gives, needed] = [played, advised].map(({ lines }) => board.onOffer(lines));
  if (advised.boxes || (gives > needed && board.onOffer(position.lines))) return PASSED_BOX;
  if (gives > needed) return needed ? LONGER_CHAIN : THIRD_SIDE;
  return changesResult ? CONTROL : WORSE_ENDING;
}

/**
 * @param {Board} board
 * @param {Position} start
 * @param {number} first
 * @param {(position: Position) => Promise<number | undefined>} reply
 * @param {boolean} toLongChain
 */
export async function follow(board, start, first, reply, toLongChain) {
  const lines = [];
  let [position, turns, isShown] = [start, 0, !toLongChain];
  for (
    let /** @type {number | undefined} */ line = first;
    line !== undefined;
    line = await reply(position)
  ) {
    lines.push(line);
    const next = board.after(position, line);
    position = next;
    if (!next.boxes) turns += 1;
    if (!next.lines.includes(0) || (!next.boxes && turns >= 2 && isShown)) break;
    isShown ||= !next.boxes && board.onOffer(next.lines) >= LONG;
  }
  return lines;
}
