// Builds the page: each screen's controller, and its view.

import { carryOver } from "./games/carry-over.js";
import { GamesController } from "./games/controller.js";
import { GameList } from "./games/list.js";
import { GamesView } from "./games/view.js";
import { PlayController } from "./play/controller.js";
import { PlayView } from "./play/view.js";
import { Judge } from "./review/judge.js";
import { SetupController } from "./setup/controller.js";
import { Standings } from "./setup/standing.js";
import { SetupView } from "./setup/view.js";
import { address } from "./shell/address.js";
import { ShellController } from "./shell/controller.js";
import { ignoreSlipsOfTheHand } from "./shell/hands.js";
import { Saved } from "./shell/saved.js";
import { copy } from "./shell/transfer.js";
import { ShellView } from "./shell/view.js";
import { prover } from "./solver/prover.js";
import { causes, shell as words } from "./words.js";

/** @import { Game } from "./board/game.js" */
/** @import { Match } from "./games/match.js" */
/** @import { Services as LearnServices } from "./learn/controller.js" */
/** @import { OnlineController, Services } from "./online/controller.js" */
/** @import { Tab } from "./shell/controller.js" */
/** @import { Bots, Listing, Screen } from "./types.d.ts" */

/**
 * Only a page that a server sends has live play.
 * @typedef {(services: Services & { saved: Saved }, listing: Listing) => OnlineController} GoOnline
 */

/** @type {(bots: Bots, goOnline?: GoOnline) => { shell: ShellController, loaded: Promise<void> }} */
export function startPage(bots, goOnline) {
  /** @type {ShellController} */
  const shell = new ShellController(
    address,
    () => bots.list(),
    (listing) => buildScreens(shell, bots, listing, goOnline),
  );
  new ShellView(shell);
  ignoreSlipsOfTheHand();
  addEventListener("hashchange", () => shell.followAddress());
  return { shell, loaded: shell.load() };
}

/** @type {(shell: ShellController, bots: Bots, listing: Listing, goOnline?: GoOnline) => Record<Tab, Screen>} */
function buildScreens(shell, bots, listing, goOnline) {
  const saved = new Saved(() => localStorage, location.pathname);
  saved.onRefusal = () => shell.tell(words.storageRefused);
  const games = new GameList(saved);
  const tab = new Saved(() => sessionStorage, location.pathname);
  const carried = carryOver([saved, tab], games);
  games.onSave = () => {
    games.onSave = () => {};
    navigator.storage?.persist?.().catch(() => {});
  };
  const standings = new Standings(saved);
  const setup = new SetupController(bots, standings, listing);
  const local = { bots, prover, saved, games, standings, address, copy };
  const resume = (/** @type {Match} */ match) => shell.show("play", () => play.open(match));
  const changed = () => {
    play.refresh();
    list.redraw();
    online?.refresh();
  };
  const tell = (/** @type {string} */ notice) => shell.tell(notice);
  /** @type {OnlineController | undefined} */
  const online = goOnline?.({ ...local, tell, resume, changed }, listing);
  const shared = { ...local, online };

  const withAnalysis = onDemand(
    () => import("./analysis/view.js"),
    (code) => code.startAnalysis({ ...shared, place: shell.placeOf("analysis") }, listing.board),
    tell,
  );
  /** @type {(game: Game, moves: number) => void} */
  const analyze = (game, moves) =>
    shell.show("analysis", () => withAnalysis((screen) => screen.open(game, moves)));
  const play = new PlayController(
    {
      ...shared,
      judge: new Judge(bots),
      progress: () => shell.progress,
      tab,
      setup,
      carried,
      analyze,
      place: shell.placeOf("play"),
      learn: () => shell.show("lessons"),
    },
    listing,
  );
  const list = new GamesController({
    ...shared,
    place: shell.placeOf("games"),
    changed,
    resume,
    review: (match) => {
      resume(match);
      play.openReview();
    },
  });
  /** @type {Omit<LearnServices, "load">} */
  const forLearning = {
    ...shared,
    placeOf: (book) => shell.placeOf(book),
    firstOpponent: listing.bots[0].name,
    startFirstGame: () => shell.show("play", () => play.startFirstGame()),
  };
  const withLearning = onDemand(
    () => import("./learn/view.js"),
    (code) => code.startLearning(forLearning),
    tell,
  );

  new SetupView(setup);
  new PlayView(play);
  new GamesView(list);
  // A page that comes back from the browser's history has missed what other tabs did meanwhile.
  for (const event of ["storage", "pageshow"]) addEventListener(event, changed);
  shell.onProgress = () => play.redraw();
  online?.start();
  return {
    play,
    games: list,
    analysis: { enter: (...given) => withAnalysis((screen) => screen.enter(...given)) },
    lessons: { enter: (fragment) => withLearning((learn) => learn.study("lessons", fragment)) },
    puzzles: { enter: (fragment) => withLearning((learn) => learn.study("puzzles", fragment)) },
  };
}

/**
 * A screen that is fetched only when it is first used, which keeps the first load small.
 * @template Code, Controller
 * @param {() => Promise<Code>} load
 * @param {(code: Code) => Controller} start
 * @param {(notice: string) => void} tell
 * @returns {(use: (screen: Controller) => unknown) => void}
 */
function onDemand(load, start, tell) {
  /** @type {Controller | undefined} */
  let screen;
  return async (use) => {
    const code = await load().catch(() => tell(words.failed(causes.partMissing)));
    if (!code) return;
    screen ??= start(code);
    use(screen);
  };
}
