// How long a bot seems to think.

/** @import { Game } from "../board/game.js" */

/** In milliseconds, before it draws `line`. */
export function thinkingTime(/** @type {Game} */ game, /** @type {number} */ line) {
  const after = game.after(line);
  const isCapture = after.mover === game.mover;
  if (game.isDecided || (isCapture && game.moves.at(-1)?.boxes)) return 170;
  if (isCapture) return 400;
  const variety = 0.75 + Math.random() / 2;
  return variety * (after.onOffer ? 1100 : 650); // it is harder to give boxes away
}
