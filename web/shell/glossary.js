// The glossary's dialog, and the links into it.

import { find, inlineButton } from "./dom.js";

export function glossaryLink(/** @type {string} */ term, /** @type {string} */ text) {
  return inlineButton(text, () => lookUp(term));
}

export function lookUp(/** @type {string} */ term) {
  const glossary = find("#glossary", HTMLDialogElement);
  glossary.showModal();
  for (const entry of glossary.querySelectorAll("dt")) {
    if (entry.classList.toggle("sought", entry.textContent === term)) entry.scrollIntoView();
  }
}
