// A review's controls, and its graph of the chances.

import { addShape, byId, find, onClicks } from "../shell/dom.js";

/** @import { ReviewController } from "./controller.js" */

export class ReviewView {
  #graph = find("#chances", SVGElement);
  #slider = find("#step", HTMLInputElement);
  /** @type {ReviewController | null} */
  #review = null;

  constructor(/** @type {() => void} */ focusBoard) {
    const showSlidersMove = (offset = 0) =>
      this.#review?.showMove(this.#slider.valueAsNumber + offset);
    this.#slider.addEventListener("input", () => showSlidersMove());
    onClicks({
      back: () => showSlidersMove(-1),
      forward: () => showSlidersMove(1),
      turning: () => this.#review?.showTurningPoint(),
      again: () => {
        this.#review?.tryAgain();
        focusBoard();
      },
      done: () => {
        this.#review?.leave();
        focusBoard();
      },
    });
  }

  show(/** @type {ReviewController | null} */ review) {
    const isNew = review !== this.#review;
    this.#review = review;
    byId("reviewing").hidden = !review;
    if (!review) return;
    if (isNew) drawGraph(this.#graph, review);
    find(".cursor", SVGElement, this.#graph).setAttribute("d", `M${review.number} 0v1`);
    this.#slider.max = String(review.moves.length);
    this.#slider.valueAsNumber = review.number;
    if (isNew) this.#slider.focus();
  }
}

/**
 * One unit across for each move, and one down for all the chances.
 * @type {(graph: SVGElement, review: ReviewController) => void}
 */
function drawGraph(graph, { chances, seat, whose, slips, turning }) {
  const last = chances.length - 1;
  const at = (/** @type {number} */ number) => `${number} ${1 - chances[number]}`;
  graph.replaceChildren();
  graph.setAttribute("viewBox", `0 0 ${last} 1`);
  graph.setAttribute("aria-label", `${whose} chance of winning, move by move`);
  const [own, other] = seat ? ["red", "blue"] : ["blue", "red"];
  const curve = chances.map((_, number) => at(number)).join("L");
  addShape(graph, "path", { class: `area ${other}`, d: `M0 0L${curve}L${last} 0z` });
  addShape(graph, "path", { class: `area ${own}`, d: `M0 1L${curve}L${last} 1z` });
  addShape(graph, "path", { class: "even", d: `M0 .5h${last}` });
  addShape(graph, "path", { class: "curve", d: `M${curve}` });
  for (const number of slips) addShape(graph, "path", { class: "slip", d: `M${at(number)}h0` });
  if (turning) addShape(graph, "path", { class: "slip turning", d: `M${at(turning)}h0` });
  addShape(graph, "path", { class: "cursor" });
}
