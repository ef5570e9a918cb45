// The tabs, and what stands in for the game while the bots load.

import { byId, find, onClicks, setAttributes, setText } from "./dom.js";
import { lookUp } from "./glossary.js";

/** @import { ShellController, Tab } from "./controller.js" */

/** @type {Tab[]} */
const TABS = ["play", "lessons", "puzzles"];

const buttonOf = (/** @type {Tab} */ tab) => find(`nav [data-part="${tab}"]`, HTMLElement);

export class ShellView {
  #shell;

  constructor(/** @type {ShellController} */ shell) {
    this.#shell = shell;
    shell.redraw = () => this.#draw();
    for (const tab of TABS) buttonOf(tab).addEventListener("click", () => shell.show(tab));
    find("nav [data-term]", HTMLElement).addEventListener("click", () => lookUp("Rules"));
    onClicks({ reload: () => this.#loadAgain() });
  }

  #draw() {
    const { tab, stage, status, progress } = this.#shell;
    for (const each of TABS) setAttributes(buttonOf(each), { "aria-current": each === tab });
    byId("play").hidden = tab !== "play";
    byId("learn").hidden = tab === "play";
    byId("loading").hidden = stage === "ready";
    byId("game").hidden = stage !== "ready";
    byId("reload").hidden = stage !== "failed";
    setText(byId("waiting"), status);
    if (progress) {
      const { loaded, total } = progress;
      Object.assign(byId("progress"), { hidden: false, max: total, value: loaded });
    }
  }

  /** The button hides while it loads, so the focus must be put somewhere afterwards. */
  async #loadAgain() {
    await this.#shell.load();
    if (this.#shell.stage === "ready") find('#board [tabindex="0"]', SVGElement).focus();
    else byId("reload").focus();
  }
}
