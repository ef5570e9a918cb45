// Which tab is open, what the address says, and what the page as a whole has to tell.

import { shell as words } from "../words.js";
import { messageOf } from "./errors.js";

/** @import { Address, Listing, Place, Screen } from "../types.d.ts" */
/** @typedef {"play" | "games" | "analysis" | "lessons" | "puzzles"} Tab */

/**
 * The tab for a fragment's first word. Any other fragment is a game's.
 * @type {Map<string, Tab>}
 */
const TABS = new Map([
  ["games", "games"],
  ["position", "analysis"],
  ["lesson", "lessons"],
  ["puzzle", "puzzles"],
]);

export class ShellController {
  /** The view replaces this with its own redraw. */
  redraw = () => {};
  onProgress = () => {};
  /** @type {Tab} */
  tab = "play";
  /** @type {"loading" | "failed" | "ready"} */
  stage = "loading";
  /** The message that is shown until the screens are ready. */
  status = "";
  /** A message that stays over every tab until it is closed. */
  notice = "";
  /**
   * The progress of a download that a bot waits for, in bytes.
   * @type {{ loaded: number, total: number } | null}
   */
  progress = null;
  #address;
  #list;
  #build;
  /** @type {Record<Tab, Screen> | null} */
  #screens = null;
  /** Whether the tab has changed since the address did. */
  #hasMoved = false;

  /**
   * @param {Address} address
   * @param {() => Promise<Listing>} list
   * @param {(listing: Listing) => Record<Tab, Screen>} build
   */
  constructor(address, list, build) {
    this.#address = address;
    this.#list = list;
    this.#build = build;
  }

  async load() {
    this.stage = "loading";
    this.status = words.loading;
    this.redraw();
    try {
      this.#screens = this.#build(await this.#list());
    } catch (error) {
      this.stage = "failed";
      this.status = words.notLoaded(messageOf(error));
      return this.redraw();
    }
    this.stage = "ready";
    return this.followAddress();
  }

  /** After a link, a reload or Back. */
  followAddress() {
    const { fragment, isOwn } = this.#address;
    this.tab = TABS.get(/[a-z]+|$/.exec(fragment.toLowerCase())?.[0] ?? "") ?? "play";
    this.#hasMoved = false;
    this.redraw();
    this.#screens?.[this.tab].enter(fragment, isOwn);
  }

  /** Shows a tab. `enter` replaces the screen's own `enter`. */
  show(/** @type {Tab} */ tab, enter = () => this.#screens?.[tab].enter(null, true)) {
    this.#hasMoved ||= tab !== this.tab;
    this.tab = tab;
    this.redraw();
    enter();
  }

  /** @returns {Place} Only the open tab has a say in the address. */
  placeOf(/** @type {Tab} */ tab) {
    return (fragment, isNew = false) => {
      if (tab !== this.tab) return;
      this.#address.write(fragment, isNew || this.#hasMoved);
      this.#hasMoved = false;
    };
  }

  tell(/** @type {string} */ notice) {
    this.notice = notice;
    this.redraw();
  }

  showProgress(/** @type {number} */ loaded, /** @type {number} */ total) {
    this.progress = loaded < total ? { loaded, total } : null;
    this.onProgress();
    this.redraw();
  }
}
