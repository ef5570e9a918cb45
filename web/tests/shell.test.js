import assert from "node:assert/strict";
import { test } from "node:test";
import { ShellController } from "../shell/controller.js";
import { Saved } from "../shell/saved.js";
import { LISTING, MemoryStore, offline, savedInMemory } from "./doubles.js";

test("two sites on one host keep apart", () => {
  const store = new MemoryStore();
  savedInMemory(store, "/play/index.html").keep("game a", { seed: 1 });
  const names = ["/play/", "/", "/other/play/"].map((path) => savedInMemory(store, path).names);
  assert.deepEqual(names, [["game a"], [], []]);
  assert.deepEqual([...store], [["doublecross game a /play/", '{"format":1,"seed":1}']]);
});

test("what is damaged or of a later format is as good as absent", () => {
  const store = new MemoryStore([
    ["doublecross damaged /", "{"],
    ["doublecross later /", '{"format":2}'],
  ]);
  assert.deepEqual(
    ["damaged", "later"].map((name) => savedInMemory(store).recall(name)),
    [{}, {}],
  );
});

test("forbidden storage is told of once, and what it refused lasts as long as the page", (t) => {
  const saved = new Saved(() => assert.fail("forbidden"), "/");
  saved.onRefusal = t.mock.fn();
  assert.deepEqual([saved.keep("a", { seed: 1 }), saved.keep("b", {})], [false, false]);
  assert.deepEqual([saved.names, saved.recall("a").seed], [["a", "b"], 1]);
  assert.equal(saved.onRefusal.mock.callCount(), 1);
});

test("a load that fails says why, and the address is followed once another succeeds", async () => {
  const [tries, heard] = [[offline, async () => LISTING], []];
  const address = { fragment: "#Puzzle=3", write: (...given) => heard.push(given) };
  const screen = (tab) => ({ enter: () => shell.placeOf(tab)(`#${tab}`) });
  const screens = { puzzles: screen("puzzles"), games: screen("games") };
  const shell = new ShellController(
    address,
    () => tries.shift()(),
    () => screens,
  );
  await shell.load();
  assert.equal(shell.status, "The bots could not be loaded: the server did not answer.");
  await shell.load();
  shell.show("games");
  screens.puzzles.enter(); // it is not the open tab, so it has no say
  assert.deepEqual(heard, [
    ["#puzzles", false],
    ["#games", true],
  ]);
});
