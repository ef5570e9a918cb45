// Making and finding elements.

/**
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @param {ParentNode} parent
 */
export function find(selector, kind, parent = document) {
  const found = parent.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${kind.name} at ${selector}`);
}

export function byId(/** @type {string} */ id) {
  return find(`#${id}`, HTMLElement);
}

/** Calls each action when the element with its key as id is clicked. */
export function onClicks(/** @type {Record<string, () => unknown>} */ actions) {
  for (const [id, act] of Object.entries(actions)) byId(id).addEventListener("click", () => act());
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Partial<HTMLElementTagNameMap[Name]>} properties
 * @returns {HTMLElementTagNameMap[Name]}
 */
export function element(name, properties = {}) {
  return Object.assign(document.createElement(name), properties);
}

/** @type {(target: Element, attributes: Record<string, string | number | boolean>) => void} */
export function setAttributes(target, attributes) {
  for (const [key, value] of Object.entries(attributes)) target.setAttribute(key, String(value));
}

/** Leaves the same text alone, which a screen reader would otherwise announce again. */
export function setText(/** @type {Element} */ target, /** @type {string} */ text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {Element} parent
 * @param {keyof SVGElementTagNameMap} name
 * @param {Record<string, string | number | boolean>} attributes
 * @returns {SVGElement}
 */
export function addShape(parent, name, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", name);
  setAttributes(shape, attributes);
  return parent.appendChild(shape);
}

/** A button that stands in a sentence. */
export function inlineButton(/** @type {string} */ text, /** @type {() => void} */ onclick) {
  return element("button", { type: "button", className: "inline", textContent: text, onclick });
}

/**
 * The button opens the menu. Any click closes the menu first, so that the chosen action may move
 * the focus.
 */
export function addMenu(/** @type {string} */ button, /** @type {string} */ id) {
  const menu = find(`#${id}`, HTMLDialogElement);
  byId(button).addEventListener("click", () => menu.showModal());
  menu.addEventListener("click", () => menu.close(), true);
}

/** The list may be open, so it is built again only if it changed. */
export function setOptions(/** @type {HTMLSelectElement} */ list, /** @type {string[]} */ texts) {
  const shown = Array.from(list.options, (option) => option.textContent);
  if (shown.join("\n") === texts.join("\n")) return;
  list.replaceChildren(...texts.map((textContent) => element("option", { textContent })));
}

/** Not `disabled`, which would throw the keyboard's focus off a button. */
export function setUsable(/** @type {Record<string, unknown>} */ byIds) {
  for (const [id, is] of Object.entries(byIds)) setAttributes(byId(id), { "aria-disabled": !is });
}

export function setShown(/** @type {Record<string, unknown>} */ byIds) {
  for (const [id, isShown] of Object.entries(byIds)) byId(id).hidden = !isShown;
}
