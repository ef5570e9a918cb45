// The board on screen. Each line is a button, and arrow keys move between them.

import { cornerOf, formatMove } from "../../export/javascript/notation.js";
import { addShape, find, setAttributes } from "../shell/dom.js";
import { chainsOf } from "./chains.js";
import { SEATS } from "./game.js";
import { Grid } from "./grid.js";
import * as shapes from "./shapes.js";

/** @import { Board } from "../../export/javascript/board.js" */
/** @import { Game } from "./game.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const colour = (/** @type {number} */ seat) => SEATS[seat]?.toLowerCase() ?? "given";

export class BoardView {
  #svg;
  #choose;
  #grid;
  #boxes;
  #chains;
  #dots;
  /** @type {SVGElement[]} */
  #lines = [];
  /**
   * The dot that was tapped first, of the two that pick a line.
   * @type {number | null}
   */
  #held = null;

  /**
   * @param {SVGElement} svg
   * @param {Board} board
   * @param {(line: number) => void} choose Is called with the line that the player picks.
   */
  constructor(svg, board, choose) {
    this.#svg = svg;
    this.#choose = choose;
    this.#grid = new Grid(board);
    svg.replaceChildren();
    svg.setAttribute("viewBox", shapes.viewBoxOf(board));

    const corners = board.boxes.map((_, box) => cornerOf(board, box));
    const under = shapes.addLayer(svg);
    this.#boxes = corners.map((corner) => shapes.addBox(under, corner));
    this.#chains = shapes.addLayer(svg);
    // Lines go in reading order, which is the order that a screen reader steps through them in.
    for (const line of this.#grid.rows.flat()) this.#lines[line] = this.#addLine(line);
    shapes.addLabels(shapes.addLayer(svg), this.#grid.dots);
    // These lie over the lines' ends and the boxes' middles, where a tap could mean any of four.
    const over = addShape(svg, "g", { "aria-hidden": true });
    for (const corner of corners) shapes.addBoxCover(over, corner);
    this.#dots = this.#grid.dots.map((place, dot) => {
      const shape = shapes.addDot(over, place);
      shape.addEventListener("click", () => this.#onDot(dot));
      return shape;
    });
    this.#setTabStop(0);
  }

  /**
   * @param {Game} game
   * @param {{ open: boolean, hinted: number | null, chains?: boolean }} marks
   *   The board is `open` while the player may draw on it.
   */
  show(game, { open, hinted, chains = false }) {
    const last = game.moves.at(-1)?.line;
    for (const [line, button] of this.#lines.entries()) {
      const seat = game.drawnBy[line];
      const marks = { drawn: seat !== null, last: line === last, hinted: line === hinted };
      const classes = Object.entries(marks).flatMap(([mark, isOn]) => (isOn ? [mark] : []));
      setAttributes(button, {
        class: ["line", colour(seat ?? game.mover), ...classes].join(" "),
        "aria-disabled": marks.drawn || !open,
        "aria-label": `${formatMove(game.board, line)}, ${describeLine(seat, marks)}`,
      });
    }
    for (const [box, { group, initial }] of this.#boxes.entries()) {
      const seat = game.owners[box];
      group.setAttribute("class", seat === null ? "box" : `box ${colour(seat)}`);
      initial.textContent = seat === null ? "" : (SEATS[seat]?.[0] ?? "");
    }
    this.#chains.replaceChildren();
    if (chains) for (const chain of chainsOf(game)) shapes.addChain(this.#chains, game, chain);
  }

  focus() {
    find('[tabindex="0"]', SVGElement, this.#svg).focus();
  }

  #addLine(/** @type {number} */ line) {
    const button = shapes.addLine(this.#svg, this.#grid.ends[line]);
    button.addEventListener("click", () => {
      this.#hold(null);
      this.#choose(line);
    });
    button.addEventListener("focus", () => this.#setTabStop(line));
    button.addEventListener("keydown", (event) => this.#onKey(event, line));
    return button;
  }

  #onDot(/** @type {number} */ dot) {
    const line = this.#grid.lineBetween(this.#held, dot);
    this.#hold(line === null && dot !== this.#held ? dot : null);
    if (line !== null) this.#choose(line);
  }

  #hold(/** @type {number | null} */ held) {
    this.#held = held;
    for (const [dot, shape] of this.#dots.entries()) {
      shape.classList.toggle("held", dot === held);
      shape.classList.toggle("next", this.#grid.lineBetween(held, dot) !== null);
    }
  }

  #setTabStop(/** @type {number} */ stop) {
    for (const [line, button] of this.#lines.entries()) {
      setAttributes(button, { tabindex: line === stop ? 0 : -1 });
    }
  }

  #onKey(/** @type {KeyboardEvent} */ event, /** @type {number} */ line) {
    const { key, altKey, ctrlKey, metaKey } = event;
    if (altKey || ctrlKey || metaKey) return;
    if (key === "Enter" || key === " ") this.#choose(line);
    else if (key in ARROWS) this.#lines[this.#grid.beside(line, ARROWS[key])].focus();
    else return;
    event.preventDefault();
  }
}

/** @type {(seat: number | null, marks: { last: boolean, hinted: boolean }) => string} */
function describeLine(seat, { last, hinted }) {
  let state = "free";
  if (seat !== null) state = SEATS[seat] ? `drawn by ${SEATS[seat]}` : "drawn";
  if (last) return `${state}, the last line`;
  return hinted ? `${state}, the hint` : state;
}
