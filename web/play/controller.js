// What the player may do at the table: to the game on the board, and to turn to another.

import { formatMove, parseMove } from "../../export/javascript/notation.js";
import { SEATS } from "../board/game.js";
import { gameIn } from "../board/link.js";
import { Match } from "../games/match.js";
import { usualOpponent } from "../setup/opponents.js";
import { messageOf } from "../shell/errors.js";
import { choice, offerLink } from "../shell/parts.js";
import { review, shell, play as words } from "../words.js";
import { receive } from "./arrivals.js";
import * as describe from "./describe.js";
import { hasLostItsBot, Table } from "./table.js";

/** @import { Game } from "../board/game.js" */
/** @import { SetupController } from "../setup/controller.js" */
/** @import { ReviewController } from "../review/controller.js" */
/** @import { Retry } from "../games/match.js" */
/** @import { Saved } from "../shell/saved.js" */
/** @import { Address, Listing, Part } from "../types.d.ts" */

/**
 * @typedef {object} Surroundings
 * @property {SetupController} setup
 * @property {Saved} tab What this tab alone keeps, through a reload.
 * @property {() => { loaded: number, total: number } | null} progress Of a bot's download.
 * @property {Address} address
 * @property {(text: string) => Promise<boolean>} copy
 * @property {(game: Game, move: number) => void} analyze
 * @property {() => void} learn
 * @property {Match[]} carried The games that an earlier release left, whose links say no more.
 */
/** @typedef {import("./table.js").Services & Surroundings} Services */

const ASKING_MS = 60_000; // how long after asking for a game a reload still resumes the search

export class PlayController {
  /** The view replaces this with its own redraw. */
  redraw = () => {};
  /** @type {{ line: number, moves: number } | null} */
  #hint = null;
  showingChains = false;
  /** @type {ReviewController | null} */
  review = null;
  #services;
  #listing;
  #isStarted = false;
  /** What this tab showed before the reload. */
  #left;

