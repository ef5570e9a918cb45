// Everything that the browser keeps, as one document that another browser can take in.

import { FORMAT } from "../shell/saved.js";
import { causes } from "../words.js";
import { Match } from "./match.js";

/** @import { Saved } from "../shell/saved.js" */
/** @import { GameList } from "./list.js" */

/** The stored lists that an import merges, by the first word of their name. */
const LISTS = new Map([
  ["results", { key: "games", isItem: (/** @type {any} */ item) => isResult(item) }],
  ["learning", { key: "solved", isItem: (/** @type {any} */ item) => typeof item === "string" }],
]);

/** The token is left out, since whoever has it can play as its owner. */
export function backupOf(/** @type {Saved} */ saved) {
  const values = saved.names
    .filter((name) => name !== "player")
    .map((name) => [name, saved.recall(name)]);
  return { format: FORMAT, saved: Object.fromEntries(values) };
}

/**
 * Adds to what is here, and loses none of it. Returns how many games are new or further on.
 * @type {(text: string, saved: Saved, games: GameList) => number}
 */
export function restore(text, saved, games) {
  let added = 0;
  for (const [name, value] of Object.entries(valuesIn(text))) {
    const [match, list] = [Match.revive(value), LISTS.get(name.split(" ")[0])];
    if (match?.isBegun) {
      const isOpen = match.kind === "live" && !match.over; // the server decides who may play it
      if (games.merge(isOpen ? match.with({ kind: "watch" }) : match) !== "known") added += 1;
    } else if (list && Array.isArray(value?.[list.key])) {
      const own = saved.recall(name)[list.key] ?? [];
      saved.keep(name, { [list.key]: joined(value[list.key].filter(list.isItem), own) });
    }
  }
  return added;
}

/** @returns {Record<string, any>} */
function valuesIn(/** @type {string} */ text) {
  const fault = new Error(causes.notABackup);
  let backup;
  try {
    backup = JSON.parse(text);
  } catch {
    throw fault;
  }
  if (backup?.format > FORMAT) throw new Error(causes.laterBackup);
  if (!(backup?.saved instanceof Object)) throw fault;
  return backup.saved;
}

/**
 * Merges two lists. Items that only the file has go first, since the browser's are probably later.
 */
function joined(/** @type {unknown[]} */ brought, /** @type {unknown[]} */ own) {
  const keyOf = (/** @type {any} */ item) => item.game ?? JSON.stringify(item); // a game counts once
  const unmatched = own.map(keyOf);
  const added = brought.filter((item) => {
    const at = unmatched.indexOf(keyOf(item));
    if (at >= 0) unmatched.splice(at, 1);
    return at < 0;
  });
  return [...added, ...own];
}

function isResult(/** @type {any} */ result) {
  return Number.isFinite(result?.level) && result.level >= 1 && [0, 0.5, 1].includes(result.score);
}
