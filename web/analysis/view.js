// The analysis board on screen, and the dialog that opens a game on it.

import { formatMove } from "../../export/javascript/notation.js";
import { SEATS } from "../board/game.js";
import { BoardView } from "../board/view.js";
import { drawCards } from "../play/cards.js";
import * as dom from "../shell/dom.js";
import { messageOf } from "../shell/errors.js";
import { MessageView } from "../shell/message-view.js";
import { onFile } from "../shell/transfer.js";
import { labelsOf } from "./values.js";

/** @import { AnalysisController } from "./controller.js" */
/** @import { Step } from "./variations.js" */

const { byId, element, find, setText } = dom;

export class AnalysisView {
  #analysis;
  #board;
  #message = new MessageView("findings", () => this.#board.focus());
  #records = find("#records", HTMLSelectElement);
  #dialog = find("#opener", HTMLDialogElement);

  constructor(/** @type {AnalysisController} */ analysis) {
    this.#analysis = analysis;
    analysis.redraw = () => this.#draw();
    this.#board = new BoardView(
      "study",
      (line) => analysis.drawLine(line),
      (box) => analysis.chooseBox(box),
    );
    const walk = (/** @type {number} */ moves) => () => analysis.move((tree) => tree.walk(moves));
    const onBoard = (/** @type {() => void} */ act) => () => {
      act();
      this.#board.focus();
    };
    const file = find("#file", HTMLInputElement);
    dom.onClicks({
      "to-start": walk(-Infinity),
      "step-back": walk(-1),
      "step-on": walk(1),
      "to-end": walk(Infinity),
      "best-line": () => analysis.values && analysis.drawLine(analysis.values[0].line),
      "position-link": () => analysis.shareLink(),
      edit: onBoard(() => analysis.edit()),
      clear: () => analysis.clear(),
      mover: () => analysis.changeMover(),
      "drop-edit": onBoard(() => analysis.stopEditing(false)),
      "keep-edit": onBoard(() => analysis.stopEditing(true)),
      open: () => {
        setText(byId("refusal"), "");
        this.#dialog.showModal();
      },
      "choose-file": () => file.click(),
      "shut-opener": () => this.#dialog.close(),
    });
    this.#records.addEventListener("change", () => analysis.choose(this.#records.selectedIndex));
    onFile(file, (text) => this.#read(text));
    byId("opening").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#read(find("#pasted", HTMLTextAreaElement).value);
    });
  }

  async #read(/** @type {string | Promise<string>} */ text) {
    try {
      this.#analysis.read(await text, find("#pasted-size", HTMLInputElement).value);
      this.#dialog.close();
    } catch (error) {
      setText(byId("refusal"), `That cannot be opened: ${messageOf(error)}.`);
    }
  }

  #draw() {
    const { game, values, draft, records, chosen, message } = this.#analysis;
    const labels = values ? labelsOf(game, values) : undefined;
    this.#board.show(game, { open: true, erasable: draft !== null, values: labels });
    find("#study", SVGElement).setAttribute("aria-busy", String(!draft && !values && !game.over));
    drawCards(byId("analysis"), game);
    dom.setShown({ walking: !draft, editing: draft, records: records.length > 1 && !draft });
    dom.setUsable({ "best-line": values });
    dom.setOptions(
      this.#records,
      records.map((each) => `${each.number}. ${each.players.join(" – ")}`),
    );
    this.#records.selectedIndex = chosen;
    setText(byId("mover"), `${SEATS[game.mover]} to move`);
    this.#message.show(message);
    this.#drawTree();
  }

  #drawTree() {
    const [box, { root }] = [byId("tree"), this.#analysis.variations];
    const hadFocus = box.contains(document.activeElement);
    box.replaceChildren(...this.#after(root, 1));
    const current = box.querySelector('[aria-current="true"]');
    if (!(current instanceof HTMLElement)) return;
    box.scrollTop = current.offsetTop - box.clientHeight / 3;
    if (hadFocus) current.focus();
  }

  /**
   * The main line from a step, with each other try in brackets after the move that it replaces.
   * @type {(step: Step, number: number) => (Node | string)[]}
   */
  #after({ children: [main, ...others] }, number) {
    if (!main) return [];
    const asides = others.flatMap((other) => [
      "(",
      this.#button(other, number),
      ...this.#after(other, number + 1),
      ")",
    ]);
    return [this.#button(main, number), ...asides, ...this.#after(main, number + 1)];
  }

  #button(/** @type {Step} */ step, /** @type {number} */ number) {
    const { start, variations } = this.#analysis;
    const textContent = `${number}. ${formatMove(start.board, step.line)}`;
    const onclick = () => this.#analysis.move((tree) => tree.goTo(step));
    const button = element("button", { type: "button", textContent, onclick });
    button.setAttribute("aria-current", String(step === variations.current));
    return button;
  }
}
