// Choosing what to say of a live game that the player waits for, or should go to.

import { live as words } from "../words.js";

/** @import { Match } from "../games/match.js" */

/**
 * Why the player should go to a game: in a sentence, and short for the tab's title.
 * @type {(match: Match, isRematchOffered?: boolean) => { match: Match, text: string, title: string } | null}
 */
export function callTo(match, isRematchOffered = false) {
  if (isRematchOffered) {
    return { match, text: words.wantsRematch(match.name(1 - match.seat)), title: "Rematch?" };
  }
  if (match.kind !== "live" || match.over || match.isWaiting) return null;
  const hasDrawn = match.game.moves.some(({ seat }) => seat === match.seat);
  if (match.personToMove) {
    return { match, text: hasDrawn ? words.callToMove : words.callToOpen, title: "Your move" };
  }
  return hasDrawn
    ? null
    : { match, text: words.callToBegin, title: words.callToBegin.slice(0, -1) };
}

/** @type {(match: Match, secondsLeft: number | null) => string} */
export function describeWait({ live, isAsking, isSeeking }, secondsLeft) {
  if (isAsking) return isSeeking ? words.lookAround : "";
  const made = live?.after ? words.offered : words.invitedElsewhere;
  const lasts = secondsLeft === null ? "" : words.lasts(secondsLeft);
  return `${live?.invitation ? words.sendInvitation : made} ${lasts}`.trim();
}
