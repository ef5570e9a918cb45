import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { PlayController } from "../play/controller.js";
import { fragmentOf } from "../play/link.js";
import { Standings } from "../setup/standing.js";
import {
  LISTING,
  listingOf,
  matchOf,
  offline,
  RED_WINS,
  savedInMemory,
  settled,
  simpleBots,
  textOf,
} from "./doubles.js";

beforeEach(() => mock.timers.enable({ apis: ["setTimeout"] }));
afterEach(() => mock.timers.reset());

async function waitForBot() {
  mock.timers.tick(450);
  await settled();
}

/** Opens the page, with `terms` as the game that was saved. */
function open({ terms, fragment = "", bots = simpleBots(), saved = savedInMemory() } = {}) {
  if (terms) saved.keepForTab("match", matchOf(terms).toJSON());
  const services = { bots, saved, standings: new Standings(bots, saved), address: { fragment } };
  const play = new PlayController(services, LISTING);
  play.start();
  return { play, ...services };
}

function press(play, text) {
  play.message.find((part) => part.text === text).act();
}

test("the bot answers after a pause, and the game is saved and in the address", async () => {
  const { play, saved, address } = open();
  play.obey("C3 b3");
  await settled();
  assert.deepEqual([play.heading, play.match.game.lines], ["Juno is moving…", [5]]);
  await waitForBot();
  assert.deepEqual([play.heading, textOf(play.message)], ["Your move.", "Juno drew a1-b1."]);
  assert.equal(address.fragment, fragmentOf(play.match.game));
  assert.deepEqual(open({ saved }).play.match.game.lines, [5, 0]);
});

test("a move that was awaited before an undo is dropped", async () => {
  const { play } = open();
  play.drawLine(5);
  play.undo();
  await waitForBot();
  assert.deepEqual([play.match.game.lines, textOf(play.message)], [[], "Took back b3-c3."]);
});

test("an answer stays, and the bot's move is added to it", async () => {
  const { play } = open();
  play.drawLine(5);
  assert.equal(play.drawLine(4), false);
  const { message } = play;
  await waitForBot();
  assert.equal(play.message, message);
  assert.equal(textOf(message), "It is Juno's turn. Juno drew a1-b1.");
});

test("a typo is answered in a sentence", () => {
  const { play } = open();
  const answers = {
    7: "Name two dots, as in a1-b1, or type status.",
    "d1-c1": "There is no dot d1: the dots run from a1 to c3.",
    "a1-b2": "a1-b2 is a diagonal: a line runs across or down.",
  };
  for (const [text, answer] of Object.entries(answers)) {
    assert.deepEqual([play.obey(text), textOf(play.message)], [false, answer]);
  }
});

test("the offer to try again outlasts a tap on the board", async () => {
  const { play, bots } = open({ bots: simpleBots({ move: offline }) });
  play.drawLine(5);
  await settled();
  assert.equal(textOf(play.message), "Juno could not move: the server did not answer. Try again");
  play.drawLine(4);
  Object.assign(bots, simpleBots());
  press(play, "Try again");
  await waitForBot();
  assert.deepEqual(play.match.game.lines, [5, 0]);
});

test("a game counts once, and not at all after a hint", async () => {
  for (const [helped, games] of [
    [false, 1],
    [true, 0],
  ]) {
    const terms = { seat: 1, lines: RED_WINS.slice(0, -1), counts: true };
    const { play, saved, standings } = open({ terms });
    if (helped) await play.hint();
    play.drawLine(RED_WINS.at(-1));
    await settled();
    assert.equal(open({ saved }).play.heading, "You win, 4 to 0!");
    assert.equal(standings.history(LISTING, null).games, games);
  }
});

test("a friend's link puts the game aside, and a damaged or own one does not", () => {
  const terms = { lines: [5, 0] };
  const linkTo = (lines) => fragmentOf(matchOf({ lines }).game);
  for (const fragment of [linkTo([5]), linkTo([3]).slice(0, -1)]) {
    const { play, address } = open({ terms, fragment });
    assert.deepEqual([play.earlier, address.fragment], [null, linkTo([5, 0])]);
  }
  const { play } = open({ terms, fragment: linkTo([3]) });
  assert.deepEqual([play.match.opponent, play.match.game.lines], [null, [3]]);
  press(play, "Back to the earlier game");
  assert.deepEqual([play.match.opponent, play.match.game.lines], ["Juno", [5, 0]]);
});

test("a game whose bundle has gone goes on with the nearest of today's bots", async () => {
  const gone = { listing: listingOf("old", { Vega: 2400 }), opponent: "Vega" };
  assert.equal(open({ terms: gone }).play.match.opponent, "Juno"); // it had not begun
  const { play } = open({ terms: { ...gone, lines: [5] } });
  await settled();
  press(play, "Go on with today's Orion");
  await waitForBot();
  assert.deepEqual([play.match.listing, play.match.game.lines], [LISTING, [5, 0]]);
});
