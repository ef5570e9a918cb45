// The game on the board: keeping it, telling of it, and letting its bot move.

import { keyOf, stopAt, unjudged } from "../review/guard.js";
import { nearestOpponent } from "../setup/opponents.js";
import { messageOf } from "../shell/errors.js";
import { choice, pause, spoken } from "../shell/parts.js";
import { causes, review, shell, play as words } from "../words.js";
import * as describe from "./describe.js";
import { thinkingTime } from "./pace.js";

/** @import { GameList } from "../games/list.js" */
/** @import { Match } from "../games/match.js" */
/** @import { OnlineController } from "../online/controller.js" */
/** @import { Stop } from "../review/guard.js" */
/** @import { Judge } from "../review/judge.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Standings } from "../setup/standing.js" */
/** @import { Bots, Listing, Part, Place } from "../types.d.ts" */

/**
 * @typedef {object} Services
 * @property {Bots} bots
 * @property {Judge} judge
 * @property {Prover} prover
 * @property {GameList} games
 * @property {Standings} standings
 * @property {Place} place
 * @property {OnlineController} [online]
 */

/**
 * @typedef {object} Host
 * @property {() => void} redraw
 * @property {() => void} onChange
 * @property {() => unknown} newGame
 * @property {() => unknown} shareLink
 * @property {() => void} rematch
 * @property {() => void} learn
 * @property {(match: Match, ...news: Part[]) => void} open
 * @property {() => void} goBack To the latest game that has begun.
 */

const RETRY_MS = 4000;

export class Table {
  /** @type {Part[]} */
  message = [];
  /**
   * Why the game is paused, and how to go on. No other message replaces this one.
   * @type {Part[]}
   */
  holdup = [];
  /** Counts the changes to the game, so that an answer to an older state can be dropped. */
  changes = 0;
  /**
   * The mistake that the player is being asked about.
   * @type {Stop | null}
   */
  stop = null;
  #services;
  /** Whether the message is a reply to the player, which stays on screen while a bot moves. */
  #answering = false;

  constructor(
    /** @type {Services} */ services,
    /** @type {Host} */ host,
    /** @type {Match} */ match,
  ) {
    this.#services = services;
    this.host = host;
    this.match = match;
  }