  /** Opens this tab's game, or else the latest, or else a new one against a bot of `listing`. */
  constructor(/** @type {Services} */ services, /** @type {Listing} */ listing) {
    this.#services = services;
    this.#listing = listing;
    this.#left = services.tab.recall("table");
    const host = {
      redraw: () => this.#show(),
      learn: services.learn,
      newGame: () => this.newGame(),
      shareLink: () => this.shareLink(),
      rematch: () => this.rematch(),
      open: (/** @type {Match} */ match, /** @type {Part[]} */ ...news) =>
        this.open(match, ...news),
      goBack: () => this.open(services.games.all.find((each) => each.isBegun) ?? this.#fresh()),
      onChange: () => {
        this.#hint = null;
        this.review?.stop();
        this.review = null;
      },
    };
    this.table = new Table(services, host, this.#latest());
  }

  get match() {
    return this.table.match;
  }

  /** While the player is stopped at a mistake, the board goes back to it. */
  get game() {
    const { stop } = this.table;
    return stop ? stop.before.after(stop.line) : this.match.game;
  }

  get marks() {
    const { stop } = this.table;
    const hint = this.#hint?.moves === this.match.game.moves.length ? this.#hint.line : null;
    const open = this.match.personToMove && !stop;
    return { open, chains: this.showingChains, wrong: stop?.line, hinted: stop?.better ?? hint };
  }

  get heading() {
    const [{ match, holdup, stop }, progress] = [this.table, this.#services.progress()];
    if (stop || (holdup.length && match.botToMove)) return words.paused;
    if (!progress || !match.botToMove) return describe.describeTurn(match);
    const percent = Math.floor((100 * progress.loaded) / progress.total);
    return words.isLoading(describe.nameInSentence(match, match.game.mover), percent);
  }

  /** @type {import("../types.d.ts").Screen["enter"]} */
  enter(fragment, isOwn) {
    const link = fragment ? gameIn(fragment) : null;
    if (link) return this.#receive(link, isOwn);
    const live = fragment ? this.#services.online?.matchIn(fragment) : null;
    if (live) return this.open(live);
    if (fragment) return this.open(this.match, words.linkDamaged);
    return this.#isStarted ? this.#services.place(this.match.fragment) : this.open(this.match);
  }

  /** Turn to a game. */
  open(/** @type {Match} */ match, /** @type {Part[]} */ ...news) {
    const left = this.#isStarted ? {} : this.#left;
    this.#isStarted = true;
    const kept = !match.isBegun && this.#services.online?.kept.includes(match) ? [words.kept] : [];
    this.table.begin(match, ...(news.length ? news : [describe.describePlayers(match)]), ...kept);
    if (left.review && left.match?.id === match.id && !news.length) this.#review(left.review);
    if (!match.over && hasLostItsBot(match, this.#listing)) this.#checkBot();
  }

  /** After a change to the list of games, in this tab or another. */
  refresh() {
    if (this.table.catchUp() || !this.match.isBegun) return;
    if (!this.#services.games.find(this.match.id)) this.open(this.#fresh(), words.deleted);
  }

  /** Returns whether the line was drawn. */
  drawLine(/** @type {number} */ line) {
    if (this.review || this.table.stop || this.table.catchUp()) return false;
    const { match, table } = this;
    if (match.over) {
      table.say(words.isOver);
    } else if (match.kind === "watch") {
      table.say(describe.describePlayers(match));
    } else if (match.isWaiting) {
      return false; // leave the message, which says how to go on
    } else if (!match.personToMove) {
      table.say(words.othersTurn(describe.nameInSentence(match, match.game.mover)));
    } else if (!match.game.isFree(line)) {
      table.say(words.isDrawn(formatMove(match.game.board, line)));
    } else {
      table.draw(line);
      return true;
    }
    return false;
  }

  /** Returns whether the text was understood and acted on. */
  obey(/** @type {string} */ text) {
    if (text && "status".startsWith(text.toLowerCase())) {
      this.table.say(describe.describeStatus(this.match));
      return true;
    }
    try {
      return this.drawLine(parseMove(this.match.game.board, text));
    } catch (error) {
      this.table.say(describe.describeTypo(text, error));
      return false;
    }
  }

  undo() {
    const { match, table } = this;
    if (!match.canUndo) return table.say(match.isUnaided ? words.noHelp : words.noUndo);
    return this.#ifAgreed(words.anUndo, () => {
      if (table.catchUp()) return;
      table.carryOn([words.tookBack(formatMove(match.game.board, this.match.undo()))]);
    });
  }

  hint() {
    const { match, table } = this;
    if (match.isUnaided) return table.say(words.noHelp);
    if (!match.personToMove) return table.say(words.hintOutOfTurn);
    const [{ judge, online }, game, { retry }] = [this.#services, match.game.branch(), match];
    const ask = async () => {
      const advice = retry?.move === game.moves.length ? retry.better : null;
      const guess = async () => (await judge.topPlayer(game))(game); // an old bundle has no coach
      const line =
        advice ?? (match.listing.coach ? (await judge.evaluate(game)).best : await guess());
      await online?.kept.noteHelp(match);
      return line;
    };
    return this.#ifAgreed(words.aHint, () =>
      this.#consult(words.thinking, words.noHint, ask, (line) => {
        this.#hint = { line, moves: game.moves.length };
        table.say(words.hint(formatMove(game.board, line)));
      }),
    );
  }

  /** The first press asks for confirmation, and the second resigns. */
  resign() {
    const { match, table } = this;
    const seat = match.hasSides ? match.seat : match.game.mover;
    const giveUp = () => {
      if (table.catchUp() || this.match.over || this.match.winner === seat) return;
      this.match.resigned = seat;
      table.carryOn([]);
    };
    if (match.over || match.isWaiting || match.kind === "watch") return;
    if (match.winner === seat) table.say(words.alreadyWon);
    else table.say(words.giveUp, choice(words.yesResign, giveUp), this.#cancel);
  }

  openReview() {
    const { match, table } = this;
    if (match.isUnaided && !match.over) return table.say(words.noHelp);
    if (!match.game.moves.length) return table.say(words.nothingToReview);
    return this.#ifAgreed(words.aReview, () => this.#review());
  }

  toggleChains() {
    this.showingChains = !this.showingChains;
    if (this.showingChains) this.table.say(describe.describeChains(this.match.game));
    else this.table.say();
  }

  async shareLink() {
    const { match, table } = this;
    const { address, copy, online } = this.#services;
    if (match.isRefereed && online) return online.shareLink(table);
    const isMidTurn = Boolean(match.game.moves.at(-1)?.boxes);
    const isUnplayed =
      match.personToMove && (match.kind === "link" || (match.kind === "two" && isMidTurn));
    if (!match.isBegun || isUnplayed) return table.say(words.playFirst);
    // A game for two stays a game for two, unless the friend answers this link.
    const seat = match.kind === "link" ? 1 - match.seat : match.game.mover;
    const isPlayable = !match.over && ["two", "link"].includes(match.kind);
    const about = isPlayable ? words.linkGives(SEATS[seat]) : words.linkShows;
    return table.say(...(await offerLink(address.link(this.match.fragment), copy)), about);
  }

  /** Resolves to whether the player chose one. */
  async newGame() {
    const chosen = await this.#services.setup.chooseGame(this.match);
    if (chosen) this.open(chosen);
    return chosen !== null;
  }

  rematch() {
    const { kind, isVoid, id, live, seat } = this.match;
    const next = this.#services.setup.rematch(this.match);
    if (kind !== "live" || isVoid) return this.open(next);
    const asked = {
      game: null,
      stage: /** @type {const} */ ("asking"),
      after: id,
      isStranger: live?.isStranger,
    };
    return this.open(next.with({ kind, seat: 1 - seat, live: asked }));
  }

  /** Against the weakest bot. */
  startFirstGame() {
    this.open(this.#fresh());
  }

  #fresh() {
    return new Match({
      listing: this.#listing,
      kind: "bot",
      opponent: usualOpponent(this.#listing),
    });
  }

  #show() {
    this.#services.tab.keep("table", { match: this.match, review: this.review?.number });
    this.redraw();
  }

  /**
   * This tab's game, or else the latest. Another tab may have deleted a game that had not begun.
   */
  #latest() {
    const [{ games }, own] = [this.#services, Match.revive(this.#left.match)];
    const latest = (own && (games.find(own.id) ?? (own.isBegun ? null : own))) ?? games.all.at(0);
    if (latest?.isAsking && (latest.over || Date.now() - latest.time > ASKING_MS)) {
      return this.#fresh();
    }
    return latest && (latest.isBegun || !hasLostItsBot(latest, this.#listing))
      ? latest
      : this.#fresh();
  }

  /** The server may have gained this game's bundle since the page asked. */
  async #checkBot() {
    const { changes } = this.table;
    const today = await this.#services.bots.list().catch(() => this.#listing);
    if (changes === this.table.changes && hasLostItsBot(this.match, today))
      this.table.offerToday(today);
  }

  /** @type {(link: NonNullable<ReturnType<typeof gameIn>>, isOwn: boolean) => void} */
  #receive(link, isOwn) {
    const { games, carried, setup } = this.#services;
    const isIt = (/** @type {Match} */ { game }) =>
      game.follows(link.game) && link.game.follows(game);
    const own = link.format === 1 ? carried.splice(0).findLast(isIt) : undefined;
    const listing = setup.listingFor(link.game.board);
    const known = games.find(own?.id ?? link.id);
    if (!known && isOwn && this.#isStarted) return this.open(this.match); // it was deleted
    const { kind, match, claimed, unseen } = receive(link, known, listing, isOwn || Boolean(own));
    if (!claimed) return this.open(match, ...(kind === "old" ? [words.linkOld] : []));
    if (unseen?.length) {
      const lines = unseen.map((line) => formatMove(match.game.board, line));
      return this.open(
        match,
        words.linkAhead(lines),
        choice(words.yesGoOn, () => this.open(claimed)),
      );
    }
    const accept = () => {
      games.save(match.with({ id: undefined }));
      this.open(claimed, words.bothKept);
    };
    return this.open(match, words.linkDiffers, choice(words.useLink, accept));
  }

  /** Opens the review at this move, or else at the one that matters most. */
  #review(/** @type {number | null} */ number = null) {
    const [{ bots, prover, judge, analyze, online }, { table }] = [this.#services, this];
    const match = this.match.with({});
    const ask = async () => {
      const found = await bots.review(match.game.size, match.game.lines);
      // Imported late, to keep the first load small.
      const code = await import("../review/controller.js");
      const mistakes = await code.findMistakes(match, found, judge);
      await online?.kept.noteHelp(this.match);
      return new code.ReviewController(match, found, mistakes, {
        prover,
        judge,
        analyze: (move) => analyze(match.game, move),
        redraw: () => this.#show(),
        leave: () => table.carryOn([], { saves: false }),
        playOn: (lines, retry) => this.#tryAgain(lines, retry),
      });
    };
    return this.#consult(words.reviewing, words.noReview, ask, (made) => {
      this.review = made;
      made.showMove(number ?? made.first);
    });
  }

  /** Starts a copy of the game, so that the old one stays as it was. */
  #tryAgain(/** @type {number[]} */ lines, /** @type {Retry | null} */ retry) {
    const kind = this.match.kind === "bot" ? "bot" : "two";
    const terms = { id: undefined, lines, retry, judged: [], resigned: null, time: 0, live: null };
    this.open(this.match.with({ ...terms, kind, help: "retry" }), review.haveAnotherGo);
  }

  get #cancel() {
    return choice(shell.cancel, () => this.table.say());
  }

  /** Runs the action, but first asks the player if this help would stop the game from counting. */
  #ifAgreed(/** @type {string} */ help, /** @type {() => unknown} */ give) {
    if (!this.match.wouldCount) return give();
    return this.table.say(words.willNotCount(help), choice(words.goAhead, give), this.#cancel);
  }

  /**
   * Asks the bots a question. In an unfinished game that counts as help.
   * @template Answer
   * @param {string} meanwhile
   * @param {(cause: string) => string} failure
   * @param {() => Promise<Answer>} ask
   * @param {(answer: Answer) => void} use Is not called if the player has moved on.
   */
  async #consult(meanwhile, failure, ask, use) {
    const { table } = this;
    const { changes } = table;
    table.say(meanwhile);
    try {
      const answer = await ask();
      if (changes !== table.changes || table.catchUp()) return;
      if (!this.match.isDecided) {
        this.match.help ??= "hint";
        table.save();
      }
      use(answer);
    } catch (error) {
      if (changes === table.changes) table.say(failure(messageOf(error)));
    }
  }
}
