// The graph of the player's level, game by game, beside the names of the bots.

import { addShape, byId, element, find, setText } from "../shell/dom.js";
import { setup as words } from "../words.js";

/** @import { Listing } from "../types.d.ts" */

/**
 * One unit across for each game, and one down for each level.
 * @type {(listing: Listing, history: { levels: number[], games: number }) => void}
 */
export function drawLevels({ bots }, { levels, games }) {
  byId("standing").hidden = !levels.length;
  if (!levels.length) return;
  const [graph, top, now] = [find("#history", SVGElement), bots.length, levels.at(-1)];
  setText(byId("own-level"), words.yourLevel(now, games));
  const names = bots.map(({ name }) => element("span", { textContent: name }));
  byId("rungs").replaceChildren(...names.reverse());
  graph.replaceChildren();
  graph.setAttribute("viewBox", `-0.5 -0.5 ${levels.length} ${top}`);
  graph.setAttribute("aria-label", words.graph(levels[0], now));
  for (let y = 0; y < top; y++) {
    addShape(graph, "path", { class: "even", d: `M-.5 ${y}h${levels.length}` });
  }
  const points = levels.map((level, n) => `${n} ${top - Math.min(level, top)}`);
  addShape(graph, "path", { class: "curve", d: `M${points.join("L")}` });
  addShape(graph, "path", { class: "now", d: `M${points.at(-1)}h0` });
}
