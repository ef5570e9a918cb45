// A message, which a screen reader announces as it changes.

import { byId, element, inlineButton } from "./dom.js";

/** @import { Part } from "../types.d.ts" */

export class MessageView {
  #box;
  #refocus;
  /** @type {Part[]} */
  #message = [];
  #partsShown = 0;

  /**
   * @param {string} id
   * @param {() => void} refocus Is called after a button, which goes with its message.
   */
  constructor(id, refocus) {
    this.#box = byId(id);
    this.#refocus = refocus;
  }

  /**
   * Shows a message. If it is the same list with more parts, a screen reader hears only the new
   * ones.
   */
  show(/** @type {Part[]} */ message) {
    if (message !== this.#message) {
      this.#box.replaceChildren();
      this.#message = message;
      this.#partsShown = 0;
    }
    for (const part of message.slice(this.#partsShown)) this.#add(part);
    this.#partsShown = message.length;
  }

  #add(/** @type {Part} */ part) {
    const box = this.#box;
    if (typeof part === "string") {
      box.append(part, " ");
    } else if (part.kind === "spoken") {
      box.append(element("span", { className: "spoken", textContent: part.text }));
    } else if (part.kind === "lead") {
      box.append(element("b", { textContent: part.text }), " ");
    } else if (part.kind === "choice") {
      const choose = () => {
        this.#refocus();
        part.act();
      };
      box.append(inlineButton(part.text, choose), " ");
    } else {
      const link = element("input", { value: part.text, readOnly: true });
      link.setAttribute("aria-label", part.label ?? "The link");
      box.append(link, " ");
      if (!part.copied) link.select();
    }
  }
}
