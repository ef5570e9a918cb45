// A review's controls, and its graph of the chances.

import {
  addShape,
  byId,
  find,
  onClicks,
  setAttributes,
  setOptions,
  setUsable,
} from "../shell/dom.js";

/** @import { ReviewController } from "./controller.js" */

export class ReviewView {
  #graph = find("#chances", SVGElement);
  #slider = find("#step", HTMLInputElement);
  #list = find("#mistakes", HTMLSelectElement);
  /** @type {ReviewController | null} */
  #review = null;

  constructor(/** @type {() => void} */ focusBoard) {
    const showSlidersMove = (offset = 0) =>
      this.#review?.showMove(this.#slider.valueAsNumber + offset);
    this.#slider.addEventListener("input", () => showSlidersMove());
    this.#list.addEventListener("change", () => {
      const number = this.#review?.mistakes[this.#list.selectedIndex - 1];
      if (number) this.#review?.showMove(number);
    });
    onClicks({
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
    const isNew = review !== this.#review;
    this.#review = review;
    byId("reviewing").hidden = !review;
    if (!review) return;
    if (isNew) drawGraph(this.#graph, review);
    find(".cursor", SVGElement, this.#graph).setAttribute("d", `M${review.number} 0v1`);
    this.#slider.max = String(review.moves.length);
    this.#slider.valueAsNumber = review.number;
    const { mistakes, titles, better } = review;
    setOptions(this.#list, [`Mistakes: ${mistakes.length || "none"}`, ...titles]);
    this.#list.selectedIndex = mistakes.indexOf(review.number) + 1;
    setUsable({ "next-mistake": mistakes.length, better });
    setAttributes(byId("better"), { "aria-pressed": review.isShowingBetter });
    if (isNew) this.#slider.focus();
  }
}

/**
 * One unit across for each move, and one down for all the chances.
 * @type {(graph: SVGElement, review: ReviewController) => void}
 */
function drawGraph(graph, { chances, seat, whose, mistakes, turning, solved }) {
  const last = chances.length - 1;
  const at = (/** @type {number} */ number) => `${number} ${1 - chances[number]}`;
  graph.replaceChildren();
  graph.setAttribute("viewBox", `0 0 ${last} 1`);
  graph.setAttribute("aria-label", `${whose} chance of winning, move by move`);
  const [own, other] = seat ? ["red", "blue"] : ["blue", "red"];
  const points = chances.map((_, number) => at(number));
  const curve = points.join("L");
  addShape(graph, "path", { class: `area ${other}`, d: `M0 0L${curve}L${last} 0z` });
  addShape(graph, "path", { class: `area ${own}`, d: `M0 1L${curve}L${last} 1z` });
  addShape(graph, "path", { class: "even", d: `M0 .5h${last}` });
  const proved = solved ?? last + 1; // the curve is dotted where it is an estimate
  addShape(graph, "path", { class: "curve guessed", d: `M${points.slice(0, proved).join("L")}` });
  addShape(graph, "path", { class: "curve", d: `M${points.slice(proved - 1).join("L")}` });
  for (const number of mistakes) addShape(graph, "path", { class: "slip", d: `M${at(number)}h0` });
  if (turning) addShape(graph, "path", { class: "slip turning", d: `M${at(turning)}h0` });
  addShape(graph, "path", { class: "cursor" });
}
