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
function open({ terms, bots = simpleBots(), saved = savedInMemory(), tab = savedInMemory() } = {}) {
  const [games, address] = [new GameList(saved), {}];
  if (terms) games.save(matchOf(terms));
  const place = (fragment) => Object.assign(address, { fragment });
  const services = {
    bots,
    games,
    standings: new Standings(saved),
    place,
    tab,
    progress: () => null,
  };
  const play = new PlayController(services, LISTING);
  play.enter("", false);
  return { play, table: play.table, saved, address, ...services };
}

test("the bot answers after a pause, and the game is saved and in the address", async () => {
  const { play, table, saved, address } = open({ terms: {} });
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
  assert.match(textOf(table.message), /^With an undo, this game will not count/);
  table.message[1].act();
  await afterPause();
  assert.deepEqual(play.match.game.lines, []);
  assert.match(textOf(table.message), /^Took back b3-c3.$/);
});

test("an answer stays, and only a screen reader is told of the bot's move", async () => {
  const { play, table } = open();
  play.drawLine(5);
  assert.equal(play.drawLine(4), false);
  const { message } = table;
  await afterPause();
  assert.equal(table.message, message);
  assert.equal(textOf(message), "It is Altair's turn.");
  assert.ok(message.some((part) => part.kind === "spoken" && /Altair drew a1-b1/.test(part.text)));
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
  assert.equal(open({ terms: gone }).play.match.opponent, "Altair"); // it had not begun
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

test("a reload before the first line keeps this tab's game, whatever other tabs did", () => {
  const { play, saved, tab } = open();
  play.open(matchOf({ opponent: "Orion" }));
  open({ saved }).play.open(matchOf({ kind: "two", lines: [0] }));
  assert.equal(open({ saved, tab }).play.match.opponent, "Orion");
});

test("opening a finished game changes neither its date nor the player's level", () => {
  const { play, games, saved } = open();
  games.put(matchOf({ id: "g", lines: RED_WINS, time: 5 }));
  play.open(games.find("g"));
  assert.deepEqual([games.find("g").time, saved.recall("results 2x2")], [5, {}]);
});

test("an imported copy of a game that has counted does not count again", async () => {
  const { play, games, saved } = open({ terms: { id: "g", lines: [0] } });
  play.resign();
  play.table.message[1].act();
  const [result] = saved.recall("results 2x2").games;
  const file = {
    "game g": matchOf({ id: "g", lines: [1, 2] }),
    "results 2x2": { games: [{ ...result, standing: 1.5 }] },
  };
  restore(JSON.stringify({ saved: file }), saved, games);
  play.open(games.all.find(({ id }) => id !== "g"));
  play.resign();
  play.table.message[1].act();
  assert.deepEqual([play.match.over, saved.recall("results 2x2").games], [true, [result]]);
});

test("a bot between two levels is named as a bot", () => {
  const { play } = open({ terms: { opponent: "Level 2.7", lines: RED_WINS } });
  assert.equal(play.heading, "The level 2.7 bot wins, 4 to 0.");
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
