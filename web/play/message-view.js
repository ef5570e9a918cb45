// The message under the board, which a screen reader announces as it changes.

import { byId, element, inlineButton } from "../shell/dom.js";
import { glossaryLink } from "../shell/glossary.js";

/** @import { Part } from "../types.d.ts" */
/** @typedef {{ focusBoard(): void, newGame(): void }} Actions */

export class MessageView {
  #box = byId("message");
  #actions;
  /** @type {Part[]} */
  #message = [];
  #partsShown = 0;

  constructor(/** @type {Actions} */ actions) {
    this.#actions = actions;
  }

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
    } else if (part.kind === "term") {
      box.append(glossaryLink(part.term, part.text), " ");
    } else if (part.kind === "new game") {
      box.append(inlineButton(part.text, this.#actions.newGame), " ");
    } else if (part.kind === "choice") {
      const choose = () => {
        part.act();
        this.#actions.focusBoard(); // the button goes with its message
      };
      box.append(inlineButton(part.text, choose), " ");
    } else {
      const link = element("input", { value: part.text, readOnly: true });
      link.setAttribute("aria-label", "The link");
      box.append(link, " ");
      if (!part.copied) link.select();
    }
  }
}
