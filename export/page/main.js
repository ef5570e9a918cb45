// Joins the page's controls to a match.

import { BoardView } from "./board-view.js";
import * as bots from "./bots.js";
import { Match } from "./match.js";
import { moveName, parseMove } from "./notation.js";
import { SEATS } from "./rules.js";
import { chosen, showChoices } from "./setup.js";
import { describeMove, describeScore, describeStatus, describeTurn } from "./words.js";

const PAUSE_MS = 450; // before each of a bot's lines, so that its captures can be followed
const SAVED = `doublecross match ${location.pathname}`;

const $ = (id) => document.getElementById(id);
const pause = () => new Promise((done) => setTimeout(done, PAUSE_MS));

let match;
let view;
/** Counts the player's actions. Whatever was awaited before the latest one is dropped. */
let actions = 0;

function show(hinted) {
  const { game } = match;
  view.show(game, { open: match.personToMove, hinted });
  SEATS.forEach((colour, seat) => {
    const card = $(colour.toLowerCase());
    const active = game.over ? game.winner === seat : game.mover === seat;
    const state = game.over ? "winner" : "to move";
    card.classList.toggle("active", active);
    card.querySelector(".name").textContent = match.name(seat);
    card.querySelector(".role").textContent = active ? state : match.opponent ? colour : "\u00a0";
    card.querySelector(".score").textContent = game.score[seat];
  });
  $("turn").textContent = describeTurn(match);
  // Not `disabled`, which would throw the keyboard's focus off the button.
  $("undo").ariaDisabled = match.lastOwnMove < 0;
  $("hint").ariaDisabled = !match.personToMove;
  $("retry").hidden = true;
  save();
}

/** `spoken` is for a screen reader alone, because the screen shows it elsewhere. */
function say(text, spoken = "") {
  const unseen = Object.assign(document.createElement("span"), { className: "spoken" });
  unseen.textContent = ` ${spoken}`;
  $("message").replaceChildren(text, unseen);
}

/** Shows what just happened, and lets the bot move if it is to. */
async function carryOn(news) {
  const action = ++actions;
  const tell = (text) => {
    show();
    const score = match.game.moves.some((move) => move.boxes) ? describeScore(match) : "";
    say(text, match.botToMove ? "" : `${score} ${describeTurn(match)}`);
  };
  tell(news);
  try {
    while (match.botToMove) {
      const [line] = await Promise.all([bots.move(match.question(match.opponent)), pause()]);
      if (action !== actions) return;
      tell(describeMove(match, match.game.play(line)));
    }
  } catch (error) {
    if (action !== actions) return;
    say(`${match.opponent} could not move: ${error.message}.`);
    $("turn").textContent = `Waiting for ${match.opponent}.`;
    $("retry").hidden = false;
  }
}

/** Returns whether the line was drawn. */
function draw(line) {
  const { game } = match;
  if (game.over) say("The game is over. Start a new one, or undo.");
  else if (match.botToMove) say(`It is ${match.opponent}'s turn.`);
  else if (!game.isFree(line)) say(`${moveName(game.board, line)} is already drawn.`);
  else {
    carryOn(describeMove(match, game.play(line)));
    return true;
  }
  return false;
}

/** Returns whether the text was understood and acted on. */
function obey(text) {
  if (text && "status".startsWith(text.toLowerCase())) {
    say(describeStatus(match));
    return true;
  }
  try {
    return draw(parseMove(match.game.board, text));
  } catch (error) {
    say(error.message);
    return false;
  }
}

function undo() {
  if (match.lastOwnMove < 0) return say("There is no line to take back.");
  return carryOn(`Took back ${moveName(match.game.board, match.undo())}.`);
}

async function hint() {
  if (!match.personToMove) return say("A hint needs it to be your move.");
  const action = actions;
  const adviser = match.listing.bots.at(-1).name;
  try {
    const line = await bots.move(match.question(adviser));
    if (action !== actions) return;
    show(line);
    say(`${adviser} would draw ${moveName(match.game.board, line)}.`);
  } catch (error) {
    if (action === actions) say(`There is no hint: ${error.message}.`);
  }
}

function download() {
  const file = new Blob([`${JSON.stringify(match.record())}\n`], { type: "application/jsonl" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = "dots-and-boxes.jsonl";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function begin(next) {
  match = next;
  view = new BoardView($("board"), match.game.board, draw);
  const against = `You are ${SEATS[match.seat]}, against ${match.opponent}.`;
  carryOn(match.opponent ? against : "Two people: Blue moves first.");
}

/** Only a new game takes up a bundle that has been rolled out since the last. */
async function newGame() {
  const listing = await bots.list().catch(() => match.listing);
  if (listing.bundle !== match.listing.bundle) showChoices(listing, chosen());
  begin(new Match({ listing, ...chosen() }));
}

// A game outlives a reload of its tab, wherever the browser allows storage.
function save() {
  try {
    sessionStorage.setItem(SAVED, JSON.stringify(match));
  } catch {}
}

function restore(listing) {
  try {
    const saved = new Match(JSON.parse(sessionStorage.getItem(SAVED)));
    return listing.bundles.includes(saved.listing.bundle) ? saved : null;
  } catch {
    return null;
  }
}

function listen() {
  const clicks = { undo, hint, download, new: newGame, retry: () => carryOn("Asking again.") };
  for (const [id, action] of Object.entries(clicks)) $(id).addEventListener("click", action);
  $("entry").addEventListener("submit", (event) => {
    event.preventDefault();
    const understood = obey($("move").value.trim());
    $("move").ariaInvalid = !understood && match.personToMove;
    if (understood) $("move").value = "";
    else $("move").select();
  });
  $("setup").addEventListener("submit", async (event) => {
    event.preventDefault();
    await newGame();
    $("board").querySelector('[tabindex="0"]').focus({ preventScroll: true });
    $("game").scrollIntoView({ block: "nearest" });
  });
  // Until the player has drawn a line there is nothing to lose, so a choice applies at once.
  $("setup").addEventListener("change", () => {
    if (match.lastOwnMove < 0) begin(new Match({ listing: match.listing, ...chosen() }));
  });
}

try {
  $("loading").textContent = "Loading the bots…";
  const listing = await bots.list();
  const saved = restore(listing);
  showChoices(saved?.listing ?? listing, saved ?? {});
  begin(saved ?? new Match({ listing, ...chosen() }));
  listen();
  $("loading").hidden = true;
  $("game").hidden = $("side").hidden = false;
} catch (error) {
  $("loading").textContent = `The bots could not be loaded: ${error.message}.`;
}
