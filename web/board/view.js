// The board on screen. Each line is a button, and arrow keys move between them.

import { cornerOf, formatMove } from "../../export/javascript/notation.js";
import { find, setAttributes } from "../shell/dom.js";
import { chainsOf } from "./chains.js";
import { isSameSize, SEATS } from "./game.js";
import { Grid } from "./grid.js";
import { Pointer } from "./pointer.js";
import * as shapes from "./shapes.js";

/** @import { Board } from "../../export/javascript/board.js" */
/** @import { Game } from "./game.js" */

/**
 * @typedef {object} Marks
 * @property {boolean} [open] Whether the player may draw.
 * @property {boolean} [erasable] Whether they may choose a drawn line too.
 * @property {number | null} [hinted] A free line that is advised.
 * @property {number} [wrong] A drawn line that was a mistake.
 * @property {number} [good] A drawn line that is the better one.
 * @property {boolean} [chains]
 * @property {Map<number, import("../types.d.ts").Label>} [values]
 */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @type {Record<string, string>} */
const MARKS = { last: "the last line", hinted: "the hint", wrong: "the mistake" };

const colour = (/** @type {number} */ seat) => SEATS[seat]?.toLowerCase() ?? "given";

export class BoardView {
  #svg;
  #choose;
  #chooseBox;
  /** @type {Drawing | null} */
  #drawing = null;

  /**
   * @param {string} id
   * @param {(line: number) => void} choose Is called with the line that the player picks.
   * @param {(box: number) => void} chooseBox
   */
  constructor(id, choose, chooseBox = () => {}) {
    this.#svg = find(`#${id}`, SVGSVGElement);
    this.#choose = choose;
    this.#chooseBox = chooseBox;
  }

  show(/** @type {Game} */ game, /** @type {Marks} */ marks) {
    if (!this.#drawing || !isSameSize(this.#drawing.board, game.board)) {
      this.#drawing = new Drawing(this.#svg, game.board, this.#choose, this.#chooseBox);
    }
    this.#drawing.show(game, marks);
  }

  focus() {
    find('[tabindex="0"]', SVGElement, this.#svg).focus();
  }
}

/** A small board to look at, with its chains. */
export function drawPicture(
  /** @type {SVGSVGElement} */ svg,
  /** @type {Game} */ game,
  /** @type {Marks} */ marks,
) {
  const nothing = () => {};
  new Drawing(svg, game.board, nothing, nothing).show(game, { ...marks, chains: true });
  svg.setAttribute("viewBox", shapes.viewBoxOf(game.board, 22, 22));
}

/** The shapes for one size of board. */
class Drawing {
  #choose;
  #grid;
  #pointer;
  #boxes;
  #chains;
  #values;
  /** @type {SVGElement[]} */
  #lines = [];
  #shown = "";

  /**
   * @param {SVGSVGElement} svg
   * @param {Board} board
   * @param {(line: number) => void} choose
   * @param {(box: number) => void} chooseBox
   */
  constructor(svg, board, choose, chooseBox) {
    this.board = board;
    this.#choose = choose;
    const grid = new Grid(board);
    this.#grid = grid;
    svg.replaceChildren();
    svg.setAttribute("viewBox", shapes.viewBoxOf(board));

    const under = shapes.addLayer(svg);
    this.#boxes = board.boxes.map((_, box) => shapes.addBox(under, cornerOf(board, box)));
    this.#chains = shapes.addLayer(svg);
    // Lines go in reading order, which is the order that a screen reader steps through them in.
    for (const line of grid.rows.flat()) this.#lines[line] = this.#addLine(svg, line);
    const over = shapes.addLayer(svg);
    shapes.addCoordinates(over, grid.dots);
    const dots = grid.dots.map((place) => shapes.addDot(over, place));
    this.#values = shapes.addLayer(svg);
    const held = (/** @type {number | null} */ first) => {
      for (const [dot, shape] of dots.entries()) {
        shape.classList.toggle("held", dot === first);
        shape.classList.toggle("next", first !== null && grid.lineBetween(first, dot) !== null);
      }
    };
    this.#pointer = new Pointer(svg, grid, { line: choose, box: chooseBox, held });
    this.#setTabStop(0);
  }

  /** @type {(game: Game, marks: Marks) => void} */
  show(game, { open, erasable, hinted, wrong, good, chains, values }) {
    if (String(game.drawnBy) !== this.#shown) this.#pointer.hold(null);
    this.#shown = String(game.drawnBy);
    const last = (wrong ?? good) === undefined ? game.moves.at(-1)?.line : null;
    this.#values.replaceChildren();
    for (const [line, button] of this.#lines.entries()) {
      const [seat, value] = [game.drawnBy[line], values?.get(line)];
      const [mark] =
        Object.entries({ last, hinted, wrong, good }).find(([, n]) => n === line) ?? [];
      const words = [
        formatMove(game.board, line),
        stateOf(seat),
        mark && MARKS[mark],
        value?.spoken,
      ];
      setAttributes(button, {
        class: ["line", colour(seat ?? game.mover), seat === null ? "" : "drawn", mark].join(" "),
        "aria-disabled": !open || (seat !== null && !erasable),
        "aria-label": words.filter(Boolean).join(", "),
      });
      if (value?.text) shapes.addLabel(this.#values, this.#grid.ends[line], value);
    }
    for (const [box, { group, initial }] of this.#boxes.entries()) {
      const seat = game.owners[box];
      group.setAttribute("class", seat === null ? "box" : `box taken ${colour(seat)}`);
      initial.textContent = seat === null ? "" : SEATS[seat][0];
    }
    this.#chains.replaceChildren();
    if (chains) for (const chain of chainsOf(game)) shapes.addChain(this.#chains, game, chain);
  }

  #addLine(/** @type {SVGElement} */ svg, /** @type {number} */ line) {
    const button = shapes.addLine(svg, this.#grid.ends[line]);
    button.addEventListener("click", (event) => {
      if (this.#pointer.missed(event)) this.#choose(line);
    });
    button.addEventListener("focus", () => this.#setTabStop(line));
    button.addEventListener("keydown", (event) => this.#onKey(event, line));
    return button;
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

function stateOf(/** @type {number | null} */ seat) {
  if (seat === null) return "free";
  return SEATS[seat] ? `drawn by ${SEATS[seat]}` : "drawn";
}
