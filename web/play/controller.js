// The game in hand, what the player may do to it, and what the page says of it.

import { formatMove, parseMove } from "../../export/javascript/notation.js";
import { ReviewController } from "../review/controller.js";
import { nearestOpponent, topBot, usualOpponent } from "../setup/opponents.js";
import { messageOf } from "../shell/errors.js";
import { fragmentOf, gameIn } from "./link.js";
import { Match } from "./match.js";
import * as words from "./words.js";

/** @import { SetupController } from "../setup/controller.js" */
/** @import { Standings } from "../setup/standing.js" */
/** @import { Saved } from "../shell/saved.js" */
/** @import { Address, Bots, Listing, Part } from "../types.d.ts" */

/**
 * @typedef {object} Services
 * @property {Bots} bots
 * @property {Saved} saved
 * @property {Standings} standings
 * @property {Pick<SetupController, "chooseGame">} setup
 * @property {Address} address
 */

const PAUSE_MS = 450; // before each of a bot's lines, so that its captures can be followed
const DAMAGED =
  "That link is damaged or cut short, so ask for it again. Your own game is as it was.";

const pause = () => new Promise((done) => setTimeout(done, PAUSE_MS));

/** @type {(text: string, act: () => void) => Part} */
const choice = (text, act) => ({ kind: "choice", text, act });

const isButton = (/** @type {Part} */ part) =>
  typeof part !== "string" && (part.kind === "choice" || part.kind === "new game");

export class PlayController {
  /** The view puts its own here. */
  redraw = () => {};
  heading = "";
  /**
   * A new message is a new list. The same list may grow, and then only its new parts are read out.
   * @type {Part[]}
   */
  message = [];
  /** @type {number | null} */
  hinted = null;
  showingChains = false;
  /** @type {ReviewController | null} */
  review = null;
  #services;
  #listing;
  /** Counts the player's changes to the game. Whatever was awaited before the latest is dropped. */
  #actions = 0;
  /** Whether the message answers the player, so that a bot's moves are told after it. */
  #answering = false;

  /** It takes up the saved game, or else a new one against a bot of today's `listing`. */
  constructor(/** @type {Services} */ services, /** @type {Listing} */ listing) {
    this.#services = services;
    this.#listing = listing;
    const saved = services.saved.recall("match");
    const resumed = Match.revive(saved);
    /** The game that was last put aside. */
    this.earlier = Match.revive(saved.earlier);
    this.match =
      resumed && (resumed.isBegun || !hasLostItsBot(resumed, listing))
        ? resumed
        : new Match({ listing, opponent: usualOpponent(listing), seat: 0, counts: true });
  }

  start() {
    const { match } = this;
    const { fragment } = this.#services.address; // before the game's own takes its place
    this.#begin(match);
    if (hasLostItsBot(match, this.#listing) && !match.game.over) this.#offerToday(this.#listing);
    if (fragment) this.openLink(fragment);
  }

  /** Returns whether the line was drawn. */
  drawLine(/** @type {number} */ line) {
    const { match } = this;
    if (this.review) return false;
    if (match.game.over) {
      this.#say("The game is over. Start a new one, or undo.");
    } else if (match.botToMove) {
      this.#say(`It is ${match.opponent}'s turn.`, ...this.message.filter(isButton));
    } else if (!match.game.isFree(line)) {
      this.#say(`${formatMove(match.game.board, line)} is already drawn.`);
    } else {
      this.#carryOn([words.describeMove(match, match.game.play(line))]);
      return true;
    }
    return false;
  }

  /** Returns whether the text was understood and acted on. */
  obey(/** @type {string} */ text) {
    if (text && "status".startsWith(text.toLowerCase())) {
      this.#say(words.describeStatus(this.match));
      return true;
    }
    try {
      return this.drawLine(parseMove(this.match.game.board, text));
    } catch (error) {
      this.#say(words.describeTypo(text, error));
      return false;
    }
  }

  undo() {
    const { match } = this;
    if (match.isBegun) this.#carryOn([`Took back ${formatMove(match.game.board, match.undo())}.`]);
    else this.#say("There is no line to take back.");
  }

  async hint() {
    const { match } = this;
    if (!match.personToMove) return this.#say("A hint needs it to be your move.");
    return this.#consult(
      "hint",
      (today) => this.#bots.move({ ...match.question(topBot(today)), bundle: today.bundle }),
      (line, today) => {
        this.#settle(line);
        this.#say(`${topBot(today)} would draw ${formatMove(match.game.board, line)}.`);
      },
    );
  }

  async openReview() {
    const { match } = this;
    this.#say("Going over the game…");
    return this.#consult(
      "review",
      ({ bundle }) => this.#bots.review({ moves: match.game.lines, bundle }),
      (found) => {
        this.review = new ReviewController(match, found, {
          say: (...parts) => this.#say(...parts),
          leave: () => this.#carryOn([]),
          playOn: (lines) =>
            this.#replace(new Match({ ...match.toJSON(), lines }), "Have another go."),
        });
        this.review.start();
      },
    );
  }

  toggleChains() {
    this.showingChains = !this.showingChains;
    this.hinted = null;
    if (this.showingChains) this.#say(words.describeChains(this.match.game));
    else this.redraw();
  }

  /** `copy` puts a text on the clipboard, and tells whether it could. */
  async shareLink(/** @type {(text: string) => Promise<boolean>} */ copy) {
    if (!this.match.game.moves.length) {
      return this.#say("Draw a line first. Then send the link to a friend.");
    }
    const text = this.#services.address.href;
    const copied = await copy(text);
    const advice = copied ? "Copied. Send it to a friend:" : "Copy this, and send it to a friend:";
    return this.#say(advice, { kind: "link", text, copied });
  }

