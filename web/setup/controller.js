// The dialog that chooses an opponent and a seat.

import * as bots from "./bots.js";
import { $, element } from "./dom.js";
import { Match } from "./match.js";
import { matchedLevel, showStanding } from "./standing.js";

const FOR_LEARNERS = "juno";
const TWO_PEOPLE = "";
const MATCH_ME = "Match me";
const SETTING = /^Level ([0-9.]+)$/;
// Each holds from this rating up. Every ladder rates the scripted bot Hard at 1500.
const STRENGTHS = [
  [2400, "a master"],
  [2050, "an expert"],
  [1700, "strong"],
  [1350, "careful"],
  [1000, "steady"],
  [700, "casual"],
  [350, "a beginner"],
  [-Infinity, "brand new"],
];

const [form, dial] = [$("setup"), $("dial")];
let listing;
/** The level that would match the player, or null if it could not be had. */
let matching;

export function usualOpponent({ bots: ladder }) {
  return (ladder.find(isForLearners) ?? ladder[Math.floor(ladder.length / 2)]).name;
}

/** Who stands for a match's opponent in another listing: its namesake, or the nearest in rating. */
export function nearestOpponent({ opponent, level, listing: old }, { bots: ladder, scripted }) {
  const named = [...ladder.map((bot) => bot.name), ...scripted].includes(opponent);
  if (named || (SETTING.test(opponent) && level <= ladder.length)) return opponent;
  const was = old.bots[Math.round(level) - 1];
  const gap = (bot) => Math.abs(bot.elo - (was?.elo ?? 1500));
  return ladder.reduce((near, bot) => (gap(bot) < gap(near) ? bot : near)).name;
}

/** Resolves to the match that the player wants next, or to null. It lists today's bots. */
export async function chooseGame(match, earlier) {
  const offer = async (board) => {
    listing = await bots.list(board).catch(() => bots.list()).catch(() => match.listing);
    matching = await matchedLevel(listing).catch(() => null);
  };
  await offer(match.game.board);
  if ($("chooser").open) return null;
  const same = () => match.opponent && nearestOpponent(match, listing);
  showChoices(match.matched && matching ? MATCH_ME : same(), match.seat);
  $("size").onchange = async () => {
    const [{ opponent, seat }, [rows, cols]] = [chosen(), $("size").value.split("x").map(Number)];
    const picked = new Match({ listing, opponent, seat });
    await offer({ rows, cols });
    const kept = opponent === null || (opponent === MATCH_ME && matching);
    showChoices(kept ? opponent : nearestOpponent(picked, listing), seat);
  };
  const atStake = match.lastOwnMove >= 0 && !match.game.over;
  $("warning").hidden = !atStake;
  $("earlier").hidden = !earlier;
  $("chooser").showModal();
  // So that an Enter which is held or repeated costs nothing.
  $(atStake ? "cancel" : "start").focus();
  return new Promise((resolve) => {
    const close = (next) => {
      $("chooser").close();
      resolve(next);
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      const { opponent, seat } = chosen();
      const matched = opponent === MATCH_ME;
      const name = matched ? (listing.bots[matching - 1]?.name ?? `Level ${matching}`) : opponent;
      close(new Match({ listing, opponent: name, seat, matched, counts: true }));
    };
    $("earlier").onclick = () => close(earlier);
    $("cancel").onclick = () => close(null);
    $("chooser").oncancel = () => resolve(null);
  });
}

function showChoices(opponent, seat) {
  const { bots: ladder, scripted, board, boards = [] } = listing;
  $("size").replaceChildren(...boards.map((size) => element("option", { textContent: size })));
  $("size").value = `${board.rows}x${board.cols}`;
  $("sizes").hidden = boards.length < 2;
  form.querySelector(`[value="${MATCH_ME}"]`).closest("div").hidden = !matching || ladder.length < 2;
  showStanding(listing, matching);
  $("ladder").replaceChildren(...ladder.map(ratedChoice));
  const others = scripted.map((name) => plainChoice(name, name));
  $("others").replaceChildren(...others, plainChoice(TWO_PEOPLE, "Two people"));
  dial.max = ladder.length;
  $("between").hidden = ladder.length < 2;
  const usual = ladder.findIndex((bot) => bot.name === usualOpponent(listing)) + 1;
  dial.value = SETTING.exec(opponent)?.[1] ?? usual;
  followDial();
  form.elements.opponent.value = opponent ?? TWO_PEOPLE;
  form.elements.seat.value = seat;
  showChosen();
}

/** Between two levels no button is checked, and the opponent has a name such as "Level 4.5". */
function chosen() {
  const checked = form.querySelector("[name=opponent]:checked");
  const opponent = checked ? checked.value || null : `Level ${dial.value}`;
  return { opponent, seat: Number(form.elements.seat.value) };
}

function followDial() {
  const name = listing.bots[dial.valueAsNumber - 1]?.name;
  for (const button of form.elements.opponent) button.checked = button.value === name;
}

function showChosen() {
  const [{ opponent }, ladder] = [chosen(), listing.bots];
  dial.value = ladder.findIndex((bot) => bot.name === opponent) + 1 || dial.value;
  if (opponent === MATCH_ME) dial.value = matching;
  const level = dial.valueAsNumber;
  const [lower, upper] = [Math.floor(level), Math.ceil(level)].map((at) => ladder[at - 1].name);
  const place = lower === upper ? lower : `between ${lower} and ${upper}`;
  dial.setAttribute("aria-valuetext", `${level}, ${place}`);
  $("setting").textContent = level;
  $("between").classList.toggle("chosen", SETTING.test(opponent));
  $("seats").disabled = opponent === null;
  const rival = opponent === MATCH_ME ? `level ${matching}` : opponent;
  $("start").textContent = `Start ${rival ? `with ${rival}` : "a game for two"}`;
}

form.addEventListener("change", showChosen);
dial.addEventListener("input", () => {
  followDial();
  showChosen();
});
// The second half of a double click on "New game" lands here, on whatever has come under it.
for (const button of form.querySelectorAll("button")) {
  button.addEventListener("click", (event) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  });
}

function isForLearners(bot) {
  return bot.name.toLowerCase() === FOR_LEARNERS;
}

function ratedChoice(bot) {
  const choice = $("bot").content.cloneNode(true);
  const strength = STRENGTHS.find(([from]) => bot.elo >= from)[1];
  const note = isForLearners(bot) ? `${strength}, good to learn with` : strength;
  choice.querySelector("input").value = bot.name;
  choice.querySelector("input").setAttribute("aria-label", `${bot.name}, level ${bot.level}, ${note}`);
  for (const [part, text] of Object.entries({ level: bot.level, name: bot.name, note }))
    choice.querySelector(`.${part}`).textContent = text;
  return choice;
}

function plainChoice(value, text) {
  const label = element("label");
  label.append(element("input", { type: "radio", name: "opponent", value }), text);
  return label;
}
