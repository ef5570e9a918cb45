// The dialog for a new game.

import { formatSize } from "../board/game.js";
import { byId, find, onClicks, setOptions, setShown, setText } from "../shell/dom.js";
import { STRANGER, TWO_PEOPLE } from "./controller.js";
import { drawFace } from "./faces.js";
import { drawLevels } from "./level-view.js";
import { describeWay, fullStrength } from "./opponents.js";

/** @import { Listing } from "../types.d.ts" */
/** @import { SetupController, Sort } from "./controller.js" */

export class SetupView {
  #setup;
  #dialog = find("#chooser", HTMLDialogElement);
  #form = byId("setup");
  #dial = find("#dial", HTMLInputElement);
  #size = find("#size", HTMLSelectElement);
  #options = find("#options", HTMLDetailsElement);
  #choices = find(".scrolls", HTMLElement, this.#form);
  /**
   * The listing that is on screen. Building its choices again would lose the focus.
   * @type {Listing | null}
   */
  #listing = null;

  constructor(/** @type {SetupController} */ setup) {
    this.#setup = setup;
    setup.redraw = () => this.#draw();
    onClicks({ cancel: () => setup.cancel() });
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
    this.#choices.addEventListener("scroll", () => this.#markMore());
    this.#options.addEventListener("toggle", () => this.#markMore());
    addEventListener("resize", () => this.#markMore());
  }

  #onChange(/** @type {EventTarget | null} */ target) {
    if (target instanceof HTMLSelectElement) {
      const [rows, cols] = target.value.split("x").map(Number);
      this.#setup.chooseBoard({ rows, cols });
    } else if (target instanceof HTMLInputElement) {
      const { name, value, checked } = target;
      if (name === "sort") this.#setup.chooseSort(/** @type {Sort} */ (value));
      if (name === "seat") this.#setup.choose({ seat: Number(value) });
      if (name === "guarded") this.#setup.choose({ guarded: checked });
      if (name === "opponent") this.#setup.chooseOpponent(value);
    }
  }

  #draw() {
    const setup = this.#setup;
    const { listing } = setup;
    if (!setup.isOpen) {
      this.#dialog.close();
      return;
    }
    if (listing !== this.#listing) drawMenu(listing);
    this.#listing = listing;
    drawLevels(listing, setup.standings.history(listing));
    setOptions(this.#size, listing.boards ?? []);
    this.#size.value = formatSize(setup.awaited ?? listing.board);
    this.#check("sort", setup.sort);
    this.#check("opponent", setup.opponent);
    this.#check("seat", String(setup.seat));
    this.#check("guarded", String(setup.guarded));
    this.#dial.max = String(listing.bots.length);
    this.#dial.value = String(setup.level);
    this.#dial.setAttribute("aria-valuetext", setup.place);
    setText(byId("setting"), String(setup.level));
    setText(byId("start"), setup.startLabel);
    setText(byId("warning"), setup.trouble);
    byId("between").classList.toggle("chosen", setup.isBetweenBots);
    setText(byId("chosen-way"), describeWay(listing, setup.opponent));
    setShown({
      "with-bot": setup.isBot,
      "with-friend": setup.sort === "friend",
      "with-stranger": setup.sort === "stranger",
      "other-bots": setup.isBot,
      guard: setup.isBot && listing.coach,
      seats: ![TWO_PEOPLE, STRANGER].includes(setup.opponent),
    });
    if (!this.#dialog.open) {
      this.#options.open = setup.isUnusual;
      this.#dialog.showModal();
      this.#choices.scrollTop = 0;
      byId("start").focus();
    }
    this.#markMore();
  }

  /** Shows that there is more to scroll to, since phones draw no scroll bar. */
  #markMore() {
    const { scrollTop, clientHeight, scrollHeight } = this.#choices;
    byId("more").hidden = scrollTop + clientHeight > scrollHeight - 8;
  }

  /** Between two bots no button has the value, so none is checked. */
  #check(/** @type {string} */ name, /** @type {string} */ value) {
    for (const input of this.#form.querySelectorAll("input")) {
      if (input.name === name) input.checked = input.value === value;
    }
  }
}

function drawMenu(/** @type {Listing} */ listing) {
  const { bots, scripted, boards = [], live } = listing;
  const [hasDial, full] = [bots.length > 1, fullStrength(listing)];
  setShown({ sizes: boards.length > 1, matching: hasDial, between: hasDial });
  setShown({ "live-friend": live, "live-stranger": live });
  byId("ladder").replaceChildren(...bots.map(({ name }, n) => botChoice(listing, name, n + 1)));
  const others = [...(full ? [full] : []), ...scripted];
  byId("others").replaceChildren(...others.map((name) => botChoice(listing, name)));
}

/** @type {(listing: Listing, name: string, level?: number) => Node} */
function botChoice(listing, name, level) {
  const choice = document.importNode(find("#bot", HTMLTemplateElement).content, true);
  const part = (/** @type {string} */ kind) => find(`.${kind}`, HTMLElement, choice);
  find("input", HTMLInputElement, choice).value = name;
  drawFace(part("face"), name);
  setText(part("rung"), String(level ?? ""));
  setText(part("name"), name);
  setText(part("way"), describeWay(listing, name));
  return choice;
}
