// The coach. It is the twin of core/coach.py, which gives the reasons.

import { EVERY_LINE, EXACT, JUDGE } from "./engine.js";
import { causeOf, follow, GIFTS, SUBTLE } from "./slips.js";

/** @import { Analysis, Evaluation, LineValue, Review, ReviewedMove } from "./types.d.ts" */
/** @import { Board, Position } from "./board.js" */
/** @import { Engine, Judge } from "./engine.js" */

const SEATS = /** @type {const} */ (["blue", "red"]);
const [WORK, WORK_FOR_BETTER] = [1_500_000, 300_000];
const [EVALUATIONS, SEARCHED, EVALUATIONS_EACH] = [64, 8, 16];
const [TIE, REJECTED, COSTLY, DECIDED] = [1e-3, 3.4, 0.4, 0.1];

export class Coach {
  #board;
  #engine;
  #judge;

  constructor(
    /** @type {Board} */ board,
    /** @type {Engine} */ engine,
    /** @type {Judge} */ judge,
  ) {
    this.#board = board;
    this.#engine = engine;
    this.#judge = judge;
  }

  /** @returns {Promise<Evaluation>} */
  evaluate(/** @type {Position} */ position) {
    return this.#afresh(async () => {
      const found = this.#engine.canReach(position) && this.#engine.best();
      return found
        ? proved(found.line, position.lead + found.value)
        : this.#search(position, EVALUATIONS);
    });
  }

  /** @returns {Promise<Analysis>} */
  analyze(/** @type {Position} */ position) {
    return this.#afresh(async () => {
      const engine = this.#engine;
      const free = position.lines.flatMap((drawn, line) => (drawn ? [] : [line]));
      const isSolved = engine.canReach(position) && engine.solve(free, EXACT, free.length);
      const margins = engine.values.map((value) => (value === null ? null : position.lead + value));
      const searched = isSolved
        ? null
        : await engine.search(position, this.#judge, EVALUATIONS, EVERY_LINE);
      /** @type {LineValue[]} */
      const lines = free.map((line) => {
        const margin = margins[line];
        if (margin !== null) return { line, win: result(margin), exact: true, margin };
        if (!searched || (margins.at(-1) ?? 0) < 0) return { line, win: 0, exact: true, margin };
        const [chance, exact] = [searched.chances[line], searched.proofs[line]];
        return { line, win: exact ? chance : estimate(chance), exact, margin };
      });
      lines.sort((a, b) => b.win - a.win || (b.margin ?? -EXACT) - (a.margin ?? -EXACT));
      return { lines };
    });
  }

  /** @returns {Promise<Review>} */
  review(/** @type {number[]} */ lines) {
    return this.#afresh(async () => {
      const positions = [{ lines: Array(this.#board.numLines).fill(0), lead: 0 }];
      const seats = [0];
      for (const [n, line] of lines.entries()) {
        const next = this.#board.after(positions[n], line);
        positions.push(next);
        seats.push(next.boxes ? seats[n] : 1 - seats[n]);
      }
      const solved = this.#solveBackwards(positions, lines, seats);
      const unsolved = positions.slice(0, positions.length - solved.length);
      const { guesses, rejected } = await this.#estimate(unsolved, lines);
      const views = [...guesses, ...solved];
      const moves = movesOf(lines, seats, views);

      const { win } = views[lines.length];
      const turning = turningPoint(moves, seats[lines.length] ? 1 - win : win);
      this.#engine.work = WORK_FOR_BETTER;
      for (const [n, move] of [...moves.entries()].reverse()) {
        if (move.cost || move === turning || (!move.exact && rejected[n])) {
          await this.#explain(positions[n], move, move === turning);
        }
      }
      return {
        moves,
        turning_point: turning?.move ?? null,
        certain: turning?.exact ?? false,
        solved_from: moves.find(({ exact }) => exact)?.move ?? null,
      };
    });
  }

  /** @type {<T>(job: () => Promise<T>) => Promise<T>} */
  #afresh(job) {
    return this.#engine.afresh(() => {
      this.#engine.work = WORK;
      return job();
    });
  }

  /** @returns {Promise<Evaluation>} */
  async #search(/** @type {Position} */ position, /** @type {number} */ evaluations) {
    const { preferences, chances, outcome } = await this.#engine.search(
      position,
      this.#judge,
      evaluations,
      JUDGE,
    );
    const best = favourite(preferences);
    const win = outcome === null ? estimate(chances[best]) : result(outcome);
    return { win, best, exact: outcome !== null, margin: null };
  }

  /** @type {(positions: Position[], lines: number[], seats: number[]) => Evaluation[]} */
  #solveBackwards(positions, lines, seats) {
    /** @type {Evaluation[]} */
    const views = [];
    let later = 0;
    for (const [n, position] of [...positions.entries()].reverse()) {
      const value = this.#engine.canReach(position) ? this.#engine.value() : null;
      if (value === null) break;
      const margin = position.lead + value;
      const isBest = !views.length || margin === (seats[n] === seats[n + 1] ? later : -later);
      const best = isBest ? (lines[n] ?? -1) : this.#engine.best()?.line;
      if (best === undefined) break;
      views.unshift(proved(best, margin));
      later = margin;
    }
    return views;
  }

  async #estimate(/** @type {Position[]} */ positions, /** @type {number[]} */ lines) {
    const judged = positions.length ? await this.#judge(positions) : [];
    /** @type {Evaluation[]} */
    const guesses = judged.map(({ logits, win }) => ({
      win: estimate(win),
      best: favourite(logits),
      exact: false,
      margin: null,
    }));
    for (const n of [...positions.keys()].slice(-SEARCHED).reverse()) {
      const { win, best } = await this.#search(positions[n], EVALUATIONS_EACH);
      Object.assign(guesses[n], { win: estimate(win), best });
    }
    const rejected = judged.map(
      ({ logits }, n) => logits[lines[n]] < Math.max(...logits) - REJECTED,
    );
    return { guesses, rejected };
  }

  /** @type {(position: Position, move: ReviewedMove, isTurning: boolean) => Promise<void>} */
  async #explain(position, move, isTurning) {
    const { line, best, before, after, exact } = move;
    if (line === best) return;
    const changesResult = exact ? before > after : isTurning || before - after >= COSTLY;
    const cause = causeOf(this.#board, position, {
      line,
      best,
      changesResult,
      bestWins: before > 0.5,
    });
    if (!(exact || changesResult || GIFTS.includes(cause))) return;
    const reply = async (/** @type {Position} */ then) => {
      if (!exact) return favourite((await this.#judge([then]))[0].logits);
      this.#engine.ask(then);
      return this.#engine.best()?.line;
    };
    move.slip = cause;
    move.better = await follow(this.#board, position, best, reply, exact && SUBTLE.includes(cause));
  }
}

/** @type {(lines: number[], seats: number[], views: Evaluation[]) => ReviewedMove[]} */
function movesOf(lines, seats, views) {
  const moves = [];
  for (const [n, line] of [...lines.entries()].reverse()) {
    const [isSame, following] = [seats[n] === seats[n + 1], views[n + 1]];
    const after = isSame ? following.win : rounded(1 - following.win);
    if (!views[n].exact && following.exact && after > views[n].win) {
      views[n] = { win: after, best: line, exact: after === 1, margin: null };
    }
    const { best, win: before, margin: most } = views[n];
    const exact = most !== null && following.margin !== null;
    const margin = exact ? (isSame ? following.margin : 0 - Number(following.margin)) : null;
    const cost = exact ? most - Number(margin) : null;
    const facts = { move: n + 1, seat: SEATS[seats[n]], line, best, before, after };
    moves.unshift({ ...facts, slip: null, exact, margin, cost, better: null });
  }
  return moves;
}

function turningPoint(/** @type {ReviewedMove[]} */ moves, /** @type {number} */ forBlue) {
  if (forBlue > DECIDED && forBlue < 1 - DECIDED) return undefined;
  const loser = SEATS[forBlue > 0.5 ? 1 : 0];
  return [...moves]
    .reverse()
    .find(
      ({ seat, before, after, line, best }) =>
        seat === loser && before >= 0.5 && after < 0.5 && line !== best,
    );
}

/** @type {(best: number, margin: number) => Evaluation} */
function proved(best, margin) {
  return { win: result(margin), best, exact: true, margin };
}

function result(/** @type {number} */ margin) {
  return (Math.sign(margin) + 1) / 2;
}

function rounded(/** @type {number} */ chance) {
  return Math.floor(chance * 10_000 + 0.5) / 10_000;
}

function estimate(/** @type {number} */ chance) {
  return Math.min(Math.max(rounded(chance), 0.0001), 0.9999);
}

function favourite(/** @type {number[]} */ logits) {
  const most = Math.max(...logits);
  return logits.findIndex((logit) => logit >= most - TIE);
}
