// Going over a game, from one mistake to the next or move by move.

import { describeMove, nameInSentence, nameOf } from "../play/describe.js";
import { messageOf } from "../shell/errors.js";
import { choice, pause } from "../shell/parts.js";
import { shell, review as words } from "../words.js";
import { giftIn, isDoubtful, takes } from "./judge.js";
import { atOpening, describeTurn, playOut, turnsOf } from "./playout.js";
import { boxesAt, countingTip, describeNumbers, explain, percent } from "./reasons.js";

/** @import { Review } from "../../export/javascript/types.d.ts" */
/** @import { Game } from "../board/game.js" */
/** @import { Match, Retry } from "../games/match.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Part } from "../types.d.ts" */
/** @import { Judge, Mistake } from "./judge.js" */
/** @import { Reason } from "./reasons.js" */

/**
 * The game's screen, whose board a review borrows.
 * @typedef {object} Host
 * @property {Prover} prover
 * @property {Judge} judge
 * @property {() => void} redraw
 * @property {() => void} leave
 * @property {(move: number) => void} analyze
 * @property {(lines: number[], retry: Retry | null) => void} playOn Leaves for a new game.
 */

// The pauses after each line and each turn of a better line.
const [LINE_MS, READING_MS] = [350, 1300];

/**
 * The player's mistakes by move number, or both sides' if the player had neither seat.
 * @type {(match: Match, review: Review, judge: Judge) => Promise<Map<number, Mistake>>}
 */
export async function findMistakes(match, { moves }, judge) {
  const mistakes = new Map();
  for (const reviewed of moves) {
    const before = match.game.branch(reviewed.move - 1);
    if ((match.hasSides && before.mover !== match.seat) || !isDoubtful(before, reviewed)) continue;
    const mistake = await judge.mistakeIn(before, reviewed.line, { reviewed });
    if (mistake) mistakes.set(reviewed.move, mistake);
  }
  return mistakes;
}

export class ReviewController {
  /** @type {Part[]} */
  message = [];
  /**
   * The board while the better line is played on it.
   * @type {Game | null}
   */
  imagined = null;
  #match;
  #host;
  #names;
  #showsNumbers = false;
  /** @type {Map<Mistake, Reason>} */
  #reasons = new Map();
  /** Counts the changes of view, so that an answer for an older one can be dropped. */
  #shown = 0;

