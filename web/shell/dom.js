// Making and finding elements, and the links into the glossary.

export const $ = (id) => document.getElementById(id);

export function element(name, properties = {}) {
  return Object.assign(document.createElement(name), properties);
}

export function addShape(parent, name, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) shape.setAttribute(key, value);
  return parent.appendChild(shape);
}

/** A button that stands in a sentence. */
export function offer(text, onclick) {
  return element("button", { type: "button", className: "inline", textContent: text, onclick });
}

export function glossaryLink(term, text = term) {
  return offer(text, () => lookUp(term));
}

export function lookUp(term) {
  $("glossary").showModal();
  for (const entry of $("glossary").querySelectorAll("dt")) {
    if (entry.classList.toggle("sought", entry.textContent === term)) entry.scrollIntoView();
  }
}
