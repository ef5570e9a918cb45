// The game in hand: keeping it, telling of it, and letting its bot move.

import { verdictOn } from "../review/verdict.js";
import { nearestOpponent } from "../setup/opponents.js";
import { messageOf } from "../shell/errors.js";
import { choice, pause } from "../shell/parts.js";
import { thinkingTime } from "./pace.js";
import * as words from "./words.js";

/** @import { GameList } from "../games/list.js" */
/** @import { Match } from "../games/match.js" */
/** @import { OnlineController } from "../online/controller.js" */
/** @import { Standings } from "../setup/standing.js" */
/** @import { Bots, Listing, Part, Place } from "../types.d.ts" */

/**
 * @typedef {object} Services
 * @property {Bots} bots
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
 * @property {(match: Match, ...news: Part[]) => void} open
 * @property {() => void} goBack To the latest game that has begun.
 */

export class Table {
  /** @type {Part[]} */
  message = [];
  /**
   * Why the game waits, and the way on. No other message takes its place.
   * @type {Part[]}
   */
  holdup = [];
  /** Counts the changes to the game. Whatever was awaited before the latest is dropped. */
  changes = 0;
  /**
   * The index of a move that is being tried again, until the coach has judged it.
   * @type {number | null}
   */
  retried = null;
  #services;
  /** Whether the message answers the player, so that a bot's moves are told after it. */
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

  /** What the game did to the player's level, or why it does nothing. */
  get standing() {
    return words.describeLevel(this.match, this.#services.standings.changeBy(this.match));
  }

  /** Turn to a game. The one in hand stays in the list, if it has begun. */
  begin(/** @type {Match} */ next, /** @type {Part[]} */ ...news) {
    const { games, bots, online } = this.#services;
    const left = games.find(this.match.id);
    if (left && left.id !== next.id && !left.isBegun) {
      games.delete(left);
      online?.kept.leave(left);
    }
    this.match = next;
    this.retried = null;
    if (next.opponent && !next.over) bots.expect(next.opponent, next.game.board);
    this.carryOn(news, { stays: true });
  }

  /** Take up what another tab has done to this game. Returns whether it had done anything. */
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
    this.retried = null;
    this.carryOn(last ? [words.describeMove(kept, last)] : [], { saves: false });
    return true;
  }

  /** The line of someone at this screen. */
  draw(/** @type {number} */ line) {
    const { match } = this;
    const news = this.#play(line);
    const { moves } = match.game;
    const turn = moves.findLastIndex((move) => move.seat !== match.seat) + 1;
    const isGuarded = match.guarded && match.botToMove && !match.isDecided;
    this.carryOn(news, { judged: this.retried ?? (isGuarded ? turn : null) });
  }

  /**
   * Tell what just happened, and let the bot move.
   * @param {Part[]} news
   * @param {{ stays?: boolean, saves?: boolean, judged?: number | null }} options News that `stays`
   *   outlasts the bot's moves. First the coach looks at the moves from the index `judged`.
   */
  async carryOn(news, { stays = false, saves = true, judged = null } = {}) {
    const change = ++this.changes;
    this.holdup = [];
    this.#answering = false;
    this.host.onChange();
    if (saves) this.save();
    else this.#services.place(this.match.fragment);
    this.#tell(...news, ...this.#reminder);
    this.#answering = stays;
    this.#services.online?.attend(this);
    if (judged !== null) await this.#judge(judged, change);
    if (change === this.changes && !this.holdup.length) await this.#letBotMove(change);
  }

  /** Take the server's word on the game in hand. */
  update(/** @type {Match} */ next, /** @type {Part[]} */ news) {
    const { match } = this;
    if (next.isWaiting !== match.isWaiting) this.#answering = false;
    this.match = next;
    this.save();
    if (news.length || next.over !== match.over) this.#tell(...news);
    else this.host.redraw();
    // An answer lasts for one turn. Someone who draws nothing here would otherwise pile up news.
    if (next.game.mover !== match.game.mover) this.#answering = false;
  }

