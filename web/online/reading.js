// From the server's word on a game between people, or from its link, to the page's own match.

import { SEATS } from "../board/game.js";
import { Match } from "../games/match.js";
import { describeMove } from "../play/words.js";

/** @import { Listing, Live, LiveGame } from "../types.d.ts" */

const LINK = /^#(?:live=1\.(?<watched>\w{24})|join=1\.(?<joined>\w{24})\.(?<secret>\w{32}))(?!\w)/;

export function invitationFragment(/** @type {Live} */ { game, invitation }) {
  return `#join=1.${game}.${invitation}`;
}

/** @type {(fragment: string, listing: Listing) => Match | null} It has yet to ask the server. */
export function matchIn(fragment, listing) {
  const found = LINK.exec(fragment.toLowerCase())?.groups;
  if (!found) return null;
  const [id, invitation] = [found.watched ?? found.joined, found.secret];
  return new Match({ id, listing, kind: "watch", live: { game: id, stage: "asking", invitation } });
}

/**
 * @param {Match} before Its own lines that are still on their way are kept, if `keepsUnsent`.
 * @param {LiveGame} told
 * @param {{ player?: string, listing: Listing, keepsUnsent: boolean }} here
 */
export function matchAfter(before, told, { player, listing, keepsUnsent }) {
  const seats = [told.blue, told.red];
  const wasOwn = before.kind === "live" && told.over; // and its player has been deleted
  const found = player && told.kind !== "bot" ? seats.indexOf(player) : -1;
  const seat = found < 0 && wasOwn ? before.seat : found;
  const won = SEATS.findIndex((name) => name.toLowerCase() === told.winner);
  const stage = !told.over && seats.includes(null) ? "waiting" : "playing";
  /** @type {Live} */
  const live = {
    game: told.game,
    stage,
    isStranger: before.live?.isStranger ?? told.kind === "stranger",
    invitation:
      seat >= 0 && stage === "waiting" ? (told.invitation ?? before.live?.invitation) : undefined,
    reason: told.reason,
    winner: won < 0 ? null : won,
    level: told.rated && seat >= 0 ? told.levels[1 - seat] : null,
  };
  const next = new Match({
    id: told.game,
    listing,
    live,
    kind: seat < 0 ? "watch" : "live",
    seat: Math.max(seat, 0),
    seed: before.seed,
    time: before.time,
    board: told.board,
    lines: told.moves,
    resigned: told.reason === "resigned" ? 1 - won : null,
  });
  const unsent = before.game.moves.slice(told.moves.length);
  const isAhead = before.game.follows(next.game) && unsent.every((move) => move.seat === seat);
  if (!keepsUnsent || told.over || seat < 0 || before.id !== next.id || !isAhead) return next;
  return next.with({ lines: before.game.lines, resigned: before.resigned });
}

/** What has happened between the two. */
export function newsBetween(/** @type {Match} */ before, /** @type {Match} */ next) {
  if (!next.game.follows(before.game)) return ["Your last line did not reach the server in time."];
  const hasBegun = before.isWaiting && !next.isWaiting && !next.over;
  const drawn = next.game.moves.slice(before.game.moves.length);
  return [...(hasBegun ? ["The game has begun."] : []), ...drawn.map((m) => describeMove(next, m))];
}
