// The analysis board on screen, and the dialog that opens a game on it.

import { formatSize, SEATS } from "../board/game.js";
import { BoardView } from "../board/view.js";
import { WHEN } from "../games/view.js";
import { drawCards } from "../play/cards.js";
import * as dom from "../shell/dom.js";
import { messageOf } from "../shell/errors.js";
import { MessageView } from "../shell/message-view.js";
import { onFile } from "../shell/transfer.js";
import { analysis as words } from "../words.js";
import { AnalysisController } from "./controller.js";
import { piecesOf } from "./moves-text.js";
import { labelsOf } from "./values.js";

const { byId, element, find, setText } = dom;

/** @param {ConstructorParameters<typeof AnalysisController>} given */
export function startAnalysis(...given) {
  const analysis = new AnalysisController(...given);
  new AnalysisView(analysis);
  return analysis;
}

class AnalysisView {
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
    dom.addMenu("open-study-menu", "study-menu");
    dom.onClicks({
      "every-value": () => analysis.toggleAll(),
      "copy-moves": () => analysis.copyMoves(),
      "delete-study": () => analysis.delete(),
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
        this.#listEarlier();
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
      setText(byId("refusal"), words.notOpened(messageOf(error)));
    }
  }

  #draw() {
    byId("analysis").classList.remove("unready");
    const { game, values, draft, records, chosen, message, showsAll } = this.#analysis;
    const labels = values ? labelsOf(game, values, showsAll) : undefined;
    this.#board.show(game, { open: true, erasable: draft !== null, values: labels });
    find("#study", SVGElement).setAttribute("aria-busy", String(!draft && !values && !game.over));
    drawCards(byId("analysis"), game);
    dom.setShown({ walking: !draft, editing: draft, records: records.length > 1 && !draft });
    dom.setAttributes(byId("every-value"), { "aria-pressed": showsAll });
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

  #listEarlier() {
    const buttons = this.#analysis.earlier.map((study) => {
      const { start, variations, time } = study;
      const when = time ? WHEN.format(time) : "earlier";
      const textContent = words.board(formatSize(start.board), variations.paths[0].length, when);
      const onclick = () => {
        this.#dialog.close();
        this.#analysis.turnTo(study);
      };
      return element("button", { type: "button", textContent, onclick });
    });
    find("#earlier div", HTMLElement).replaceChildren(...buttons);
    dom.setShown({ earlier: buttons.length });
  }

  /** The spaces are text too, so that the moves can be selected and copied. */
  #drawTree() {
    const [box, { start, variations }] = [byId("tree"), this.#analysis];
    const hadFocus = box.contains(document.activeElement);
    const nodes = piecesOf(start, variations.root).flatMap(({ text, step }) => {
      if (!step) return [text];
      const onclick = () => this.#analysis.move((tree) => tree.goTo(step));
      const button = element("button", { type: "button", textContent: text, onclick });
      button.setAttribute("aria-current", String(step === variations.current));
      return [button, " "];
    });
    box.replaceChildren(...nodes);
    const current = box.querySelector('[aria-current="true"]');
    if (!(current instanceof HTMLElement)) return;
    box.scrollTop = current.offsetTop;
    if (hadFocus) current.focus();
  }
}
