// What a game's link means, beside what this browser already knows of that game.

import { Match } from "../games/match.js";

/** @import { GameLink } from "../board/link.js" */
/** @import { Listing } from "../types.d.ts" */

/**
 * @typedef {object} Arrival
 * @property {Match} match The game to show.
 * @property {"same" | "new" | "old" | "altered"} kind
 * @property {Match} [claimed] What an altered link says. It may be honest, from another browser.
 * @property {number[]} [unseen] If that only goes further: the player's own lines among the new.
 */

/**
 * @param {GameLink} link
 * @param {Match | null} known
 * @param {Listing} listing
 * @param {boolean} isOwn Whether this page wrote it, for the other side.
 * @returns {Arrival}
 */
export function receive({ id, game, seat, resigned }, known, listing, isOwn) {
  const told = { ...game.toJSON(), resigned };
  if (!known) {
    const own = isOwn ? 1 - Number(seat) : Number(seat);
    const kind = seat === null ? "watch" : "link";
    return { kind: "new", match: new Match({ id, listing, kind, seat: own, ...told }) };
  }
  const [isPast, goesOn] = [known.game.follows(game), game.follows(known.game)];
  if (isOwn || (isPast && goesOn && resigned === known.resigned)) {
    return { kind: "same", match: known };
  }
  const isOld = isPast && (resigned === null || known.over);
  if (isOld || known.kind === "bot") return { kind: "old", match: known };
  if (known.kind === "watch") return { kind: "new", match: known.with(told) };
  if (seat === null) return { kind: "old", match: known };

  // A game for two becomes one by link when its address is sent, and an answer comes.
  const mine = known.with({ kind: "link", seat: known.kind === "two" ? seat : known.seat });
  const added = game.moves.slice(known.game.moves.length);
  const isFriends = !known.over && ![resigned, ...added.map((m) => m.seat)].includes(mine.seat);
  if (isFriends && isPast) return { kind: "new", match: mine.with({ resigned }) };
  if (isFriends && goesOn) return { kind: "new", match: mine.with(told) };
  const unseen = goesOn && !known.over ? added.filter((move) => move.seat === mine.seat) : [];
  return {
    kind: "altered",
    match: known,
    claimed: mine.with(told),
    unseen: unseen.map((move) => move.line),
  };
}
