// The glossary's dialog, and the links into it.

import { glossary as entries } from "../words.js";
import { element, find, inlineButton } from "./dom.js";

export function glossaryLink(/** @type {string} */ term, /** @type {string} */ text) {
  return inlineButton(text, () => lookUp(term));
}

export function lookUp(/** @type {string} */ term) {
  const glossary = find("#glossary", HTMLDialogElement);
  const parts = Object.entries(entries).flatMap(([name, meaning]) => [
    element("dt", { textContent: name, className: name === term ? "sought" : "" }),
    element("dd", { textContent: meaning }),
  ]);
  find("dl", HTMLElement, glossary).replaceChildren(...parts);
  glossary.showModal();
  glossary.querySelector(".sought")?.scrollIntoView();
}
