import assert from "node:assert/strict";
import { test } from "node:test";
import { ShellController } from "../shell/controller.js";
import { Saved } from "../shell/saved.js";
import { LISTING, MemoryStore, simpleBots } from "./doubles.js";

test("each tab recalls its own game, and a new tab the latest", () => {
  const localStorage = new MemoryStore();
  const open = (path) => new Saved({ localStorage, sessionStorage: new MemoryStore() }, path);
  const [first, second] = [open("/play/"), open("/play/index.html")];
  first.keepForTab("match", { seed: 1 });
  second.keepForTab("match", { seed: 2 });
  const seeds = [first, open("/play/"), open("/other/")].map((tab) => tab.recall("match").seed);
  assert.deepEqual(seeds, [1, 2, undefined]);
  assert.deepEqual([...localStorage], [["doublecross match /play/", '{"format":1,"seed":2}']]);
});

test("storage that is forbidden, damaged or of a later format is as good as empty", () => {
  const localStorage = new MemoryStore([
    ["doublecross damaged /", "{"],
    ["doublecross later /", '{"format":2}'],
  ]);
  const stores = {
    localStorage,
    get sessionStorage() {
      throw new Error("forbidden");
    },
  };
  const saved = new Saved(stores, "/");
  saved.keepForTab("match", { seed: 1 });
  const recalled = ["damaged", "later", "match"].map((name) => saved.recall(name));
  assert.deepEqual(recalled, [{}, {}, { format: 1, seed: 1 }]);
});

test("a load that fails says why, and the game starts once another succeeds", async () => {
  const [bots, started, said] = [simpleBots(), [], []];
  const shell = new ShellController(bots, { startPlaying: (listing) => started.push(listing) });
  bots.prepare = async (progress) => {
    progress(1e6, 18.2e6);
    said.push(shell.status);
    throw new Error("the connection was lost");
  };
  await shell.load();
  assert.deepEqual([shell.stage, started], ["failed", []]);
  assert.equal(shell.status, "The bots could not be loaded: the connection was lost.");
  assert.deepEqual(said, ["Loading the bots, 19 MB. The lessons are ready meanwhile."]);
  bots.prepare = async () => {};
  await shell.load();
  assert.deepEqual([shell.stage, started], ["ready", [LISTING]]);
});
