// Matching a person with a setting of the dial. The twin of matching.py, which gives the reasons.

import { MoveError, quote } from "./errors.js";

const ELO_PER_LOGIT = 400 / Math.log(10);
const [POINTS, BEYOND] = [241, 400];
const [PRIOR_MEAN, PRIOR_SPREAD] = [0.3, 0.45];
const MEMORY = 0.98;
const FLUKE = 0.01;
const WINS_TO_TOP = 7;

/** @type {(ratings: number[], results: readonly (readonly number[])[]) => number} */
export function nextLevel(ratings, results) {
  check(results, ratings.length);
  const elos = ratings.map((_, n) => Math.max(...ratings.slice(0, n + 1)));
  const [lowest, highest] = [elos[0], elos[elos.length - 1]];
  const eloAt = (/** @type {number} */ level) => {
    const [low, high] = [elos[Math.floor(level) - 1], elos[Math.ceil(level) - 1]];
    return low + (high - low) * (level % 1);
  };
  let [total, mean] = [0, 0];
  for (let point = 0; point < POINTS; point++) {
    const share = point / (POINTS - 1);
    const own = lowest - BEYOND + share * (highest - lowest + 2 * BEYOND);
    const evidence = results.reduce((sum, [level, score]) => {
      const wins = FLUKE + (1 - 2 * FLUKE) / (1 + Math.exp((eloAt(level) - own) / ELO_PER_LOGIT));
      return MEMORY * sum + score * Math.log(wins) + (1 - score) * Math.log(1 - wins);
    }, 0);
    const belief = Math.exp(evidence - ((share - PRIOR_MEAN) / PRIOR_SPREAD) ** 2 / 2);
    [total, mean] = [total + belief, mean + belief * own];
  }
  const stride = Math.max(1, (elos.length - 1) / WINS_TO_TOP);
  const earned = results.reduce(
    (most, [level, score]) => (score > 0 ? Math.max(most, level + score * stride) : most),
    1,
  );
  return Math.floor(20 * Math.min(levelOf(elos, mean / total), earned) + 0.5) / 20;
}

/** @type {(elos: number[], rating: number) => number} */
function levelOf(elos, rating) {
  const above = elos.findIndex((elo) => elo > rating);
  if (above <= 0) return above ? elos.length : 1;
  return above + (rating - elos[above - 1]) / (elos[above] - elos[above - 1]);
}

function check(/** @type {any} */ results, /** @type {number} */ top) {
  if (!Array.isArray(results)) {
    throw new MoveError(`results is a list of (level, score) pairs, got ${quote(results)}`);
  }
  for (const [index, result] of results.entries()) {
    const numbers = Array.isArray(result) && result.length === 2 && result.every(Number.isFinite);
    if (numbers && result[0] >= 1 && result[0] <= top && result[1] >= 0 && result[1] <= 1) continue;
    const expected = `expected a bot's name or a level from 1 to ${top}, and a score from 0 to 1`;
    throw new MoveError(`result ${index + 1}: ${expected}, got ${quote(result)}`);
  }
}
