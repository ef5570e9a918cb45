// The one judgement of a line, which Hint, Juno, Review and Try again all ask for.

import { topBot } from "../setup/opponents.js";

/** @import { Evaluation, ReviewedMove } from "../../export/javascript/types.d.ts" */
/** @import { Game } from "../board/game.js" */
/** @import { Bots } from "../types.d.ts" */

/** @typedef {Omit<Evaluation, "best">} Outlook For the player who drew the line. */
/**
 * @typedef {object} Mistake
 * @property {Game} before
 * @property {number} line
 * @property {number} better
 * @property {Outlook} was
 * @property {Outlook} now
 * @property {boolean} isProved
 */
/** @typedef {"passed" | "thirdSide" | "longerChain" | "leftTooMany"} Gift */

// Where nothing is proved, these are chances of winning.
const CHANGES_RESULT = 0.3; // the smallest fall that counts as changing the result
const NO_WORSE = 0.02; // a gift that costs no more is a sound sacrifice
const DECIDED = 0.1; // this near to a win or a loss, no line moves the chance much

export class Judge {
  #bots;
  /** @type {Map<string, Promise<Evaluation>>} */
  #known = new Map();

  constructor(/** @type {Bots} */ bots) {
    this.#bots = bots;
  }

  /** @returns {Promise<Evaluation>} Its `best` is the hint, and is never called a mistake. */
  async evaluate(/** @type {Game} */ game) {
    const { size, situation, over } = game;
    if (over) return { ...outlookOf(situation.lead), best: -1 };
    const key = JSON.stringify([size, situation]);
    const found = this.#known.get(key) ?? this.#bots.evaluate(size, situation);
    this.#known.set(key, found);
    found.catch(() => this.#known.delete(key));
    return found;
  }

  /** @returns {Promise<(game: Game) => Promise<number>>} The top bot, which is quicker. */
  async topPlayer(/** @type {Game} */ { size }) {
    const listing = await this.#bots.list(size);
    const asked = { bot: topBot(listing), bundle: listing.bundle, seed: 0 };
    return (game) => this.#bots.move({ ...asked, ...game.situation });
  }

  /**
   * A line is a mistake if it changes the result, or is a plain gift.
   * @param {Game} before
   * @param {number} line
   * @param {{ reviewed?: ReviewedMove, advice?: number | null }} known A review proves more than
   *   the position alone, since it works back from the end. `advice` is what one has advised here.
   * @returns {Promise<Mistake | null>}
   */
  async mistakeIn(before, line, { reviewed, advice } = {}) {
    if (line === advice) return null;
    const seen = await this.evaluate(before);
    if (line === seen.best) return null;
    const { margin = null, cost = null, best = seen.best } = reviewed ?? {};
    const isSolved = margin !== null && cost !== null;
    const better = advice ?? (isSolved && seen.margin === null ? best : seen.best);
    const was = isSolved ? outlookOf(margin + cost) : seen;
    const now = isSolved ? outlookOf(margin) : await this.#outlookAfter(before, line);
    const gift = giftIn(before, line, better);
    const found = { before, line, better, was, now };
    if (was.exact && now.exact && now.win < was.win) return { ...found, isProved: true };
    if (was.margin !== null && now.margin !== null) {
      return gift && now.margin < was.margin ? { ...found, isProved: true } : null;
    }
    const fall = was.win - now.win;
    const isSacrifice = fall <= NO_WORSE && now.win > DECIDED && was.win < 1 - DECIDED;
    const loses = was.win >= 0.5 && now.win < 0.5 && fall >= CHANGES_RESULT;
    const isSuspect = !takes(before, line) || isDoubleDeal(before, better);
    const isMistake = gift ? !isSacrifice && now.win < 1 : loses && isSuspect;
    return isMistake ? { ...found, isProved: false } : null;
  }

  /** @returns {Promise<Outlook>} */
  async #outlookAfter(/** @type {Game} */ before, /** @type {number} */ line) {
    const { win, exact, margin } = await this.evaluate(before.after(line));
    if (takes(before, line)) return { win, exact, margin };
    return { win: 1 - win, exact, margin: margin === null ? null : 0 - margin };
  }
}

/** Whether the review's rough figures leave it possible that a move is a mistake. */
export function isDoubtful(/** @type {Game} */ before, /** @type {ReviewedMove} */ move) {
  const isGift = giftIn(before, move.line, move.best) !== null;
  if (move.exact) return move.after < move.before || (isGift && Number(move.cost) > 0);
  return isGift || (move.after < 0.5 && move.before - move.after >= CHANGES_RESULT / 2);
}

/**
 * How a line hands over more boxes than the better one, if it does.
 * @type {(before: Game, line: number, better: number) => Gift | null}
 */
export function giftIn(before, line, better) {
  if (takes(before, line)) return null;
  if (takes(before, better)) return "passed";
  const [gives, needed] = [line, better].map((each) => before.after(each).onOffer);
  if (gives <= needed) return null;
  if (before.onOffer) return "leftTooMany";
  return needed ? "longerChain" : "thirdSide";
}

export function takes(/** @type {Game} */ game, /** @type {number} */ line) {
  return game.boxesBeside(line).some((box) => game.freeSides(box).length === 1);
}

export function isDoubleDeal(/** @type {Game} */ game, /** @type {number} */ line) {
  const { onOffer } = game;
  return [2, 4].includes(onOffer) && !takes(game, line) && game.after(line).onOffer === onOffer;
}

/** @returns {Outlook} Of a proved final margin. */
export function outlookOf(/** @type {number} */ margin) {
  return { win: (Math.sign(margin) + 1) / 2, exact: true, margin };
}
