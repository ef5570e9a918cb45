// The bots of a listing as opponents: their places on the dial, and who stands in for whom.

import { parseSetting } from "../../export/javascript/dial.js";

/** @import { Bot } from "../../export/javascript/types.d.ts" */
/** @import { Listing } from "../types.d.ts" */

const FOR_LEARNERS = "juno";
const HARD_ELO = 1500; // on every ladder
/**
 * Each holds from this rating up.
 * @type {[number, string][]}
 */
const STRENGTHS = [
  [2400, "a master"],
  [2050, "an expert"],
  [1700, "strong"],
  [1350, "careful"],
  [1000, "steady"],
  [700, "casual"],
  [350, "a beginner"],
];

const isForLearners = (/** @type {Bot} */ bot) => bot.name.toLowerCase() === FOR_LEARNERS;

export function usualOpponent(/** @type {Listing} */ { bots }) {
  return (bots.find(isForLearners) ?? bots[Math.floor(bots.length / 2)]).name;
}

export function topBot(/** @type {Listing} */ { bots }) {
  return bots[bots.length - 1].name;
}

export function describeStrength(/** @type {Bot} */ bot) {
  const strength = STRENGTHS.find(([from]) => bot.elo >= from)?.[1] ?? "brand new";
  return isForLearners(bot) ? `${strength}, good to learn with` : strength;
}

/** Whether it is one of the bundle's bots or a scripted one, and not a setting between two. */
export function isListed(/** @type {Listing} */ { bots, scripted }, /** @type {string} */ name) {
  return bots.some((bot) => bot.name === name) || scripted.includes(name);
}

/** The opponent's place on the dial, or null for a scripted bot or a person. */
export function levelIn(/** @type {Listing} */ { bots }, /** @type {string | null} */ opponent) {
  return bots.findIndex((bot) => bot.name === opponent) + 1 || parseSetting(opponent);
}

/**
 * Who stands for an opponent in another listing: its namesake, or the nearest in rating.
 * @type {(opponent: string | null, from: Listing, to: Listing) => string | null}
 */
export function nearestOpponent(opponent, from, to) {
  if (opponent === null || isListed(to, opponent)) return opponent;
  const setting = parseSetting(opponent);
  if (setting !== null && setting <= to.bots.length) return opponent;
  const level = levelIn(from, opponent);
  const was = level === null ? undefined : from.bots[Math.round(level) - 1];
  const gap = (/** @type {Bot} */ bot) => Math.abs(bot.elo - (was?.elo ?? HARD_ELO));
  return to.bots.reduce((near, bot) => (gap(bot) < gap(near) ? bot : near)).name;
}
