// A lesson or a puzzle on screen.

import { BoardView } from "../board/view.js";
import { drawFace } from "../setup/faces.js";
import { byId, find, onClicks, setOptions, setShown, setText } from "../shell/dom.js";
import { glossaryLink } from "../shell/glossary.js";
import { MessageView } from "../shell/message-view.js";

/** @import { Attempt } from "./attempt.js" */
/** @import { Exercise } from "./books.js" */
/** @import { LearnController } from "./controller.js" */

const FAILED = "These could not be loaded. Check your connection, and choose them again.";

export class LearnView {
  #learn;
  #topics = find("#topic", HTMLSelectElement);
  #board = new BoardView("exercise", (line) => this.#learn.attempt?.drawLine(line));
  #aside = new MessageView("aside", () => this.#board.focus());
  /**
   * What is on screen, which a screen reader has announced.
   * @type {{ exercise?: Exercise, answer?: Attempt["answer"] }}
   */
  #shown = {};

  constructor(/** @type {LearnController} */ learn) {
    this.#learn = learn;
    learn.redraw = () => this.#draw();
    drawFace(byId("teacher"), "Juno");
    this.#topics.addEventListener("change", () => learn.openTopic(this.#topics.selectedIndex));
    onClicks({
      afresh: () => {
        learn.startAfresh();
        this.#board.focus();
      },
      reveal: () => learn.reveal(),
      today: () => learn.openTodays(),
      "puzzle-link": () => learn.shareLink(),
      next: () => learn.next(),
    });
  }

  #draw() {
    const { failed, attempt, book, titles, topic, name, nextLabel, aside } = this.#learn;
    if (failed) byId("task").textContent = FAILED;
    if (!attempt) return;
    const { exercise, game, state, hinted, answer } = attempt;
    if (exercise !== this.#shown.exercise) {
      const { task, term } = exercise;
      byId("task").replaceChildren(`${name} ${task} `, glossaryLink(term, `${term}?`));
    }
    this.#board.show(game, { open: state === "open", hinted });
    setOptions(this.#topics, titles);
    if (this.#topics.selectedIndex !== topic) this.#topics.selectedIndex = topic;
    setShown({ today: book === "puzzles", "puzzle-link": book === "puzzles" });
    setText(byId("next"), nextLabel);
    byId("next").classList.toggle("primary", state === "solved");
    this.#aside.show(aside);
    if (answer !== this.#shown.answer) {
      Object.assign(byId("answer"), { className: answer.tone ?? "", textContent: answer.text });
    }
    this.#shown = { exercise, answer };
  }
}
