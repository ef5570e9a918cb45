// A lesson or a puzzle on screen.

import { BoardView } from "../board/view.js";
import { byId, element, find, onClicks } from "../shell/dom.js";
import { glossaryLink } from "../shell/glossary.js";

/** @import { Attempt } from "./attempt.js" */
/** @import { Exercise } from "./books.js" */
/** @import { LearnController } from "./controller.js" */

const FAILED = "These could not be loaded. Check your connection, and choose them again.";

export class LearnView {
  #learn;
  #topics = find("#topic", HTMLSelectElement);
  /** @type {BoardView | null} */
  #board = null;
  #timesPosed = 0;
  /**
   * The one on screen, which a screen reader has announced.
   * @type {Attempt["answer"] | null}
   */
  #answer = null;

  constructor(/** @type {LearnController} */ learn) {
    this.#learn = learn;
    learn.redraw = () => this.#draw();
    this.#topics.addEventListener("change", () => learn.openTopic(this.#topics.selectedIndex));
    onClicks({
      afresh: () => {
        learn.startAfresh();
        this.#board?.focus();
      },
      reveal: () => learn.reveal(),
      next: () => learn.next(),
    });
  }

  #draw() {
    const { failed, attempt, timesPosed } = this.#learn;
    if (failed) byId("task").textContent = FAILED;
    if (!attempt) return;
    const { exercise, game, state, hinted, answer } = attempt;
    if (timesPosed !== this.#timesPosed) this.#pose(exercise);
    this.#timesPosed = timesPosed;
    this.#board?.show(game, { open: state === "open", hinted });
    this.#drawTopics();
    byId("next").classList.toggle("primary", state === "solved");
    if (answer === this.#answer) return;
    this.#answer = answer;
    byId("answer").className = answer.tone ? `message ${answer.tone}` : "message";
    byId("answer").textContent = answer.text;
  }

  #pose(/** @type {Exercise} */ exercise) {
    const { task, term, board } = exercise;
    byId("task").replaceChildren(`${task} `, glossaryLink(term, `${term}?`));
    const svg = find("#exercise", SVGElement);
    this.#board = new BoardView(svg, board, (line) => this.#learn.drawLine(line));
  }

  /** The list may be open while a sequel is played, so it is built again only if it changed. */
  #drawTopics() {
    const { titles, topic } = this.#learn;
    const shown = Array.from(this.#topics.options, (option) => option.textContent);
    if (shown.join("\n") !== titles.join("\n")) {
      const options = titles.map((textContent) => element("option", { textContent }));
      this.#topics.replaceChildren(...options);
    }
    if (this.#topics.selectedIndex !== topic) this.#topics.selectedIndex = topic;
  }
}
