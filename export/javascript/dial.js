// The dial: levels between two bots, and their names.

import { MoveError, quote } from "./errors.js";

/** @import { Model } from "./models.js" */
/** @typedef {readonly { readonly name: string }[]} Ladder */

const SETTING = /^level *([0-9]{1,9}(?:[.,][0-9]{1,30})?)$/;

/** The number in a setting such as `level4.5` or `Level 4.5`, or null for any other name. */
export function parseSetting(/** @type {unknown} */ name) {
  const match = SETTING.exec(normal(name));
  return match && Number(match[1].replace(",", "."));
}

/**
 * What the level is called: its bot's name, or such as `Level 4.5`.
 * @type {(level: number, bots: Ladder) => string}
 */
export function nameOf(level, bots) {
  return bots[level - 1]?.name ?? `Level ${level}`;
}

/**
 * A bot's place on the dial, from its name or from a setting.
 * @type {(bot: unknown, bots: Ladder) => number}
 */
export function levelOf(bot, bots) {
  const named = bots.findIndex((each) => each.name.toLowerCase() === normal(bot)) + 1;
  const level = named || parseSetting(bot);
  if (level !== null && level >= 1 && level <= bots.length) return level;
  const names = bots.map((each) => each.name).join(", ");
  throw new MoveError(
    `unknown bot ${quote(bot)}: expected ${names}, or from level1 to level${bots.length}`,
  );
}

/**
 * Interpolates the upper level's weight. `step` lists it at evenly spaced fractions, without the 0
 * and the 1 at the ends.
 */
export function weightAt(/** @type {number[]} */ step, /** @type {number} */ fraction) {
  const [weights, place] = [[0, ...step, 1], fraction * (step.length + 1)];
  const [low, high] = [weights[Math.floor(place)], weights[Math.ceil(place)]];
  return low + (high - low) * (place % 1);
}

/** @type {(lower: Model, upper: Model, weight: number) => Model} */
export function mix(lower, upper, weight) {
  return async (positions) => {
    const [low, high] = [(await lower(positions)).probs, (await upper(positions)).probs];
    return { probs: low.map((chance, line) => (1 - weight) * chance + weight * high[line]) };
  };
}

function normal(/** @type {unknown} */ name) {
  return typeof name === "string" ? name.trim().toLowerCase() : "";
}
