// Joins the page's controls to a match.

import { BoardView } from "./board-view.js";
import * as bots from "./bots.js";
import { $, element, offer } from "./dom.js";
import { fragmentOf, gameIn } from "./link.js";
import { Match } from "./match.js";
import { moveName, parseMove } from "./moves.js";
import { closeReview, showReview } from "./review.js";
import { SEATS } from "./rules.js";
import { keep, recall } from "./saved.js";
import { chooseGame, nearestOpponent, usualOpponent } from "./setup.js";
import { addResult } from "./standing.js";
import * as words from "./words.js";

const PAUSE_MS = 450; // before each of a bot's lines, so that its captures can be followed
const DAMAGED = "That link is damaged or cut short, so ask for it again. Your own game is as it was.";

const pause = () => new Promise((done) => setTimeout(done, PAUSE_MS));

let match;
/** The game that was last put aside. */
let earlier = null;
let view;
let showingChains = false;
/** Counts the player's changes to the game. Whatever was awaited before the latest is dropped. */
let actions = 0;
/** Whether the message answers the player, so that a bot's moves are told after it. */
let answering = false;

function showGame(game, marks) {
  view.show(game, { ...marks, chains: showingChains });
  SEATS.forEach((colour, seat) => {
    const card = $(colour.toLowerCase());
    const active = game.over ? game.winner === seat : game.mover === seat;
    const state = game.over ? "winner" : "to move";
    card.classList.toggle("active", active);
    card.querySelector(".name").textContent = match.name(seat);
    card.querySelector(".role").textContent = active ? state : match.opponent ? colour : "\u00a0";
    card.querySelector(".score").textContent = game.score[seat];
  });
}

function show(hinted) {
  if (match.game.over && match.counts && match.level) addResult(match);
  if (match.game.over || hinted !== undefined) match.counts = false;
  showGame(match.game, { open: match.personToMove, hinted });
  $("turn").textContent = words.describeTurn(match);
  // Not `disabled`, which would throw the keyboard's focus off the button.
  $("undo").setAttribute("aria-disabled", match.lastOwnMove < 0);
  $("hint").setAttribute("aria-disabled", !match.personToMove);
  $("hint").hidden = match.game.over;
  $("review").hidden = !match.game.over;
  keep("match", { ...match.toJSON(), earlier }, ["sessionStorage", "localStorage"]);
  history.replaceState(null, "", location.pathname + location.search + fragmentOf(match.game));
}

/** Answers the player, with text and buttons. */
function say(...parts) {
  $("message").replaceChildren(...parts.flatMap((part) => [part, " "]));
  answering = true;
}

/** Tells of a bot's move. The score and the turn are for a screen reader alone. */
function tell(...news) {
  if (!answering) $("message").replaceChildren();
  const score = match.game.moves.some((move) => move.boxes) ? words.describeScore(match) : "";
  const textContent = match.botToMove ? "" : `${score} ${words.describeTurn(match)} `;
  const spoken = element("span", { className: "spoken", textContent });
  $("message").append(...news.flatMap((part) => [part, " "]), spoken);
}

/** A button in a message. The message goes, so the focus moves to the board. */
function choice(text, act) {
  return offer(text, () => {
    act();
    view.focus();
  });
}

/** Shows what just happened, and lets the bot move if it is to. */
async function carryOn(...news) {
  const action = ++actions;
  closeReview();
  show();
  answering = false;
  tell(...news);
  answering = news.length > 1;
  try {
    while (match.botToMove) {
      const [line] = await Promise.all([bots.move(match.question(match.opponent)), pause()]);
      if (action !== actions) return;
      const move = match.game.play(line);
      show();
      tell(words.describeMove(match, move));
    }
  } catch (error) {
    const today = await bots.list().catch(() => null);
    if (action !== actions) return;
    $("turn").textContent = `Waiting for ${match.opponent}.`;
    if (today && !today.bundles.includes(match.listing.bundle)) return offerToday(today);
    const retry = choice("Try again", () => carryOn("Asking again."));
    say(`${match.opponent} could not move: ${error.message}.`, retry);
  }
}

/** For a game whose bundle is no longer served. */
async function offerToday(usual) {
  const action = ++actions;
  const listing = await bots.list(match.game.board).catch(() => usual);
  if (action !== actions) return;
  const moved = new Match({ ...match.toJSON(), listing });
  const gone = `The ${match.opponent} of this game is no longer here`;
  if (!moved.isServed) return say(`${gone}, and no bot plays on its board.`, offer("New game", newGame));
  moved.opponent = nearestOpponent(match, listing);
  say(`${gone}.`, choice(`Go on with today's ${moved.opponent}`, () => begin(moved)));
}

