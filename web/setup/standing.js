// The player's level on each board: their results, whom they should play, and the graph.

import * as bots from "./bots.js";
import { $, addShape } from "./dom.js";
import { keep, recall } from "./saved.js";

const MOST_KEPT = 300;

const name = ({ board }) => `results ${board.rows}x${board.cols}`;

/** Each is { level, score, standing }: the bot's level, and the player's own afterwards. */
function gamesOn(listing) {
  const { games } = recall(name(listing));
  return Array.isArray(games) ? games : [];
}

export function matchedLevel(listing, games = gamesOn(listing)) {
  const results = games.map(({ level, score }) => [Math.min(level, listing.bots.length), score]);
  return bots.nextLevel({ results, bundle: listing.bundle });
}

export async function addResult({ listing, level, game, seat }) {
  const result = { level, score: game.winner === null ? 0.5 : Number(game.winner === seat) };
  const games = [...gamesOn(listing), result].slice(-MOST_KEPT);
  keep(name(listing), { games });
  result.standing = await matchedLevel(listing, games).catch(() => undefined);
  keep(name(listing), { games });
}

/** `now` is the level that matches the player, if it is known. */
export function showStanding(listing, now) {
  const levels = gamesOn(listing).flatMap(
    ({ standing }, n, all) => (n === all.length - 1 ? now : null) ?? standing ?? [],
  );
  $("standing").hidden = !levels.length;
  if (!levels.length) return;
  const [graph, top, count] = [$("history"), listing.bots.length, gamesOn(listing).length];
  const games = count > 1 ? `${count} games` : "one game";
  $("own-level").textContent = `Your level is ${levels.at(-1)}, after ${games}.`;
  graph.replaceChildren();
  graph.setAttribute("viewBox", `-0.5 -0.5 ${levels.length} ${top}`);
  graph.setAttribute("aria-label", `Your level, game by game, from ${levels[0]} to ${levels.at(-1)}`);
  for (let y = 0; y < top; y++) addShape(graph, "path", { class: "even", d: `M-.5 ${y}h${levels.length}` });
  const points = levels.map((level, n) => `${n} ${top - level}`);
  addShape(graph, "path", { class: "curve", d: `M${points.join("L")}` });
  addShape(graph, "path", { class: "now", d: `M${points.at(-1)}h0` });
}
