// What stands in for the browser and the bots, so that the page's logic runs in Node.

import { mock } from "node:test";
import { Match } from "../games/match.js";
import { Saved } from "../shell/saved.js";

export function listingOf(bundle, ratings, board = { rows: 2, cols: 2 }) {
  const bots = Object.entries(ratings).map(([name, elo], n) => ({ name, elo, level: n + 1 }));
  return { bundle, bundles: [bundle], board, bots, scripted: ["Hard"] };
}

export const LISTING = listingOf("today", { Altair: 200, Juno: 1400, Orion: 2600 });

/** A whole game on 2x2, in which Red takes all four boxes. */
export const RED_WINS = [0, 1, 4, 5, 6, 8, 9, 11, 2, 7, 3, 10];

export function matchOf(terms) {
  return new Match({ listing: LISTING, kind: "bot", opponent: "Juno", seat: 0, seed: 7, ...terms });
}

export class MemoryStore extends Map {
  get length() {
    return this.size;
  }

  key(index) {
    return [...this.keys()][index];
  }

  getItem(key) {
    return this.get(key) ?? null;
  }

  setItem(key, text) {
    this.set(key, text);
  }

  removeItem(key) {
    this.delete(key);
  }
}

export function savedInMemory(store = new MemoryStore(), path = "/") {
  return new Saved(() => store, path);
}

/** Each bot draws the first free line. */
export function simpleBots(changes = {}) {
  return {
    expect: () => {},
    list: async () => LISTING,
    move: async ({ lines }) => lines.indexOf("0"),
    ...changes,
  };
}

export async function offline() {
  throw new Error("the server did not answer");
}

/** Lets all that is awaited run, but for timers. */
export function settled() {
  return new Promise(setImmediate);
}

/** Ends one pause, under mock timers. */
export async function afterPause() {
  await settled();
  mock.timers.tick(3000);
  await settled();
}

/** A message as it is seen. */
export function textOf(parts) {
  const seen = parts.filter((part) => part && part.kind !== "spoken");
  return seen.map((part) => part.text ?? part).join(" ");
}
