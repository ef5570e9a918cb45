// A review's controls, its two small boards, and its graph of the chances.

import { drawPicture } from "../board/view.js";
import * as dom from "../shell/dom.js";

/** @import { ReviewController } from "./controller.js" */

const { addShape, byId, find, setText } = dom;

export class ReviewView {
  #graph = find("#chances", SVGElement);
  #slider = find("#step", HTMLInputElement);
  /** @type {ReviewController | null} */
  #review = null;

  constructor(/** @type {() => void} */ focusBoard) {
    const showSlidersMove = (offset = 0) =>
      this.#review?.showMove(this.#slider.valueAsNumber + offset);
    this.#slider.addEventListener("input", () => showSlidersMove());
    dom.onClicks({
      back: () => showSlidersMove(-1),
      forward: () => showSlidersMove(1),
      "next-mistake": () => this.#review?.showNextMistake(),
      better: () => this.#review?.showBetter(),
      explore: () => this.#review?.analyze(),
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
    const [isNew, endings] = [review !== this.#review, review?.endings ?? []];
    this.#review = review;
    dom.setShown({ reviewing: review, done: review, endings: endings.length });
    if (!review) return;
    if (isNew) drawGraph(this.#graph, review);
    for (const [n, { game, marks, title, caption }] of endings.entries()) {
      const figure = byId("endings").children[n];
      drawPicture(find("svg", SVGSVGElement, figure), game, marks);
      setText(find(".title", HTMLElement, figure), title);
      setText(find("b", HTMLElement, figure), caption);
    }
    find(".cursor", SVGElement, this.#graph).setAttribute("d", `M${review.number} 0v1`);
    this.#slider.max = String(review.moves.length);
    this.#slider.valueAsNumber = review.number;
    const { mistakes, mistake, imagined } = review;
    dom.setUsable({ "next-mistake": mistakes.size > (mistake ? 1 : 0), better: mistake });
    dom.setAttributes(byId("better"), { "aria-pressed": imagined !== null });
    if (isNew) this.#slider.focus();
  }
}

/**
 * One unit across for each move, and one down for all the chances.
 * @type {(graph: SVGElement, review: ReviewController) => void}
 */
function drawGraph(graph, { chances, seat, graphLabel, mistakes, turning, solved }) {
  const last = chances.length - 1;
  const at = (/** @type {number} */ number) => `${number} ${1 - chances[number]}`;
  graph.replaceChildren();
  dom.setAttributes(graph, { viewBox: `0 0 ${last} 1`, "aria-label": graphLabel });
  const [own, other] = seat ? ["red", "blue"] : ["blue", "red"];
  const points = chances.map((_, number) => at(number));
  const curve = points.join("L");
  addShape(graph, "path", { class: `area ${other}`, d: `M0 0L${curve}L${last} 0z` });
  addShape(graph, "path", { class: `area ${own}`, d: `M0 1L${curve}L${last} 1z` });
  addShape(graph, "path", { class: "even", d: `M0 .5h${last}` });
  const proved = solved ?? last + 1; // the curve is dotted where it is an estimate
  addShape(graph, "path", { class: "curve guessed", d: `M${points.slice(0, proved).join("L")}` });
  addShape(graph, "path", { class: "curve", d: `M${points.slice(proved - 1).join("L")}` });
  for (const number of mistakes.keys()) {
    const size = number === turning ? "slip turning" : "slip";
    addShape(graph, "path", { class: size, d: `M${at(number)}h0` });
  }
  addShape(graph, "path", { class: "cursor" });
}
