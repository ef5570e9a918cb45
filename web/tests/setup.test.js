import assert from "node:assert/strict";
import { test } from "node:test";
import { nextLevel } from "../../export/javascript/matching.js";
import { MATCH_ME, SetupController } from "../setup/controller.js";
import { describeWay, nearestOpponent } from "../setup/opponents.js";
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
} from "./doubles.js";

const SMALL = listingOf("small", { Low: 300, High: 1600 }, { rows: 1, cols: 1 });

async function open(terms, bots = simpleBots(), saved = savedInMemory()) {
  const setup = new SetupController(bots, new Standings(saved), LISTING);
  const chosen = setup.chooseGame(matchOf(terms));
  await settled();
  return { setup, chosen };
}

test("the dial and the choice of opponent follow each other", async () => {
  const { setup, chosen } = await open({ opponent: "Orion" });
  assert.equal(setup.place, "3, Orion");
  setup.chooseLevel(1);
  assert.equal(setup.opponent, "Altair");
  setup.chooseOpponent("Hard");
  assert.equal(setup.level, 1);
  setup.chooseLevel(2.5);
  assert.equal(setup.place, "2.5, between Juno and Orion");
  setup.start();
  const { opponent, level, help } = await chosen;
  assert.deepEqual([opponent, level, help, setup.isOpen], ["Level 2.5", 2.5, null, false]);
});

test("Match me starts a game at the level that the results give", async () => {
  const saved = savedInMemory();
  const standings = new Standings(saved);
  for (const opponent of ["Altair", "Altair", "Hard"]) {
    standings.count(matchOf({ id: opponent, opponent, seat: 1, lines: RED_WINS }));
  }
  const level = nextLevel([200, 1400, 2600], [[1, 1]]);
  const result = { game: "Altair", level: 1, score: 1, standing: level };
  assert.deepEqual(saved.recall("results 2x2").games, [result]);
  const { setup, chosen } = await open({ matched: true }, simpleBots(), saved);
  assert.deepEqual([setup.opponent, setup.startLabel], [MATCH_ME, `Play level ${level}`]);
  setup.start();
  assert.equal((await chosen).level, level);
});

test("without a connection the known bots are offered, and another board says why not", async () => {
  const { setup, chosen } = await open({}, simpleBots({ list: offline }));
  assert.deepEqual([setup.listing, setup.opponent, setup.trouble], [LISTING, "Juno", ""]);
  await setup.chooseBoard(SMALL.board);
  assert.match(setup.trouble, /did not answer/);
  assert.equal(await setup.chooseGame(matchOf()), null);
  setup.cancel();
  assert.equal(await chosen, null);
});

test("another board brings its own bots", async () => {
  const bots = simpleBots({ list: async ({ rows }) => (rows === 1 ? SMALL : LISTING) });
  const { setup, chosen } = await open({ opponent: "Altair" }, bots);
  await setup.chooseBoard(SMALL.board);
  setup.start();
  const { opponent, game } = await chosen;
  assert.deepEqual([opponent, game.board.numLines], ["Low", 4]);
});

test("an opponent's stand-in is its namesake, or the nearest in rating", () => {
  const opponents = ["Orion at full strength", "Hard", "Level 1.5", "Level 2.5", "Altair", "Easy"];
  const nearest = opponents.map((opponent) => nearestOpponent(opponent, LISTING, SMALL));
  assert.deepEqual(nearest, ["High", "Hard", "Level 1.5", "High", "Low", "High"]);
});

test("a strong bot that sacrifices on purpose is not described as a beginner", () => {
  const sound = { free_box: 1, third_side: 1, shortest_chain: 1 };
  const way = (elo, skills) =>
    describeWay({ bots: [{ name: "Bot", elo, skills: { ...sound, ...skills } }] }, "Bot");
  assert.match(way(2100, { third_side: 0.6, double_deal: 1, control: 0.99 }), /Plans the ending/);
  assert.match(way(1700, { double_deal: 0.9 }), /Gives up two boxes/); // 3x3 has no fight to measure
  assert.match(way(900, { third_side: 0.6, double_deal: 0.6 }), /leaves easy ones/);
  assert.match(way(1600, { double_deal: 0.1 }), /takes the bait/);
  assert.match(way(380, { gift: 0.15, free_box: 0.98 }), /Often misses/); // as on 9x9
  assert.equal(describeWay({ bots: [{ name: "Bot", elo: 2500 }] }, "Bot"), "");
});