  /** Say this after whatever is being said, and keep it there through a bot's moves. */
  add(/** @type {Part[]} */ ...parts) {
    this.message.push(...parts);
    this.#answering = true;
    this.host.redraw();
  }

  save() {
    const { games, standings, place } = this.#services;
    games.save(this.match);
    standings.count(this.match);
    place(this.match.fragment);
  }

  /** Answer the player. */
  say(/** @type {Part[]} */ ...parts) {
    this.message = parts;
    this.#answering = true;
    this.host.redraw();
  }

  /** For a game whose bundle is no longer served. */
  async offerToday(/** @type {Listing} */ usual) {
    const [change, { match }] = [++this.changes, this];
    const listing = await this.#services.bots.list(match.game.board).catch(() => usual);
    if (change !== this.changes) return;
    const opponent = nearestOpponent(String(match.opponent), match.listing, listing);
    const moved = match.with({ listing, opponent, live: match.live && { game: null } });
    const gone = `The ${match.opponent} of this game is no longer here`;
    if (moved.isServed) {
      const goOn = () => this.begin(moved, words.describePlayers(moved));
      this.holdUp(`${gone}.`, choice(`Go on with today's ${opponent}`, goOn));
    } else {
      this.holdUp(`${gone}, and no bot plays on its board.`, choice("New game", this.host.newGame));
    }
  }

  /** @returns {Part[]} */
  get #reminder() {
    const { match } = this;
    if (match.kind !== "link" || match.personToMove) return [];
    const last = match.resigned ?? match.game.moves.at(-1)?.seat ?? match.seat;
    const ask = `Send your friend the link${match.over ? ", to show how it ended" : ""}.`;
    return last === match.seat ? [ask, choice("Copy the link", this.host.shareLink)] : [];
  }

  /** Returns the news of it. */
  #play(/** @type {number} */ line) {
    const { match } = this;
    const wasOpen = !match.isDecided;
    const news = [words.describeMove(match, match.game.play(line))];
    if (!wasOpen || !match.isDecided || match.over) return news;
    this.#services.standings.count(match);
    return [...news, words.describeDecision(match), this.standing];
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
        this.#tell(...news);
        this.#answering ||= news.length > 1;
      }
    } catch (error) {
      if (change !== this.changes) return;
      const retry = choice("Try again", () => this.carryOn(["Asking again."]));
      this.holdUp(`${this.match.opponent} could not move: ${messageOf(error)}.`, retry);
      const today = await bots.list().catch(() => null);
      if (change === this.changes && today && hasLostItsBot(this.match, today)) {
        await this.offerToday(today);
      }
    }
  }

  async #judge(/** @type {number} */ from, /** @type {number} */ change) {
    const isRetry = this.retried !== null;
    const verdict = await verdictOn(this.match, from, this.#services.bots);
    if (change !== this.changes) return;
    this.retried = null;
    const { slip, parts } = verdict;
    if (slip === null) {
      if (isRetry || verdict.failed) this.say(...parts);
      return;
    }
    const takeBack = () => {
      this.match.game = this.match.game.branch(slip);
      this.carryOn(["Have another go."]);
      this.retried = slip;
    };
    const ways = [choice("Take it back", takeBack), choice("Play on", () => this.carryOn([]))];
    this.message = parts;
    this.holdUp(isRetry ? "That is a slip too." : "Juno: wait, that is a slip.", ...ways);
  }

  /** With no parts, the game no longer waits. */
  holdUp(/** @type {Part[]} */ ...parts) {
    if (!parts.length && !this.holdup.length) return;
    this.holdup = parts;
    this.host.redraw();
  }

  /** Tell of a move, after any answer that the player may still be reading. */
  #tell(/** @type {Part[]} */ ...news) {
    if (!this.#answering) this.message = [];
    this.message.push(...news, { kind: "spoken", text: words.describeProgress(this.match) });
    this.host.redraw();
  }
}

export function hasLostItsBot(/** @type {Match} */ match, /** @type {Listing} */ today) {
  return match.kind === "bot" && !today.bundles.includes(match.listing.bundle);
}