  /** How the game changed the player's level, or why it does not count. */
  get standing() {
    return describe.describeLevel(this.match, this.#services.standings.changeBy(this.match));
  }

  /** Switches to another game. The current one stays in the list, if it has begun. */
  begin(/** @type {Match} */ next, /** @type {Part[]} */ ...news) {
    const { games, bots, online } = this.#services;
    const left = games.find(this.match.id);
    if (left && left.id !== next.id && !left.isBegun) {
      games.delete(left);
      online?.kept.leave(left);
    }
    this.match = next;
    if (next.opponent && !next.over) bots.expect(next.opponent, next.game.board);
    this.carryOn([...news, ...this.#welcome], { stays: true });
  }

  /** Loads another tab's changes to this game. Returns whether there were any. */
  catchUp() {
    if (this.match.isRefereed) return false; // each tab hears from the server
    const kept = this.#services.games.find(this.match.id);
    if (!kept || JSON.stringify(kept) === JSON.stringify(this.match)) return false;
    const last = kept.game.moves.at(-1);
    const isMoved = String(kept.game.lines) !== String(this.match.game.lines);
    const isEnded = kept.over !== this.match.over;
    this.match = kept;
    if (!isMoved && !isEnded) {
      this.host.redraw();
      return false;
    }
    this.carryOn(last ? [describe.describeMove(kept, last)] : [], { saves: false });
    return true;
  }

  /** Draws a line for the person at this screen. */
  draw(/** @type {number} */ line) {
    this.carryOn(this.#play(line));
  }

  /**
   * Tell what just happened, and let the bot move.
   * @param {Part[]} news
   * @param {{ stays?: boolean, saves?: boolean }} options News that `stays` outlasts the bot's moves.
   */
  async carryOn(news, { stays = false, saves = true } = {}) {
    const change = ++this.changes;
    this.holdup = [];
    this.stop = null;
    this.#answering = false;
    this.host.onChange();
    if (saves) this.save();
    else this.#services.place(this.match.fragment);
    this.#tell(...news, ...this.#reminder);
    this.#answering = stays;
    this.#services.online?.attend(this);
    if (unjudged(this.match).length) await this.#judge(change);
    if (change === this.changes && !this.holdup.length) await this.#letBotMove(change);
  }

  /** Replaces the current game with the server's state of it. */
  update(/** @type {Match} */ next, /** @type {Part[]} */ news) {
    const { match } = this;
    if (next.isWaiting !== match.isWaiting) this.#answering = false;
    this.match = next;
    this.save();
    this.#services.standings.count(next);
    if (news.length || next.over !== match.over) this.#tell(...news);
    else this.host.redraw();
    // A reply stays for one turn only; otherwise a spectator would see no more news.
    if (next.game.mover !== match.game.mover) this.#answering = false;
  }

  /** Shows this in place of the news, which a screen reader still hears. */
  add(/** @type {Part[]} */ ...parts) {
    this.say(...parts, spoken(describe.describeProgress(this.match)));
  }

  save() {
    const { games, standings, place } = this.#services;
    if (games.save(this.match)) standings.count(this.match);
    place(this.match.fragment);
  }

  /** Answer the player. */
  say(/** @type {Part[]} */ ...parts) {
    this.message = parts;
    this.#answering = true;
    this.host.redraw();
  }

  /** Offers a current bot, for a game whose bundle is no longer served. */
  async offerToday(/** @type {Listing} */ usual) {
    const [change, { match }] = [++this.changes, this];
    const listing = await this.#services.bots.list(match.game.board).catch(() => usual);
    if (change !== this.changes) return;
    const opponent = nearestOpponent(String(match.opponent), match.listing, listing);
    const moved = match.with({ listing, opponent, live: match.live && { game: null } });
    if (moved.isServed) {
      const goOn = () => this.begin(moved, describe.describePlayers(moved));
      this.holdUp(words.botGone(match.opponent), choice(words.goOnWith(opponent), goOn));
    } else {
      this.holdUp(words.boardGone, choice(words.newGame, this.host.newGame));
    }
  }

  /** @returns {Part[]} For someone who has yet to draw a line in this browser. */
  get #welcome() {
    const { match } = this;
    /** @type {(each: Match) => boolean} */
    const hasPlayed = ({ kind, seat, game }) =>
      kind !== "watch" && game.moves.some((move) => kind === "two" || move.seat === seat);
    if (match.over || match.isAsking || match.isWaiting || hasPlayed(match)) return [];
    if (this.#services.games.all.some(hasPlayed)) return [];
    return [words.rules, choice(words.showMe, this.host.learn)];
  }

  /** @returns {Part[]} */
  get #reminder() {
    const { match } = this;
    if (match.kind !== "link" || match.personToMove) return [];
    const last = match.resigned ?? match.game.moves.at(-1)?.seat ?? match.seat;
    const ask = match.over ? words.sendEnding : words.sendLink;
    return last === match.seat ? [ask, choice(words.copyLink, this.host.shareLink)] : [];
  }

  /** Draws the line, and returns the message about it. */
  #play(/** @type {number} */ line) {
    const { match } = this;
    const wasOpen = !match.isDecided;
    const news = [describe.describeMove(match, match.game.play(line))];
    if (!wasOpen || !match.isDecided || match.over) return news;
    this.#services.standings.count(match);
    return [spoken(`${news} `), describe.describeDecision(match), this.standing];
  }

  async #letBotMove(/** @type {number} */ change) {
    const { bots, online } = this.#services;
    const kept = online && (await online.kept.lines(this));
    try {
      while (change === this.changes && this.match.botToMove) {
        const asked = Date.now();
        const { game, opponent } = this.match;
        const line =
          kept?.[game.moves.length] ?? (await bots.move(this.match.question(String(opponent))));
        if (change !== this.changes) return;
        await pause(thinkingTime(this.match.game, line) - (Date.now() - asked));
        if (change !== this.changes || this.catchUp()) return;
        const news = this.#play(line);
        this.save();
        this.holdup = [];
        const isDecisive = news.length > 1;
        this.#answering &&= !isDecisive && !this.match.over;
        this.#tell(...news);
        this.#answering ||= isDecisive;
      }
      const { guarded, personToMove, game } = this.match;
      if (guarded && personToMove) this.#services.judge.evaluate(game).catch(() => {}); // ahead of need
    } catch (error) {
      if (change !== this.changes) return;
      await this.#tellFailure(messageOf(error), change);
    }
  }

  /** After a lost connection the bot is asked again, for as long as it takes. */
  async #tellFailure(/** @type {string} */ cause, /** @type {number} */ change) {
    const text = words.cannotMove(describe.nameOf(this.match, 1 - this.match.seat), cause);
    const retry = choice(shell.tryAgain, () => this.carryOn([words.askingAgain]));
    if (this.holdup[0] !== text) this.holdUp(text, retry);
    const today = await this.#services.bots.list().catch(() => null);
    if (change !== this.changes) return;
    if (today && hasLostItsBot(this.match, today)) return this.offerToday(today);
    if (![causes.lost, causes.noAnswer, causes.partMissing].some((each) => cause.endsWith(each)))
      return;
    await pause(RETRY_MS);
    if (change === this.changes) await this.#letBotMove(change);
  }

  async #judge(/** @type {number} */ change) {
    const match = this.match.with({});
    try {
      for (const index of unjudged(match)) {
        const stop = await stopAt(match, index, this.#services);
        if (change !== this.changes) return;
        if (stop) return this.#stopAt(stop);
        if (index !== match.retry?.move) continue;
        this.match.judged.push(keyOf(match.game, index));
        this.save();
        this.say(
          match.game.lines[index] === match.retry.better ? review.foundIt : review.looksFine,
        );
      }
    } catch (error) {
      if (change === this.changes) this.say(review.notChecked(messageOf(error)));
    }
  }

  /** Nothing is saved until the player answers, so a reload asks again. */
  #stopAt(/** @type {Stop} */ stop) {
    const takeBack = () => {
      if (!stop.isRetry) this.match.judged.push(stop.key);
      this.match.game = stop.before;
      this.carryOn([review.haveAnotherGo]);
    };
    const playOn = () => {
      this.match.judged.push(stop.key);
      this.carryOn([]);
    };
    this.stop = stop;
    this.message = [];
    this.holdUp(stop.text, choice(review.takeBack, takeBack), choice(review.playOn, playOn));
  }

  /** Pauses the game with this message. With no parts, the game goes on. */
  holdUp(/** @type {Part[]} */ ...parts) {
    if (!parts.length && !this.holdup.length) return;
    this.holdup = parts;
    this.host.redraw();
  }

  /** Announces a move. While a reply is on screen, only a screen reader hears of it. */
  #tell(/** @type {Part[]} */ ...news) {
    const progress = spoken(describe.describeProgress(this.match));
    if (this.#answering) {
      const heard = news.map((part) => (typeof part === "string" ? spoken(`${part} `) : part));
      this.message.push(...heard, progress);
    } else {
      this.message = [...news, progress];
    }
    this.host.redraw();
  }
}

export function hasLostItsBot(/** @type {Match} */ match, /** @type {Listing} */ today) {
  return match.kind === "bot" && !today.bundles.includes(match.listing.bundle);
}
