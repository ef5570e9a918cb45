// What the page says of a live game, apart from its moves and its result.

import { counted } from "../shell/parts.js";

/** @import { Match } from "../games/match.js" */

/**
 * Why the player should go to a game: in a sentence, and short for the tab's title.
 * @typedef {{ match: Match, text: string, title: string }} Call
 */

/** @returns {Call | null} */
export function callTo(/** @type {Match} */ match, isRematchOffered = false) {
  const call = (/** @type {string} */ text, /** @type {string} */ title) => ({
    match,
    text,
    title,
  });
  if (isRematchOffered) return call(describeOffer(match), "Rematch?");
  if (match.kind !== "live" || match.over || match.isWaiting) return null;
  if (match.game.moves.some(({ seat }) => seat === match.seat)) {
    return match.personToMove ? call("It is your move in a live game.", "Your move") : null;
  }
  return match.personToMove
    ? call("Your game has begun. It is your move.", "Your move")
    : call("Your game has begun.", "Your game has begun");
}

export function describeOffer(/** @type {Match} */ match) {
  return `${match.name(1 - match.seat)} wants a rematch.`;
}

export function describeClock(/** @type {number | null} */ seconds) {
  return `Once you have both drawn a line, each move has ${seconds} seconds.`;
}

export function describeCutOff(/** @type {Match} */ match, /** @type {boolean} */ hasUnsent) {
  const unsent = hasUnsent && match.resigned === null ? " Your line is not sent yet." : "";
  return `The connection is lost.${unsent} Trying again…`;
}

/** @type {(match: Match, secondsLeft: number | null) => string} */
export function describeWait({ live, isAsking, isSeeking }, secondsLeft) {
  if (isAsking) return isSeeking ? "Look around meanwhile: the page will call you." : "";
  const lasts = secondsLeft === null ? "" : ` It lasts for ${span(secondsLeft)}.`;
  if (live?.invitation) return `Send this link to a friend.${lasts}`;
  return `${live?.after ? "You have offered a rematch" : "You made this invitation on another device"}.${lasts}`;
}

function span(/** @type {number} */ seconds) {
  const [minutes, hours] = [Math.round(seconds / 60), Math.round(seconds / 3600)];
  if (seconds < 60) return "less than a minute";
  if (minutes < 120) return counted(minutes, "minute", "minutes");
  return hours < 48 ? `${hours} hours` : `${Math.round(hours / 24)} days`;
}