  /**
   * @param {Match} match
   * @param {Review} review
   * @param {Map<number, Mistake>} mistakes
   * @param {Host} host
   */
  constructor(match, { moves, turning_point: turning, solved_from: solved }, mistakes, host) {
    this.#match = match;
    this.#host = host;
    this.#names = [0, 1].map((seat) => nameInSentence(match, seat));
    this.moves = moves;
    this.mistakes = mistakes;
    this.turning = turning !== null && mistakes.has(turning) ? turning : null;
    this.solved = solved;
    /** Whose chances are drawn. */
    this.seat = match.hasSides ? match.seat : 0;
    this.graphLabel = words.graph(this.#names[this.seat]);
    /** @type {(chance: number, n: number) => number} */
    const forSeat = (chance, n) => (match.game.moves[n].seat === this.seat ? chance : 1 - chance);
    /** That seat's chance of winning at the start, and after each move. */
    this.chances = [forSeat(moves[0].before, 0), ...moves.map(({ after }, n) => forSeat(after, n))];
    /** The number of the move at which the review opens, from 1. */
    this.first = this.turning ?? [...mistakes.keys()].at(0) ?? moves.length;
    this.number = this.first;
  }

  get mistake() {
    return this.mistakes.get(this.number) ?? null;
  }

  /** The explanation of the mistake, or null until it has been worked out. */
  get reason() {
    return (this.mistake && this.#reasons.get(this.mistake)) ?? null;
  }

  /** The game after the move that is shown, or during the better line. */
  get game() {
    return this.imagined ?? this.#match.game.branch(this.number);
  }

  get marks() {
    const { mistake, imagined, reason } = this;
    if (imagined) return { chains: Boolean(reason?.endings) };
    return { wrong: mistake?.line, hinted: mistake?.better };
  }

  /** Two small boards, each with the line that led to it. */
  get endings() {
    const { mistake, imagined, reason } = this;
    if (!mistake || imagined || !reason?.endings) return [];
    return reason.endings.map((game, n) => ({
      game,
      marks: n ? { good: mistake.better } : { wrong: mistake.line },
      title: n ? words.better : words.played,
      caption: words.mustOpen(nameOf(this.#match, game.mover)),
    }));
  }

  get heading() {
    const { mistake, mistakes, number } = this;
    if (this.imagined) return words.betterLine;
    if (!mistake) return number === this.first ? words.summary : words.move(number);
    if (number === this.turning) return words.turningPoint(mistake.isProved);
    return words.mistake([...mistakes.keys()].indexOf(number) + 1, mistakes.size, mistake.isProved);
  }

  stop() {
    this.#shown += 1;
  }

  async showMove(/** @type {number} */ number) {
    const shown = ++this.#shown;
    this.number = Math.min(Math.max(number, 1), this.moves.length);
    this.imagined = null;
    const { mistake } = this;
    this.#say(...this.#account);
    if (!mistake || this.reason) return;
    try {
      this.#reasons.set(mistake, await explain(mistake, this.#names, this.#host));
      if (shown === this.#shown) await this.showMove(number);
    } catch (error) {
      if (shown === this.#shown) this.#sayFailure(error);
    }
  }

  /** After the last comes the first. */
  showNextMistake() {
    const numbers = [...this.mistakes.keys()];
    const next = numbers.find((number) => number > this.number) ?? numbers.at(0);
    return next && this.showMove(next);
  }

  /** Plays the better line and explains each turn. A second call takes it off the board. */
  async showBetter() {
    const { mistake } = this;
    if (!mistake || this.imagined) return this.showMove(this.number);
    const [shown, game] = [++this.#shown, mistake.before.branch()];
    const waited = (/** @type {number} */ ms) => pause(ms).then(() => shown === this.#shown);
    this.imagined = game;
    this.#say();
    try {
      for (const turn of await this.#betterTurns(mistake)) {
        if (!(await waited(LINE_MS))) return;
        this.#say(describeTurn(game, turn, nameOf(this.#match, game.mover)));
        for (const [n, line] of turn.entries()) {
          game.play(line);
          this.#host.redraw();
          if (!(await waited(n + 1 < turn.length ? LINE_MS : READING_MS))) return;
        }
      }
    } catch (error) {
      if (shown === this.#shown) this.#sayFailure(error);
    }
  }

  /** A person's move is taken back, to be tried again. A bot's move stays. */
  tryAgain() {
    const { moves, lines } = this.#match.game;
    const move = this.number - 1;
    if (this.#match.isBot(moves[move].seat)) {
      return this.#host.playOn(lines.slice(0, move + 1), null);
    }
    const retry = { move, wrong: lines[move], better: this.mistake?.better ?? null };
    return this.#host.playOn(lines.slice(0, move), retry);
  }

  analyze() {
    this.#host.analyze(this.number - 1);
  }

  leave() {
    this.#host.leave();
  }

  /**
   * The turns to show: for a gift, this turn and the reply; otherwise up to the reply to the first
   * long chain.
   */
  async #betterTurns(/** @type {Mistake} */ { before, line, better, was }) {
    const from = before.moves.length;
    const isPlain = takes(before, line) || giftIn(before, line, better);
    const wanted = (/** @type {Game} */ game) => {
      const opening = isPlain ? before : atOpening(game, from);
      return opening ? turnsOf(opening, from).length + 2 : Infinity;
    };
    const isFar = (/** @type {Game} */ game) => turnsOf(game, from).length >= wanted(game);
    const { game } = await playOut(before.after(better), was.margin !== null, this.#host, isFar);
    return turnsOf(game, from).slice(0, wanted(game));
  }

  /** @returns {Part[]} */
  get #account() {
    const [{ mistake, reason, number }, match] = [this, this.#match];
    const toggle = choice(this.#showsNumbers ? words.hideNumbers : words.showNumbers, () => {
      this.#showsNumbers = !this.#showsNumbers;
      this.showMove(this.number);
    });
    const move = match.game.moves[number - 1];
    if (this.#showsNumbers) return [this.#numbers, toggle];
    if (!mistake)
      return number === this.first ? this.#summary : [describeMove(match, move), toggle];
    if (!reason) return [words.looking];
    const isUnexplained = this.#loser !== null && this.turning === null && number === this.first;
    const lead = isUnexplained ? [words.noTurningPoint] : [];
    return [...lead, { kind: "lead", text: reason.fault }, reason.tip, toggle];
  }

  get #numbers() {
    const { game } = this.#match;
    const who = this.#names[game.moves[this.number - 1].seat];
    const { margin, before, after } = this.moves[this.number - 1];
    if (this.mistake) return describeNumbers(this.mistake, who);
    if (margin !== null) return words.provedScore(who, boxesAt(game, margin));
    return words.guess(who, percent(before), percent(after));
  }

  /** @returns {Part[]} Of a game with no mistake. */
  get #summary() {
    const [{ game }, loser] = [this.#match, this.#loser];
    if (loser === null) return [words.noMistakes];
    const isOpener = atOpening(game)?.mover === loser;
    const text = isOpener ? words.hadToOpen(this.#names[loser]) : words.noMistakes;
    return [words.noTurningPoint, { kind: "lead", text }, countingTip(game, loser)];
  }

  /** The seat that lost, if it is the one being reviewed. */
  get #loser() {
    const { winner, hasSides, seat } = this.#match;
    return winner === null || (hasSides && winner === seat) ? null : 1 - winner;
  }

  #sayFailure(/** @type {unknown} */ error) {
    const retry = choice(shell.tryAgain, () => this.showMove(this.number));
    this.#say(shell.failed(messageOf(error)), retry);
  }

  #say(/** @type {Part[]} */ ...parts) {
    this.message = parts;
    this.#host.redraw();
  }
}
