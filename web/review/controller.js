// Going over a game with the coach: the graph, and one move at a time.

import { $, addShape, glossaryLink } from "./dom.js";
import { moveName } from "./moves.js";
import { Game } from "./rules.js";

const TERMS = {
  "passed over a box": "Box",
  "drew a third side": "Third side",
  "opened a longer chain than needed": "Chain",
  "took all where a double-deal wins": "Double-deal",
  "lost the fight for control": "Control",
};

/** Never 0% or 100%, unless it is certain. */
function percent(chance) {
  return `${chance % 1 ? Math.min(99, Math.max(1, Math.round(100 * chance))) : 100 * chance}%`;
}

/** `leave` gets the lines to play on from, or nothing. */
export function showReview(match, { moves, turning_point: turning }, { showGame, say, leave }) {
  const { board, lines } = match.game;
  const seats = match.game.moves.map((move) => move.seat);
  const own = match.opponent ? match.seat : 0;
  const forOwn = (chance, n) => (seats[n] === own ? chance : 1 - chance);
  const whose = match.opponent ? "Your" : "Blue's";
  const chances = [forOwn(moves[0].before, 0), ...moves.map(({ after }, n) => forOwn(after, n))];
  const slips = moves.filter(({ slip }, n) => slip && !match.isBot(seats[n]));
  const cursor = drawGraph(chances, own, slips, turning);
  $("chances").setAttribute("aria-label", `${whose} chance of winning, move by move`);

  function step(to) {
    const number = Math.min(Math.max(to, 1), moves.length);
    const { line, best, slip } = moves[number - 1];
    $("step").value = number;
    cursor.setAttribute("d", `M${number} 0v1`);
    showGame(new Game(board, lines.slice(0, number)), { hinted: slip ? best : null });
    $("turn").textContent = `${number === turning ? "The turning point: move" : "Move"} ${number}`;
    const drew = `${match.name(seats[number - 1])} drew ${moveName(board, line)}`;
    const [before, after] = chances.slice(number - 1).map(percent);
    const odds = `${whose} chance: ${before} to ${after}.`;
    if (!slip) return say(`${drew}.`, odds);
    const cause = glossaryLink(TERMS[slip], `${slip}.`);
    return say(`${drew}, and`, cause, `Better was ${moveName(board, best)}.`, odds);
  }

  const shown = () => $("step").valueAsNumber;
  $("step").max = moves.length;
  $("step").oninput = () => step(shown());
  $("back").onclick = () => step(shown() - 1);
  $("forward").onclick = () => step(shown() + 1);
  $("turning").onclick = () => (turning ? step(turning) : say("No one move decided this game."));
  $("again").onclick = () => leave(lines.slice(0, shown() - !match.isBot(seats[shown() - 1])));
  $("done").onclick = () => leave();
  $("playing").hidden = true;
  $("reviewing").hidden = false;
  step(turning ?? slips[0]?.move ?? moves.length);
  $("step").focus();
}

export function closeReview() {
  $("playing").hidden = false;
  $("reviewing").hidden = true;
}

/** One unit across for each move, and one down for all the chances. Returns its cursor. */
function drawGraph(chances, seat, slips, turning) {
  const [graph, last] = [$("chances"), chances.length - 1];
  const at = (number) => `${number} ${1 - chances[number]}`;
  graph.replaceChildren();
  graph.setAttribute("viewBox", `0 0 ${last} 1`);
  const [own, other] = seat ? ["red", "blue"] : ["blue", "red"];
  const curve = chances.map((_, number) => at(number)).join("L");
  addShape(graph, "path", { class: `area ${other}`, d: `M0 0L${curve}L${last} 0z` });
  addShape(graph, "path", { class: `area ${own}`, d: `M0 1L${curve}L${last} 1z` });
  addShape(graph, "path", { class: "even", d: `M0 .5h${last}` });
  addShape(graph, "path", { class: "curve", d: `M${curve}` });
  for (const { move } of slips) addShape(graph, "path", { class: "slip", d: `M${at(move)}h0` });
  if (turning) addShape(graph, "path", { class: "slip turning", d: `M${at(turning)}h0` });
  return addShape(graph, "path", { class: "cursor" });
}
