// A lesson or a puzzle on screen.

import { BoardView } from "../board/view.js";
import { drawFace } from "../setup/faces.js";
import { addMenu, byId, find, onClicks, setOptions, setShown, setText } from "../shell/dom.js";
import { glossaryLink } from "../shell/glossary.js";
import { MessageView } from "../shell/message-view.js";
import { learn as words } from "../words.js";
import { fetchBooks } from "./books.js";
import { LearnController } from "./controller.js";

/** @import { Services } from "./controller.js" */

export function startLearning(/** @type {Omit<Services, "load">} */ services) {
  const learn = new LearnController({ ...services, load: fetchBooks });
  new LearnView(learn);
  return learn;
}

class LearnView {
  #learn;
  #topics = find("#topic", HTMLSelectElement);
  #board = new BoardView("exercise", (line) => this.#learn.attempt?.drawLine(line));
  #answer = new MessageView("answer", () => this.#board.focus());
  /** The task that is on screen, whose link may have the focus. */
  #task = "";

  constructor(/** @type {LearnController} */ learn) {
    this.#learn = learn;
    learn.redraw = () => this.#draw();
    drawFace(byId("teacher"), "Juno");
    this.#topics.addEventListener("change", () => learn.openTopic(this.#topics.selectedIndex));
    addMenu("open-puzzle-menu", "puzzle-menu");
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
    byId("learn").classList.remove("unready");
    const { failed, attempt, book, titles, topic, name, nextLabel } = this.#learn;
    if (failed) byId("task").textContent = words.notLoaded;
    if (!attempt) return;
    const { exercise, task, game, state, hinted, answer } = attempt;
    if (`${name} ${task} ` !== this.#task) {
      this.#task = `${name} ${task} `;
      const link = task === exercise.task ? glossaryLink(exercise.term, `${exercise.term}?`) : "";
      byId("task").replaceChildren(this.#task, link);
    }
    this.#board.show(game, { open: attempt.takesLines, hinted });
    setOptions(this.#topics, titles);
    if (this.#topics.selectedIndex !== topic) this.#topics.selectedIndex = topic;
    setShown({ "open-puzzle-menu": book === "puzzles" });
    setText(byId("next"), nextLabel);
    byId("next").classList.toggle("primary", state === "solved");
    byId("answer").className = `message ${answer.tone ?? ""}`;
    this.#answer.show(answer.parts);
  }
}
