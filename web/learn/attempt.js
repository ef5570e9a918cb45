// Working at an exercise. A wrong line is answered, and then taken back.

import { formatMove } from "../../export/javascript/notation.js";
import { describeMargin } from "../review/reasons.js";
import { messageOf } from "../shell/errors.js";
import { boxes, pause } from "../shell/parts.js";

/** @import { Prover } from "../solver/prover.js" */
/** @import { Exercise } from "./books.js" */
/** @typedef {{ prover: Prover, redraw(): void, onSolved(): void }} Host */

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
   * What Juno last said. Each saying is a new object, even with the same words.
   * @type {{ text: string, tone: "right" | "wrong" | null }}
   */
  answer = { text: "", tone: null };
  #host;
  /** Of the step. Past the last, a puzzle is played out. */
  #index = 0;
  /** How many moves there were before the player's latest. */
  #sound = 0;
  #isDropped = false;

  constructor(/** @type {Exercise} */ exercise, /** @type {Host} */ host) {
    this.exercise = exercise;
    this.game = exercise.start.branch();
    this.#host = host;
  }

  drop() {
    this.#isDropped = true;
  }

  async drawLine(/** @type {number} */ line) {
    if (this.state === "failed") return this.#takeBack();
    if (this.state !== "open" || !this.game.isFree(line)) return;
    this.#sound = this.game.moves.length;
    this.hinted = null;
    const { boxes: taken } = this.game.play(line);
    const step = this.exercise.steps.at(this.#index);
    if (step && !step.right.includes(line)) {
      const { takes = "", gives = "", safe = "" } = step.wrong ?? {};
      const gift = this.game.onOffer;
      return this.#fail(taken ? takes : gift ? gives.replace("{boxes}", boxes(gift)) : safe);
    }
    if (this.exercise.number) return this.#playOn(step?.praise ?? "That keeps the win.");
    this.#index += 1;
    if (this.#index < this.exercise.steps.length) return this.#say(String(step?.praise), "right");
    this.#solve(String(step?.praise));
    return void (await this.#show(step?.sequel ?? []));
  }

  async reveal() {
    if (this.state === "failed") this.#takeBack();
    if (this.state !== "open") return;
    const { game } = this;
    const { length } = game.moves;
    const line =
      this.exercise.steps.at(this.#index)?.right[0] ?? (await this.#bestPlay())?.lines[0];
    if (line === undefined || game !== this.game || length !== game.moves.length) return;
    this.hinted = line;
    this.#say(`Draw ${formatMove(game.board, line)}.`, null);
  }

  /** In a puzzle, every line must keep the win, until it is there for all to see. */
  async #playOn(/** @type {string} */ praise) {
    this.state = "waiting";
    this.#host.redraw();
    const { game } = this;
    const play = await this.#bestPlay();
    if (!play) return this.#takeBack();
    if (play.margin <= 0) return this.#fail("That lets the win go.");
    this.#index += 1;
    this.#say(`${praise} ${game.isDecided ? "" : "Now play on, and beat me."}`, "right");
    const ahead = game.after(...play.lines).moves.slice(game.moves.length);
    const turn = ahead.findIndex(({ seat }) => seat === game.start.mover);
    if (!game.isDecided && !(await this.#show(play.lines.slice(0, turn)))) return;
    if (game.isDecided) return this.#solve("Solved! You have most of the boxes.");
    this.state = "open";
    return this.#host.redraw();
  }

  async #fail(/** @type {string} */ fault) {
    const { game } = this;
    this.state = "failed";
    this.#say(fault, "wrong");
    const play = this.exercise.number ? await this.#bestPlay() : null;
    if (play && game === this.game) {
      this.#say(
        `${fault} Watch: best play gives you ${describeMargin(game, play.margin)}.`,
        "wrong",
      );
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

  #solve(/** @type {string} */ praise) {
    this.state = "solved";
    this.#host.onSolved();
    this.#say(praise, "right");
  }

  /** Draws them one by one. Resolves to whether the board is still this one. */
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

  /** With the player's own margin. If it cannot be had, the answer says why. */
  async #bestPlay() {
    const { mover, start, size, position } = this.game;
    try {
      const play = await this.#host.prover.bestPlay(size, position);
      if (!play) throw new Error("it is beyond the solver");
      return { lines: play.lines, margin: mover === start.mover ? play.margin : 0 - play.margin };
    } catch (error) {
      this.#say(`I cannot play this out: ${messageOf(error)}.`, null);
      return null;
    }
  }

  /** @type {(text: string, tone: Attempt["answer"]["tone"]) => void} */
  #say(text, tone) {
    this.answer = { text: text.trim(), tone };
    this.#host.redraw();
  }
}
