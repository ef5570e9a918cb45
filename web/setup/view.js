// The dialog for a new game.

import { addShape, byId, element, find, onClicks, setText } from "../shell/dom.js";
import { MATCH_ME } from "./controller.js";
import { describeStrength } from "./opponents.js";

/** @import { Bot } from "../../export/javascript/types.d.ts" */
/** @import { Menu, SetupController } from "./controller.js" */

const TWO_PEOPLE = "";

export class SetupView {
  #setup;
  #dialog = find("#chooser", HTMLDialogElement);
  #form = byId("setup");
  #dial = find("#dial", HTMLInputElement);
  /**
   * The one whose choices are on screen. Building them again would lose the focus.
   * @type {Menu | null}
   */
  #menu = null;

  constructor(/** @type {SetupController} */ setup) {
    this.#setup = setup;
    setup.redraw = () => this.#draw();
    for (const button of this.#form.querySelectorAll("button")) {
      button.addEventListener("click", ignoreSecondClick);
    }
    onClicks({ earlier: () => setup.goBack(), cancel: () => setup.cancel() });
    this.#dial.addEventListener("input", () => setup.chooseLevel(this.#dial.valueAsNumber));
    this.#form.addEventListener("change", ({ target }) => this.#onChange(target));
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      setup.start();
    });
    this.#dialog.addEventListener("cancel", () => setup.cancel());
    // A browser may close it with no `cancel`. This event is late, so it may be open again by then.
    this.#dialog.addEventListener("close", () => {
      if (!this.#dialog.open) setup.cancel();
    });
  }

  #onChange(/** @type {EventTarget | null} */ target) {
    if (target instanceof HTMLSelectElement) {
      const [rows, cols] = target.value.split("x").map(Number);
      this.#setup.chooseBoard({ rows, cols });
    } else if (target instanceof HTMLInputElement) {
      const { name, value } = target;
      if (name === "seat") this.#setup.chooseSeat(Number(value));
      if (name === "opponent") this.#setup.chooseOpponent(value === TWO_PEOPLE ? null : value);
    }
  }

  #draw() {
    const setup = this.#setup;
    if (!setup.dialog) {
      this.#dialog.close();
      return;
    }
    const { menu, earlier } = setup.dialog;
    if (menu !== this.#menu) drawMenu(menu);
    this.#menu = menu;
    this.#check("opponent", setup.opponent ?? TWO_PEOPLE);
    this.#check("seat", String(setup.seat));
    this.#dial.max = String(menu.listing.bots.length);
    this.#dial.value = String(setup.level);
    this.#dial.setAttribute("aria-valuetext", setup.place);
    setText(byId("setting"), String(setup.level));
    setText(byId("start"), setup.startLabel);
    byId("between").classList.toggle("chosen", setup.isBetweenBots);
    find("#seats", HTMLFieldSetElement).disabled = setup.opponent === null;
    byId("warning").hidden = !setup.isGameAtStake;
    byId("earlier").hidden = !earlier;
    if (this.#dialog.open) return;
    this.#dialog.showModal();
    // So that an Enter which is held or repeated costs nothing.
    byId(setup.isGameAtStake ? "cancel" : "start").focus();
  }

  /** Between two bots no button has the value, so none is checked. */
  #check(/** @type {string} */ name, /** @type {string} */ value) {
    for (const input of this.#form.querySelectorAll("input")) {
      if (input.name === name) input.checked = input.value === value;
    }
  }
}

/** The second half of a double click on "New game" lands on whatever has come under it. */
function ignoreSecondClick(/** @type {MouseEvent} */ event) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function drawMenu(/** @type {Menu} */ menu) {
  const { bots, scripted, board, boards = [] } = menu.listing;
  const size = find("#size", HTMLSelectElement);
  size.replaceChildren(...boards.map((textContent) => element("option", { textContent })));
  size.value = `${board.rows}x${board.cols}`;
  byId("sizes").hidden = boards.length < 2;
  const matchMe = find(`#setup [value="${MATCH_ME}"]`, HTMLElement).closest("div");
  matchMe?.toggleAttribute("hidden", !menu.matching || bots.length < 2);
  byId("ladder").replaceChildren(...bots.map(ratedChoice));
  const others = scripted.map((name) => plainChoice(name, name));
  byId("others").replaceChildren(...others, plainChoice(TWO_PEOPLE, "Two people"));
  byId("between").hidden = bots.length < 2;
  drawHistory(menu);
}

function ratedChoice(/** @type {Bot} */ bot) {
  const choice = document.importNode(find("#bot", HTMLTemplateElement).content, true);
  const [input, note] = [find("input", HTMLInputElement, choice), describeStrength(bot)];
  input.value = bot.name;
  input.setAttribute("aria-label", `${bot.name}, level ${bot.level}, ${note}`);
  for (const [part, text] of Object.entries({ level: String(bot.level), name: bot.name, note })) {
    find(`.${part}`, HTMLElement, choice).textContent = text;
  }
  return choice;
}

function plainChoice(/** @type {string} */ value, /** @type {string} */ text) {
  const label = element("label");
  label.append(element("input", { type: "radio", name: "opponent", value }), text);
  return label;
}

/** One unit across for each game, and one down for each level. */
function drawHistory(/** @type {Menu} */ { listing, history: { levels, games } }) {
  byId("standing").hidden = !levels.length;
  if (!levels.length) return;
  const [graph, top, now] = [find("#history", SVGElement), listing.bots.length, levels.at(-1)];
  const played = games > 1 ? `${games} games` : "one game";
  byId("own-level").textContent = `Your level is ${now}, after ${played}.`;
  graph.replaceChildren();
  graph.setAttribute("viewBox", `-0.5 -0.5 ${levels.length} ${top}`);
  graph.setAttribute("aria-label", `Your level, game by game, from ${levels[0]} to ${now}`);
  for (let y = 0; y < top; y++) {
    addShape(graph, "path", { class: "even", d: `M-.5 ${y}h${levels.length}` });
  }
  const points = levels.map((level, n) => `${n} ${top - level}`);
  addShape(graph, "path", { class: "curve", d: `M${points.join("L")}` });
  addShape(graph, "path", { class: "now", d: `M${points.at(-1)}h0` });
}
