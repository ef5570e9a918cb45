// The bots of a listing as opponents: their places on the dial, and who stands in for whom.

import { parseSetting } from "../../export/javascript/dial.js";
import { ways } from "../words.js";

/** @import { ListedBot as Bot, Listing } from "../types.d.ts" */

const [FULL_STRENGTH, FULL_SEARCH] = [" at full strength", 400];
const HARD_ELO = 1500; // on every ladder
// The share of positions that need a double-deal in which a bot must find it.
const DOUBLE_DEALS = 0.5;

/**
 * A bot is described by the first of these skills in which it is below the limit. They do not suit
 * a strong bot, which declines boxes and draws third sides on purpose.
 * @type {[skill: string, limit: number, words: string][]}
 */
const WAYS = [
  ["gift", 0.5, ways.missesBoxes],
  ["free_box", 0.8, ways.missesBoxes],
  ["free_box", 0.98, ways.missesSome],
  ["third_side", 0.8, ways.givesBoxes],
  ["shortest_chain", 0.8, ways.opensAnything],
  ["double_deal", DOUBLE_DEALS, ways.takesAll],
];
/**
 * The descriptions of a bot that double-deals, each from its rating up.
 * @type {[number, string][]}
 */
const STRONG_WAYS = [
  [2400, ways.seesFar],
  [2050, ways.plansAhead],
  [-Infinity, ways.doubleDeals],
];
/** @type {Record<string, string>} */
const SCRIPTED_WAYS = { Easy: ways.Easy, Medium: ways.Medium, Hard: ways.Hard };

/** Whom a newcomer meets. */
export function usualOpponent(/** @type {Listing} */ { bots }) {
  return bots[0].name;
}

export function topBot(/** @type {Listing} */ { bots }) {
  return bots[bots.length - 1].name;
}

/** The top bot when it searches, if it can. */
export function fullStrength(/** @type {Listing} */ listing) {
  return listing.coach ? topBot(listing) + FULL_STRENGTH : null;
}

/** The `bot` and `search` of a request for this opponent's move. */
export function requestFor(/** @type {string} */ opponent) {
  if (!opponent.endsWith(FULL_STRENGTH)) return { bot: opponent };
  return { bot: opponent.slice(0, -FULL_STRENGTH.length), search: FULL_SEARCH };
}

/** A line on how it plays, or nothing if that was not measured. */
export function describeWay(/** @type {Listing} */ { bots }, /** @type {string} */ opponent) {
  if (requestFor(opponent).search) return ways.searches;
  const bot = bots.find(({ name }) => name === opponent);
  if (!bot) return Object.hasOwn(SCRIPTED_WAYS, opponent) ? SCRIPTED_WAYS[opponent] : "";
  const weakness = WAYS.find(([skill, limit]) => (bot.skills?.[skill] ?? limit) < limit)?.[2];
  const doubleDeals = (bot.skills?.double_deal ?? 0) >= DOUBLE_DEALS;
  if (!doubleDeals || (weakness && bot.elo <= HARD_ELO)) return weakness ?? "";
  return STRONG_WAYS.find(([from]) => bot.elo >= from)?.[1] ?? "";
}

/** Whether it is one of the bundle's bots or a scripted one, and not a setting between two. */
export function isListed(/** @type {Listing} */ listing, /** @type {string} */ name) {
  const { bots, scripted } = listing;
  return [...bots.map((bot) => bot.name), ...scripted, fullStrength(listing)].includes(name);
}

/** The opponent's place on the dial, or null for a scripted bot or a person. */
export function levelIn(/** @type {Listing} */ { bots }, /** @type {string | null} */ opponent) {
  return bots.findIndex((bot) => bot.name === opponent) + 1 || parseSetting(opponent);
}

/**
 * An opponent's nearest match in another listing: the bot of that name, or the nearest in rating.
 * @type {(opponent: string, from: Listing, to: Listing) => string}
 */
export function nearestOpponent(opponent, from, to) {
  if (isListed(to, opponent)) return opponent;
  if (requestFor(opponent).search) return fullStrength(to) ?? topBot(to);
  const setting = parseSetting(opponent);
  if (setting !== null && setting <= to.bots.length) return opponent;
  const level = levelIn(from, opponent);
  const was = level === null ? undefined : from.bots[Math.round(level) - 1];
  const gap = (/** @type {Bot} */ bot) => Math.abs(bot.elo - (was?.elo ?? HARD_ELO));
  return to.bots.reduce((near, bot) => (gap(bot) < gap(near) ? bot : near)).name;
}
