// One try at an exercise, from its first line to its last or to a wrong one.

import { formatMove } from "../../export/javascript/notation.js";
import { Game } from "../board/game.js";

/** @import { Exercise } from "./books.js" */

export class Attempt {
  /** @type {"open" | "solved" | "failed"} */
  state = "open";
  /** @type {number | null} */
  hinted = null;
  /**
   * What Juno last said. Each saying is a new object, even with the same words.
   * @type {{ text: string, tone: "right" | "wrong" | null }}
   */
  answer = { text: "", tone: null };
  #index = 0;

  constructor(/** @type {Exercise} */ exercise) {
    this.exercise = exercise;
    this.game = Game.setUp(exercise.board, exercise.drawn, exercise.seat);
  }

  get step() {
    return this.exercise.steps[this.#index];
  }

  /** Returns whether the line was drawn, right or wrong. */
  drawLine(/** @type {number} */ line) {
    if (this.state !== "open" || !this.game.isFree(line)) return false;
    const { boxes } = this.game.play(line);
    this.hinted = null;
    if (this.step.right.includes(line)) {
      this.answer = { text: this.step.praise, tone: "right" };
      if (this.#index + 1 < this.exercise.steps.length) this.#index += 1;
      else this.state = "solved";
    } else {
      this.answer = { text: this.#fault(boxes), tone: "wrong" };
      this.state = "failed";
    }
    return true;
  }

  reveal() {
    [this.hinted] = this.step.right;
    this.answer = { text: `Draw ${formatMove(this.exercise.board, this.hinted)}.`, tone: null };
  }

  #fault(/** @type {number} */ taken) {
    const { takes = "", gives = "", safe = "" } = this.step.wrong ?? {};
    if (taken) return takes;
    const gift = this.game.onOffer;
    return gift ? gives.replace("{boxes}", gift === 1 ? "a box" : `${gift} boxes`) : safe;
  }
}