  /** Resolves to whether the player chose one. */
  async newGame() {
    const chosen = await this.#services.setup.chooseGame(this.match, this.earlier);
    if (chosen) this.#replace(chosen);
    return chosen !== null;
  }

  /** A friend's link opens as a game for two. One that goes on from this game puts nothing aside. */
  openLink(/** @type {string} */ fragment) {
    const { match } = this;
    if (fragment === fragmentOf(match.game)) return;
    const game = gameIn(fragment);
    const isOwnFromBefore = game && match.opponent && match.game.follows(game);
    if (!fragment || isOwnFromBefore) {
      this.#settle();
      this.redraw();
    } else if (game) {
      const { listing } = match;
      const shared = new Match({ listing, opponent: null, seat: 0, ...game.toJSON() });
      const news = game.over
        ? "This game came by a link."
        : "Play your turn, and send the link back.";
      if (!match.opponent && game.follows(match.game)) this.#begin(shared, [news]);
      else this.#replace(shared, news);
    } else {
      this.#carryOn([DAMAGED], { stays: true });
    }
  }

  get #bots() {
    return this.#services.bots;
  }

  /** @type {(next: Match, news?: Part[]) => void} */
  #begin(next, news = [words.describePlayers(next)]) {
    this.match = next;
    this.#carryOn(news);
  }

  /** Begins another game, and keeps this one to go back to. */
  #replace(/** @type {Match} */ next, news = words.describePlayers(next)) {
    const aside = this.match;
    if (aside.isBegun) {
      this.earlier = aside;
      this.#begin(next, [news, choice("Back to the earlier game", () => this.#replace(aside))]);
    } else {
      this.#begin(next, [news]);
    }
  }

  /** Tells what just happened, and lets the bot move. News that `stays` outlasts its moves. */
  #carryOn(/** @type {Part[]} */ news, { stays = news.some(isButton) } = {}) {
    this.#actions += 1;
    this.review = null;
    this.#answering = false;
    this.#settle();
    this.#tell(...news);
    this.#answering = stays;
    this.#letBotMove();
  }

  async #letBotMove() {
    const [action, match] = [this.#actions, this.match];
    try {
      while (match.botToMove) {
        const question = match.question(match.name(match.game.mover));
        const [line] = await Promise.all([this.#bots.move(question), pause()]);
        if (action !== this.#actions) return;
        const move = match.game.play(line);
        this.#settle();
        this.#tell(words.describeMove(match, move));
      }
    } catch (error) {
      const today = await this.#bots.list().catch(() => null);
      if (action !== this.#actions) return;
      this.heading = `Waiting for ${match.opponent}.`;
      if (today && hasLostItsBot(match, today)) {
        this.redraw();
        await this.#offerToday(today);
      } else {
        const retry = choice("Try again", () => this.#carryOn(["Asking again."]));
        this.#say(`${match.opponent} could not move: ${messageOf(error)}.`, retry);
      }
    }
  }

  /** For a game whose bundle is no longer served. */
  async #offerToday(/** @type {Listing} */ usual) {
    this.#actions += 1;
    const [action, match] = [this.#actions, this.match];
    const listing = await this.#bots.list(match.game.board).catch(() => usual);
    if (action !== this.#actions) return;
    const opponent = nearestOpponent(match.opponent, match.listing, listing);
    const moved = new Match({ ...match.toJSON(), listing, opponent });
    const gone = `The ${match.opponent} of this game is no longer here`;
    if (moved.isServed) {
      const goOn = choice(`Go on with today's ${opponent}`, () => this.#begin(moved));
      this.#say(`${gone}.`, goOn);
    } else {
      this.#say(`${gone}, and no bot plays on its board.`, { kind: "new game", text: "New game" });
    }
  }

  /**
   * Asks today's bots, whichever the game began with.
   * @template Answer
   * @param {string} what
   * @param {(today: Listing) => Promise<Answer>} ask
   * @param {(answer: Answer, today: Listing) => void} use Is not called if the game has moved on.
   */
  async #consult(what, ask, use) {
    const action = this.#actions;
    try {
      const today = await this.#bots.list(this.match.game.board);
      const answer = await ask(today);
      if (action === this.#actions) use(answer, today);
    } catch (error) {
      if (action === this.#actions) this.#say(`There is no ${what}: ${messageOf(error)}.`);
    }
  }

  /** After any change to the game: counts its result, saves it and puts it in the address. */
  #settle(/** @type {number | null} */ hinted = null) {
    const { match, earlier } = this;
    const { saved, standings, address } = this.#services;
    if (match.game.over && match.counts) standings.addResult(match);
    if (match.game.over || hinted !== null) match.counts = false;
    this.hinted = hinted;
    this.heading = words.describeTurn(match);
    saved.keepForTab("match", { ...match.toJSON(), earlier });
    address.fragment = fragmentOf(match.game);
  }

  /** Answers the player. */
  #say(/** @type {Part[]} */ ...parts) {
    this.message = parts;
    this.#answering = true;
    this.redraw();
  }

  /** Tells of a move, after any answer that the player may still be reading. */
  #tell(/** @type {Part[]} */ ...news) {
    if (!this.#answering) this.message = [];
    this.message.push(...news, { kind: "spoken", text: words.describeProgress(this.match) });
    this.redraw();
  }
}

function hasLostItsBot(/** @type {Match} */ match, /** @type {Listing} */ today) {
  return Boolean(match.opponent) && !today.bundles.includes(match.listing.bundle);
}
