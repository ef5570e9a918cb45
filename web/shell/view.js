// The tabs, a notice, and what stands in for the screens while they load.

import { notes, shell as words } from "../words.js";
import { byId, find, onClicks, setAttributes, setText } from "./dom.js";
import { lookUp } from "./glossary.js";

/** @import { ShellController, Tab } from "./controller.js" */

/** @type {Record<Tab, string>} */
const SECTIONS = {
  play: "game",
  games: "games",
  analysis: "analysis",
  lessons: "learn",
  puzzles: "learn",
};
const TABS = /** @type {Tab[]} */ (Object.keys(SECTIONS));

const buttonOf = (/** @type {Tab} */ tab) => find(`nav [data-part="${tab}"]`, HTMLElement);

export class ShellView {
  #shell;

  constructor(/** @type {ShellController} */ shell) {
    this.#shell = shell;
    shell.redraw = () => this.#draw();
    for (const tab of TABS) buttonOf(tab).addEventListener("click", () => shell.show(tab));
    find("nav [data-term]", HTMLElement).addEventListener("click", () => lookUp("Rules"));
    onClicks({ reload: () => this.#loadAgain(), dismiss: () => shell.tell("") });
    for (const each of document.querySelectorAll("[data-note]")) {
      setText(each, notes[String(each.getAttribute("data-note"))]);
    }
  }

  #draw() {
    const { tab, stage, status, notice, progress } = this.#shell;
    for (const each of TABS) {
      setAttributes(buttonOf(each), { "aria-current": each === tab });
      byId(SECTIONS[each]).hidden = stage !== "ready" || SECTIONS[each] !== SECTIONS[tab];
    }
    byId("loading").hidden = stage === "ready";
    byId("reload").hidden = stage !== "failed";
    byId("notice").hidden = !notice;
    byId("download-state").hidden = !progress;
    setText(byId("waiting"), status);
    setText(byId("news"), notice);
    if (!progress) return;
    const [loaded, total] = [progress.loaded, progress.total].map((n) => (n / 1e6).toFixed(1));
    Object.assign(byId("progress"), { max: progress.total, value: progress.loaded });
    setText(byId("loaded"), words.downloading(loaded, total));
  }

  /** The button hides while it loads, so the focus must be put somewhere afterwards. */
  async #loadAgain() {
    await this.#shell.load();
    (this.#shell.stage === "ready" ? buttonOf(this.#shell.tab) : byId("reload")).focus();
  }
}
