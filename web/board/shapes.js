// The SVG shapes that a board is drawn from.

import { cornerOf, dotsOf, formatColumn } from "../../export/javascript/notation.js";
import { addShape as add } from "../shell/dom.js";

/** @import { Dot } from "../../export/javascript/notation.js" */
/** @import { Size } from "../../export/javascript/types.d.ts" */
/** @import { Chain } from "./chains.js" */
/** @import { Game } from "./game.js" */
/** @import { Label } from "../types.d.ts" */

export const BOX = 100;

/** The wider margin holds the coordinates. */
export function viewBoxOf(/** @type {Size} */ { rows, cols }, before = 56, after = 38) {
  return [-before, -before, cols * BOX + before + after, rows * BOX + before + after].join(" ");
}

export function addLayer(/** @type {Element} */ parent) {
  return add(parent, "g", { class: "decoration", "aria-hidden": true });
}

export function addBox(/** @type {Element} */ parent, /** @type {Dot} */ [row, col]) {
  const group = add(parent, "g", { transform: `translate(${col * BOX} ${row * BOX})` });
  add(group, "rect", { class: "fill", width: BOX, height: BOX });
  add(group, "rect", { class: "badge", x: 28, y: 28, width: 44, height: 44, rx: 5 });
  return { group, initial: add(group, "text", { x: 50, y: 50 }) };
}

export function addLine(/** @type {Element} */ parent, /** @type {Dot[]} */ ends) {
  const [x, y] = middle(ends);
  const turn = ends[0][0] === ends[1][0] ? 0 : 90;
  const transform = `translate(${x} ${y}) rotate(${turn})`;
  const button = add(parent, "g", { role: "button", transform });
  // The diamonds tile the board, so a pointer lights up the nearest line.
  add(button, "path", { class: "target", d: "M-50 0 0-50 50 0 0 50z" });
  add(button, "line", { class: "halo decoration", x1: -32, x2: 32 });
  add(button, "line", { class: "stroke decoration", x1: -48, x2: 48 });
  add(button, "path", { class: "sign decoration", d: "M-14 0 0-14 14 0 0 14z" });
  return button;
}

export function addCoordinates(/** @type {Element} */ parent, /** @type {Dot[]} */ dots) {
  for (const [row, col] of dots) {
    if (!row) add(parent, "text", { x: col * BOX, y: -33 }).textContent = formatColumn(col);
    if (!col) add(parent, "text", { x: -33, y: row * BOX }).textContent = String(row + 1);
  }
}

export function addDot(/** @type {Element} */ parent, /** @type {Dot} */ [row, col]) {
  return add(parent, "circle", { class: "dot", cx: col * BOX, cy: row * BOX, r: 9 });
}

/** @type {(parent: Element, ends: Dot[], label: Label) => void} */
export function addLabel(parent, ends, { text, kind }) {
  const group = add(parent, "g", {
    class: `value ${kind}`,
    transform: `translate(${middle(ends)})`,
  });
  add(group, "rect", { x: -31, y: -17, width: 62, height: 34, rx: 12 });
  add(group, "text", {}).textContent = text;
}

/**
 * Draws a band through the middle of a chain's boxes, with its length.
 * @type {(parent: Element, game: Game, chain: Chain) => void}
 */
export function addChain(parent, game, { boxes, kind }) {
  const group = add(parent, "g", { class: `chain ${kind}` });
  const centres = boxes.map((box) => centre(cornerOf(game.board, box)));
  const strokes = boxes.flatMap((box, n) =>
    game.freeSides(box).map((line) => `M${centres[n]}L${middle(dotsOf(game.board, line))}`),
  );
  add(group, "path", { d: strokes.join("") });
  const [x, y] = centres[0];
  add(group, "text", { x, y }).textContent = String(boxes.length);
}

function centre(/** @type {Dot} */ [row, col]) {
  return [(col + 0.5) * BOX, (row + 0.5) * BOX];
}

function middle(/** @type {Dot[]} */ [first, second]) {
  return [1, 0].map((axis) => ((first[axis] + second[axis]) * BOX) / 2);
}
