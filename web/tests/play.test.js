import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { restore } from "../games/backup.js";
import { carryOver } from "../games/carry-over.js";
import { GameList } from "../games/list.js";
import { PlayController } from "../play/controller.js";
import { thinkingTime } from "../play/pace.js";
import { Standings } from "../setup/standing.js";
import {
  afterPause,
  LISTING,
  listingOf,
  matchOf,
  RED_WINS,
  savedInMemory,
  settled,
  simpleBots,
  textOf,
} from "./doubles.js";

beforeEach(() => mock.timers.enable({ apis: ["setTimeout"] }));
afterEach(() => mock.timers.reset());

/** Opens the page, with `terms` as the game that was saved. */
function open({ terms, bots = simpleBots(), saved = savedInMemory() } = {}) {
  const [games, address] = [new GameList(saved), {}];
  if (terms) games.save(matchOf(terms));
  const place = (fragment) => Object.assign(address, { fragment });
  const services = { bots, games, standings: new Standings(saved), place };
  const play = new PlayController(services, LISTING);
  play.enter("", false);
  return { play, table: play.table, saved, address, ...services };
}

test("the bot answers after a pause, and the game is saved and in the address", async () => {
  const { play, table, saved, address } = open();
  play.obey("C3 b3");
  await settled();
  assert.deepEqual([play.heading, play.match.game.lines], ["Juno is moving…", [5]]);
  await afterPause();
  assert.deepEqual([play.heading, textOf(table.message)], ["Your move.", "Juno drew a1-b1."]);
  assert.match(address.fragment, /\.w\.0500\./);
  assert.deepEqual(open({ saved }).play.match.game.lines, [5, 0]);
});

test("a bot thinks longest before a gift, and hurries along a chain", () => {
  const [quiet, gift, first, next] = [1, 8, 9, 10].map((n) =>
    thinkingTime(matchOf({ lines: RED_WINS.slice(0, n) }).game, RED_WINS[n]),
  );
  assert.ok(gift > quiet && quiet > first && first > next, String([quiet, gift, first, next]));
});

test("a move that was awaited before an undo is dropped", async () => {
  const { play, table } = open();
  play.drawLine(5);
  play.undo();
  await afterPause();
  assert.deepEqual(play.match.game.lines, []);
  assert.match(textOf(table.message), /^Took back b3-c3. This game does not count/);
});

test("an answer stays, and the bot's move is added to it", async () => {
  const { play, table } = open();
  play.drawLine(5);
  assert.equal(play.drawLine(4), false);
  const { message } = table;
  await afterPause();
  assert.equal(table.message, message);
  assert.equal(textOf(message), "It is Juno's turn. Juno drew a1-b1.");
});

test("a typo is answered in a sentence", () => {
  const { play, table } = open();
  const answers = {
    7: "Name two dots, as in a1-b1, or type status.",
    "d1-c1": "There is no dot d1: the dots run from a1 to c3.",
    "a1-b2": "a1-b2 is a diagonal: a line runs across or down.",
  };
  for (const [text, answer] of Object.entries(answers)) {
    assert.deepEqual([play.obey(text), textOf(table.message)], [false, answer]);
  }
});

test("a tab that has heard nothing overwrites no other tab's move", async () => {
  const { play: first, saved, games } = open({ terms: { kind: "two", lines: [0] } });
  const { play: second } = open({ saved });
  first.drawLine(5);
  assert.equal(second.drawLine(4), false);
  assert.deepEqual(
    [second.match.game.lines, games.all[0].game.lines],
    [
      [0, 5],
      [0, 5],
    ],
  );
});

test("a game whose bundle has gone goes on with the nearest of today's bots", async () => {
  const gone = { listing: listingOf("old", { Vega: 2400 }), opponent: "Vega" };
  assert.equal(open({ terms: gone }).play.match.opponent, "Juno"); // it had not begun
  const { play, table } = open({ terms: { ...gone, lines: [5] } });
  await settled();
  table.holdup.find((part) => part.text === "Go on with today's Orion").act();
  await afterPause();
  assert.deepEqual([play.match.listing, play.match.game.lines], [LISTING, [5, 0]]);
});

test("old tabs' copies of one game become one, unless they went different ways", () => {
  const games = new GameList(savedInMemory());
  const tabs = [[0], [0, 1, 4], [0, 1], [0, 2]].map((lines) => {
    const tab = savedInMemory();
    tab.keep("match", { listing: LISTING, opponent: "Juno", seat: 0, seed: 7, lines });
    return tab;
  });
  carryOver(tabs, games);
  assert.deepEqual(
    games.all.map(({ game }) => game.lines),
    [
      [0, 2],
      [0, 1, 4],
    ],
  );
  assert.deepEqual(
    tabs.flatMap((tab) => tab.names),
    [],
  );
});

test("a backup never sets a game back, however late it was made", () => {
  const saved = savedInMemory();
  const games = new GameList(saved);
  games.put(matchOf({ id: "g", lines: [0, 1, 4], time: 1 }));
  const bring = (terms) => {
    const text = JSON.stringify({ saved: { "game g": matchOf({ id: "g", time: 2, ...terms }) } });
    return restore(text, saved, games);
  };
  assert.deepEqual(
    [bring({ lines: [0] }), bring({ lines: [0, 2] }), bring({ lines: [0, 2] })],
    [0, 1, 0],
  );
  assert.deepEqual(games.find("g").game.lines, [0, 1, 4]);
});