/** Returns whether the line was drawn. */
function draw(line) {
  const { game } = match;
  if (!$("reviewing").hidden) return false;
  if (game.over) say("The game is over. Start a new one, or undo.");
  else if (match.botToMove) say(`It is ${match.opponent}'s turn.`, ...$("message").querySelectorAll("button"));
  else if (!game.isFree(line)) say(`${moveName(game.board, line)} is already drawn.`);
  else {
    carryOn(words.describeMove(match, game.play(line)));
    return true;
  }
  return false;
}

/** Returns whether the text was understood and acted on. */
function obey(text) {
  if (text && "status".startsWith(text.toLowerCase())) {
    say(words.describeStatus(match));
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

/** Asks today's bots, whichever the game began with. `use` gets the answer, unless it is stale. */
async function consult(what, ask, use) {
  const action = actions;
  try {
    const listing = await bots.list(match.game.board);
    const answer = await ask(listing);
    if (action === actions) use(answer, listing.bots.at(-1).name);
  } catch (error) {
    if (action === actions) say(`There is no ${what}: ${error.message}.`);
  }
}

function hint() {
  if (!match.personToMove) return say("A hint needs it to be your move.");
  const ask = ({ bots: all, bundle }) => bots.move({ ...match.question(all.at(-1).name), bundle });
  return consult("hint", ask, (line, adviser) => {
    show(line);
    say(`${adviser} would draw ${moveName(match.game.board, line)}.`);
  });
}

function review() {
  say("Going over the game…");
  const ask = ({ bundle }) => bots.review({ moves: match.game.lines, bundle });
  return consult("review", ask, (found) => {
    const leave = (lines) => {
      if (lines) replace(new Match({ ...match.toJSON(), lines }), "Have another go.");
      else carryOn("");
      view.focus();
    };
    showReview(match, found, { showGame, say, leave });
  });
}

function toggleChains() {
  showingChains = !showingChains;
  $("chains").setAttribute("aria-pressed", showingChains);
  view.show(match.game, { open: match.personToMove, chains: showingChains });
  if (showingChains) say(words.describeChains(match.game));
}

async function shareLink() {
  if (!match.game.moves.length) return say("Draw a line first. Then send the link to a friend.");
  const box = element("input", { value: location.href, readOnly: true });
  box.setAttribute("aria-label", "The link");
  const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  say(copied ? "Copied. Send it to a friend:" : "Copy this, and send it to a friend:", box);
  if (!copied) box.select();
}

function download() {
  const file = new Blob([`${JSON.stringify(match.record())}\n`], { type: "application/jsonl" });
  const link = element("a", { href: URL.createObjectURL(file), download: "dots-and-boxes.jsonl" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function begin(next, ...news) {
  match = next;
  view = new BoardView($("board"), match.game.board, draw);
  carryOn(...(news.length ? news : [words.describePlayers(match)]));
}

/** Begins another game, and keeps this one to go back to. */
function replace(next, news = words.describePlayers(next)) {
  if (match.lastOwnMove < 0) return begin(next, news);
  earlier = match;
  return begin(next, news, choice("Back to the earlier game", () => replace(earlier)));
}

async function newGame() {
  const chosen = await chooseGame(match, earlier);
  if (!chosen) return;
  replace(chosen);
  view.focus();
}

/** A friend's link opens as a game for two. One that goes on from this game puts nothing aside. */
export function openLink() {
  const fragment = location.hash;
  if (fragment === fragmentOf(match.game)) return;
  if (fragment.length < 2) return show();
  const game = gameIn(fragment);
  if (!game) return carryOn(DAMAGED, "");
  if (match.opponent && match.game.follows(game)) return show(); // its own address, from before
  const shared = new Match({ listing: match.listing, opponent: null, seat: 0, ...game.toJSON() });
  const news = game.over ? "This game came by a link." : "Play your turn, and send the link back.";
  return !match.opponent && game.follows(match.game) ? begin(shared, news) : replace(shared, news);
}

function revive(saved) {
  try {
    return new Match(saved);
  } catch {
    return null;
  }
}

export function startPlaying(listing) {
  const [fragment, saved] = [location.hash, recall("match")];
  earlier = revive(saved.earlier);
  const fresh = new Match({ listing, opponent: usualOpponent(listing), seat: 0, counts: true });
  const resumed = revive(saved) ?? fresh;
  const stale = !listing.bundles.includes(resumed.listing.bundle) && resumed.opponent;
  begin(stale && resumed.lastOwnMove < 0 ? fresh : resumed);
  if (stale && match === resumed && !match.game.over) offerToday(listing);
  history.replaceState(null, "", fragment || location.href);
  openLink();

  const clicks = { undo, hint, review, download, new: newGame, chains: toggleChains, link: shareLink };
  for (const [id, action] of Object.entries(clicks)) $(id).addEventListener("click", action);
  $("entry").addEventListener("submit", (event) => {
    event.preventDefault();
    const understood = obey($("move").value.trim());
    $("move").setAttribute("aria-invalid", !understood && match.personToMove);
    if (understood) $("move").value = "";
    else $("move").select();
  });
}
