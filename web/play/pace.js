// How long a bot seems to think.

import { takes } from "../review/judge.js";

/** @import { Game } from "../board/game.js" */

/** In milliseconds, before it draws `line`. */
export function thinkingTime(/** @type {Game} */ game, /** @type {number} */ line) {
  const isCapture = takes(game, line);
  if (game.isDecided || (isCapture && game.moves.at(-1)?.boxes)) return 170;
  if (isCapture) return 400;
  const variety = 0.75 + Math.random() / 2;
  // A bot seems to hesitate before it gives boxes away.
  return variety * (game.after(line).onOffer ? 1100 : 650);
}
