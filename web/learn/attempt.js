// Working at an exercise. A wrong line is answered, and then taken back.

import { formatMove } from "../../export/javascript/notation.js";
import { outlookOf } from "../review/judge.js";
import { boxesAt, explain } from "../review/reasons.js";
import { messageOf } from "../shell/errors.js";
import { choice, pause } from "../shell/parts.js";
import { causes, learn as words } from "../words.js";

/** @import { Game } from "../board/game.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Part } from "../types.d.ts" */
/** @import { Exercise } from "./books.js" */
/** @typedef {{ prover: Prover, redraw(): void, onSolved(): boolean }} Host It says if that counts. */

const [LINE_MS, CAPTURE_MS, READING_MS] = [700, 280, 2200];

export class Attempt {
  /**
   * While it is `failed`, the board shows what is wrong. While it is `waiting`, Juno moves.
   * @type {"open" | "waiting" | "failed" | "solved"}
   */
  state = "open";
  /** @type {number | null} */
  hinted = null;
  /**
   * What Juno last said.
   * @type {{ parts: Part[], tone?: "right" | "wrong" }}
   */
  answer = { parts: [] };
  #host;
  /** The current step. After the last, a puzzle may be played out. */
  #index = 0;
  /** How many moves there were before the player's latest. */
  #sound = 0;
  #isDropped = false;

  constructor(/** @type {Exercise} */ exercise, /** @type {Host} */ host) {
    this.exercise = exercise;
    this.game = exercise.start.branch();
    this.task = exercise.task;
    this.#host = host;
  }

  get takesLines() {
    return this.state === "open" || this.state === "failed";
  }

  drop() {
    this.#isDropped = true;
  }

  async drawLine(/** @type {number} */ line) {
    if (this.state === "failed") {
      const wrong = this.game.lines[this.#sound];
      this.#takeBack();
      if (line === wrong) return;
    }
    if (this.state !== "open" || !this.game.isFree(line)) return;
    this.#sound = this.game.moves.length;
    this.hinted = null;
    const { boxes: taken } = this.game.play(line);
    const step = this.exercise.steps.at(this.#index);
    if (!step) return this.#playOn();
    if (!step.right.includes(line)) {
      const { takes = "", gives = "", safe = "" } = step.wrong ?? {};
      const gift = this.game.onOffer;
      return this.#fail(taken ? takes : gift ? gives.replace("{boxes}", words.boxes(gift)) : safe);
    }
    this.#index += 1;
    if (this.#index < this.exercise.steps.length) return this.say([step.praise], "right");
    this.state = "solved";
    const counts = this.#host.onSolved();
    if (!this.exercise.number) {
      this.say([step.praise], "right");
      return void (await this.#show(step.sequel));
    }
    this.task = words.done;
    const further = this.game.isDecided ? [] : [choice(words.playOut, () => this.#playOn())];
    const praise = counts ? [words.solved, step.praise] : [words.solvedWithHelp];
    return this.say([...praise, ...further], "right");
  }

  async reveal() {
    if (this.state === "failed") this.#takeBack();
    if (this.state !== "open") return;
    const { game } = this;
    const { length } = game.moves;
    const line =
      this.exercise.steps.at(this.#index)?.right[0] ?? (await this.#bestPlay(game))?.lines[0];
    if (line === undefined || game !== this.game || length !== game.moves.length) return;
    this.hinted = line;
    this.say([words.show(formatMove(game.board, line))]);
  }

  /** @type {(parts: Part[], tone?: Attempt["answer"]["tone"]) => void} */
  say(parts, tone) {
    this.answer = { parts, tone };
    this.#host.redraw();
  }

  /** Once a puzzle is solved, every further line must keep the win. */
  async #playOn() {
    const [{ game }, isFirst] = [this, this.state === "solved"];
    this.state = "waiting";
    this.task = words.playingOut(Math.floor(game.owners.length / 2) + 1);
    this.say([]);
    const play = await this.#bestPlay(game);
    if (!play) return isFirst ? undefined : this.#takeBack();
    if (play.margin <= 0) return this.#fail(await this.#reason(play.margin));
    if (!isFirst) this.say([words.keepsWin], "right");
    const ahead = game.after(...play.lines).moves.slice(game.moves.length);
    const turn = ahead.findIndex(({ seat }) => seat === game.start.mover);
    if (!game.isDecided && !(await this.#show(play.lines.slice(0, turn)))) return;
    this.state = game.isDecided ? "solved" : "open";
    if (!game.isDecided) return this.#host.redraw();
    this.task = words.won;
    return this.say([]);
  }

  /** Why the player's latest line, which leaves them this margin, is wrong. */
  async #reason(/** @type {number} */ margin) {
    const [before, line] = [this.game.branch(this.#sound), this.game.lines[this.#sound]];
    const best = await this.#bestPlay(before);
    if (!best) return "";
    const [was, now] = [best.margin, margin].map(outlookOf);
    const mistake = { before, line, better: best.lines[0], was, now, isProved: true };
    return (await explain(mistake, ["you", "me"], this.#host)).fault;
  }

  async #fail(/** @type {string} */ fault) {
    const { game } = this;
    this.state = "failed";
    this.say([fault], "wrong");
    const play = this.exercise.number ? await this.#bestPlay(game) : null;
    if (play && game === this.game) {
      const [own, other] = [play.margin, -play.margin].map((margin) => boxesAt(game, margin));
      this.say([fault, words.watch(own, other)], "wrong");
      await this.#show(play.lines, () => game.isDecided);
    }
    await pause(READING_MS);
    if (game === this.game) this.#takeBack();
  }

  #takeBack() {
    this.game = this.game.branch(this.#sound);
    this.state = "open";
    this.#host.redraw();
  }

  /** Draws the lines one by one. Resolves to false if the player has left this board meanwhile. */
  async #show(/** @type {number[]} */ lines, isEnough = () => false) {
    const { game } = this;
    for (const line of lines) {
      if (isEnough()) break;
      await pause(game.onOffer && game.moves.at(-1)?.boxes ? CAPTURE_MS : LINE_MS);
      if (game !== this.game || this.#isDropped) return false;
      game.play(line);
      this.#host.redraw();
    }
    return true;
  }

  /**
   * Perfect play from here, with the player's margin. If the solver fails, Juno's answer says why.
   */
  async #bestPlay(/** @type {Game} */ { mover, start, size, position }) {
    try {
      const play = await this.#host.prover.bestPlay(size, position);
      if (!play) throw new Error(causes.tooHard);
      return { lines: play.lines, margin: mover === start.mover ? play.margin : 0 - play.margin };
    } catch (error) {
      this.say([words.cannotPlay(messageOf(error))]);
      return null;
    }
  }
}
