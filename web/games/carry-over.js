// Moving into the list what release 0.2.0 stored: one game and the one before it, for each tab.

import { idFor } from "../board/link.js";
import { Match } from "./match.js";

/** @import { Saved } from "../shell/saved.js" */
/** @import { GameList } from "./list.js" */

const SLOT = "match";

/**
 * Returns the games that were moved.
 * @param {Saved[]} stores The browser's, and then this tab's.
 * @param {GameList} games
 */
export function carryOver(stores, games) {
  let time = Date.now();
  return stores.flatMap((store) => {
    const latest = store.recall(SLOT);
    const matches = [latest.earlier, latest].flatMap((terms) => revived(terms, time++) ?? []);
    if (matches.map((match) => games.merge(match) !== "refused").every(Boolean)) store.remove(SLOT);
    return matches;
  });
}

function revived(/** @type {any} */ terms, /** @type {number} */ time) {
  if (!terms?.listing) return null;
  const { seed, opponent, seat, counts = true } = terms;
  const id = idFor([seed, opponent, seat]);
  const kind = opponent ? "bot" : "two";
  return Match.revive({ ...terms, id, kind, time, help: counts ? null : "earlier" });
}
