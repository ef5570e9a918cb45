import assert from "node:assert/strict";
import { test } from "node:test";
import { MATCH_ME, SetupController } from "../setup/controller.js";
import { nearestOpponent } from "../setup/opponents.js";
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
  const setup = new SetupController(bots, new Standings(bots, saved));
  const chosen = setup.chooseGame(matchOf(terms), null);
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
  const { opponent, level, counts } = await chosen;
  assert.deepEqual([opponent, level, counts, setup.dialog], ["Level 2.5", 2.5, true, null]);
});

test("Match me starts a game at the level that the results give", async () => {
  const saved = savedInMemory();
  const standings = new Standings(simpleBots(), saved);
  for (const opponent of ["Juno", "Hard"]) {
    await standings.addResult(matchOf({ opponent, lines: RED_WINS }));
  }
  assert.deepEqual(saved.recall("results 2x2").games, [{ level: 2, score: 0, standing: 1.5 }]);
  const { setup, chosen } = await open({ matched: true }, simpleBots(), saved);
  assert.deepEqual([setup.opponent, setup.startLabel], [MATCH_ME, "Start with level 1.5"]);
  setup.start();
  assert.equal((await chosen).opponent, "Level 1.5");
});

test("without a connection the game's own bots are offered, and a second asking is void", async () => {
  const bots = simpleBots({ list: offline, nextLevel: offline });
  const { setup, chosen } = await open({ matched: true }, bots);
  assert.deepEqual([setup.dialog.menu.listing, setup.opponent], [LISTING, "Juno"]);
  assert.equal(await setup.chooseGame(matchOf(), null), null);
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
  const opponents = [null, "Hard", "Level 1.5", "Level 2.5", "Altair", "Easy"];
  const nearest = opponents.map((opponent) => nearestOpponent(opponent, LISTING, SMALL));
  assert.deepEqual(nearest, [null, "Hard", "Level 1.5", "High", "Low", "High"]);
});
