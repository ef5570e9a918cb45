// Making the page's match from the server's state of a live game, or from its link.

import { isSameSize, SEATS } from "../board/game.js";
import { Match } from "../games/match.js";
import { describeMove } from "../play/describe.js";
import { spoken } from "../shell/parts.js";
import { live as words } from "../words.js";

/** @import { Bots, Listing, Live, LiveGame } from "../types.d.ts" */

const LINK = /^#(?:live=1\.(?<watched>\w{24})|join=1\.(?<joined>\w{24})\.(?<secret>\w{32}))(?!\w)/;

/** @type {(fragment: string, listing: Listing) => Match | null} It has yet to ask the server. */
export function matchIn(fragment, listing) {
  const found = LINK.exec(fragment.toLowerCase())?.groups;
  if (!found) return null;
  const [id, invitation] = [found.watched ?? found.joined, found.secret];
  return new Match({ id, listing, kind: "watch", live: { game: id, stage: "asking", invitation } });
}

/** @type {(told: LiveGame, usual: Listing, bots: Bots) => Promise<Listing>} For its board. */
export async function listingFor({ board }, usual, bots) {
  return isSameSize(board, usual.board) ? usual : bots.list(board).catch(() => usual);
}

/** The match, ended with no result. This is for a game that the server no longer has. */
export function ended(/** @type {Match} */ match, /** @type {string} */ reason) {
  return match.with({ live: { game: null, ...match.live, invitation: undefined, reason } });
}

/**
 * @param {Match} before Its own lines that are still on their way are kept, if `keepsUnsent`.
 * @param {LiveGame} told
 * @param {{ player?: string, listing: Listing, keepsUnsent: boolean }} here
 */
export function matchAfter(before, told, { player, listing, keepsUnsent }) {
  const seats = [told.blue, told.red];
  const wasOwn = before.kind === "live" && told.over; // its player has since been deleted
  const found = player && told.kind !== "bot" ? seats.indexOf(player) : -1;
  const seat = found < 0 && wasOwn ? before.seat : found;
  const won = SEATS.findIndex((name) => name.toLowerCase() === told.winner);
  const stage = seats.includes(null) ? "waiting" : "playing";
  const isInviting = seat >= 0 && stage === "waiting" && !told.over;
  /** @type {Live} */
  const live = {
    game: told.game,
    stage,
    isStranger: told.kind === "stranger" || (!before.isSeeking && Boolean(before.live?.isStranger)),
    invitation: isInviting ? (told.invitation ?? before.live?.invitation) : undefined,
    after: told.rematch_of ?? undefined,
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

/** The latest thing that has happened between two states of a game. */
export function newsBetween(/** @type {Match} */ before, /** @type {Match} */ next) {
  if (!next.game.follows(before.game)) return [words.tooLate];
  const hasBegun = before.isWaiting && !next.isWaiting && !next.over;
  const drawn = next.game.moves.slice(before.game.moves.length);
  const news = [...(hasBegun ? [words.hasBegun] : []), ...drawn.map((m) => describeMove(next, m))];
  return news.map((text, n) => (n + 1 < news.length ? spoken(`${text} `) : text));
}
