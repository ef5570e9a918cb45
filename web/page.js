// Builds the page: each screen's controller, and its view.

import { fetchBooks } from "./learn/books.js";
import { LearnController } from "./learn/controller.js";
import { LearnView } from "./learn/view.js";
import { PlayController } from "./play/controller.js";
import { PlayView } from "./play/view.js";
import { SetupController } from "./setup/controller.js";
import { Standings } from "./setup/standing.js";
import { SetupView } from "./setup/view.js";
import { address } from "./shell/address.js";
import { ShellController } from "./shell/controller.js";
import { Saved } from "./shell/saved.js";
import { ShellView } from "./shell/view.js";

/** @import { Bots, Listing } from "./types.d.ts" */

export function startPage(/** @type {Bots} */ bots) {
  const saved = new Saved(window, location.pathname);
  const standings = new Standings(bots, saved);
  const setup = new SetupController(bots, standings);
  const learn = new LearnController(fetchBooks, saved, (tab) => shell.show(tab));

  function startPlaying(/** @type {Listing} */ listing) {
    const play = new PlayController({ bots, saved, standings, setup, address }, listing);
    new PlayView(play);
    play.start();
    addEventListener("hashchange", () => {
      shell.show("play");
      play.openLink(address.fragment);
    });
  }

  const shell = new ShellController(bots, { startPlaying, study: (book) => learn.study(book) });
  new SetupView(setup);
  new LearnView(learn);
  new ShellView(shell);
  shell.load();
}
