// Choosing a line with a mouse or a finger: on the line, on its two dots, or by a drag between them.

import { BOX } from "./shapes.js";

/** @import { Dot } from "../../export/javascript/notation.js" */
/** @import { Grid } from "./grid.js" */

/**
 * @typedef {object} Listener
 * @property {(line: number) => void} line
 * @property {(box: number) => void} box
 * @property {(dot: number | null) => void} held The first of two dots, or none.
 */

const DRAG_REACH = 0.45; // in boxes, from a dot
const ECHO_MS = 400; // a click this soon after a handled tap is the same gesture

export class Pointer {
  #svg;
  #grid;
  #listener;
  /** @type {number | null} */
  #held = null;
  /** @type {Dot | null} */
  #pressed = null;
  #released = -Infinity;

  /** It replaces any earlier handler on the same element. */
  constructor(
    /** @type {SVGSVGElement} */ svg,
    /** @type {Grid} */ grid,
    /** @type {Listener} */ listener,
  ) {
    this.#svg = svg;
    this.#grid = grid;
    this.#listener = listener;
    svg.onpointerdown = (event) => {
      this.#pressed = event.isPrimary && !event.button ? this.#pointOf(event) : null;
    };
    svg.onpointercancel = svg.onpointerleave = () => {
      this.#pressed = null;
    };
    svg.onpointerup = (event) => {
      if (this.#pressed) this.#release(this.#pressed, this.#pointOf(event));
      this.#pressed = null;
      this.#released = event.timeStamp;
    };
  }

  /** Whether a click came with no pointer, as a screen reader's may. */
  missed(/** @type {Event} */ click) {
    return click.timeStamp - this.#released > ECHO_MS;
  }

  hold(/** @type {number | null} */ dot) {
    this.#held = dot;
    this.#listener.held(dot);
  }

  #release(/** @type {Dot} */ from, /** @type {Dot} */ to) {
    const [grid, held] = [this.#grid, this.#held];
    const [first, second] = [from, to].map((point) => grid.dotNear(point, DRAG_REACH));
    const [pressed, target] = [grid.pick(from), grid.pick(to)];
    const isTap = Math.hypot(to[0] - from[0], to[1] - from[1]) < DRAG_REACH;
    const isOnOne = pressed?.kind === target?.kind && pressed?.index === target?.index;
    this.hold(null);
    let line = isTap || second === null ? null : grid.lineBetween(first, second);
    if (line === null && pressed && (isTap || isOnOne)) {
      const { kind, index } = pressed;
      line = kind === "dot" ? grid.lineBetween(held, index) : kind === "line" ? index : null;
      if (kind === "box") this.#listener.box(index);
      if (kind === "dot" && line === null && index !== held) this.hold(index);
    }
    if (line !== null) this.#listener.line(line);
  }

  /** @returns {Dot} In boxes, from the top left dot. */
  #pointOf(/** @type {PointerEvent} */ { clientX, clientY }) {
    const toBoard = this.#svg.getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toBoard);
    return [y / BOX, x / BOX];
  }
}
