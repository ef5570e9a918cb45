// What the player may do at the table: to the game in hand, and to turn to another.

import { formatMove, parseMove } from "../../export/javascript/notation.js";
import { gameIn } from "../board/link.js";
import { Match } from "../games/match.js";
import { ReviewController } from "../review/controller.js";
import { topBot, usualOpponent } from "../setup/opponents.js";
import { messageOf } from "../shell/errors.js";
import { choice, offerLink } from "../shell/parts.js";
import { receive } from "./arrivals.js";
import { hasLostItsBot, Table } from "./table.js";
import * as words from "./words.js";

/** @import { Game } from "../board/game.js" */
/** @import { SetupController } from "../setup/controller.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Address, Listing, Part } from "../types.d.ts" */

/**
 * @typedef {object} Surroundings
 * @property {SetupController} setup
 * @property {Prover} prover
 * @property {Address} address
 * @property {(text: string) => Promise<boolean>} copy
 * @property {(game: Game, move: number) => void} analyze
 * @property {() => void} learn
 * @property {Match[]} carried The games that an earlier release left, whose links say no more.
 */
/** @typedef {import("./table.js").Services & Surroundings} Services */

const DAMAGED =
  "That link is damaged or cut short, so ask for it again. Your games are as they were.";
const OLD = "That link is old. This is the game as it stands now.";
const ALTERED =
  "That link does not go on from this game: it draws or changes lines that were yours.";
const KEPT = "The server keeps this game.";
const ASKING_MS = 60_000; // for which a reload goes on looking for a game
const UNAIDED = "There is no help in a game with a person, until it is over.";

export class PlayController {
  /** The view puts its own here. */
  redraw = () => {};
  /** @type {{ line: number, moves: number } | null} */
  #hint = null;
  showingChains = false;
  /** @type {ReviewController | null} */
  review = null;
  #services;
  #listing;
  #isStarted = false;

  /** It takes up the latest game, or else a new one against a bot of today's `listing`. */
  constructor(/** @type {Services} */ services, /** @type {Listing} */ listing) {
    this.#services = services;
    this.#listing = listing;
    const host = {
      redraw: () => this.redraw(),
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

  get hinted() {
    return this.#hint?.moves === this.match.game.moves.length ? this.#hint.line : null;
  }

  get heading() {
    const { match, holdup } = this.table;
    return holdup.length && match.botToMove ? "The game waits." : words.describeTurn(match);
  }

  /** @type {import("../types.d.ts").Screen["enter"]} */
  enter(fragment, isOwn) {
    const link = fragment ? gameIn(fragment) : null;
    if (link) return this.#receive(link, isOwn);
    const live = fragment ? this.#services.online?.matchIn(fragment) : null;
    if (live) return this.open(live);
    if (fragment) return this.open(this.match, DAMAGED);
    return this.#isStarted ? this.#services.place(this.match.fragment) : this.open(this.match);
  }

  /** Turn to a game. */
  open(/** @type {Match} */ match, /** @type {Part[]} */ ...news) {
    const { games, learn, online } = this.#services;
    const isNewcomer =
      !match.isBegun && !match.isRefereed && !games.all.some((each) => each.isBegun);
    const welcome = isNewcomer ? [words.HOW_TO_PLAY, choice("Show me how", learn)] : [];
    const first = this.#isStarted ? [] : welcome;
    this.#isStarted = true;
    const kept = !match.isBegun && online?.kept.includes(match) ? [KEPT] : [];
    this.table.begin(match, ...news, ...first, words.describePlayers(match), ...kept);
    if (!match.over && hasLostItsBot(match, this.#listing)) this.#checkBot();
  }

  /** After a change to the list of games, in this tab or another. */
  refresh() {
    if (this.table.catchUp() || !this.match.isBegun) return;
    if (!this.#services.games.find(this.match.id))
      this.open(this.#fresh(), "That game was deleted.");
  }

  /** Returns whether the line was drawn. */
  drawLine(/** @type {number} */ line) {
    if (this.review || this.table.catchUp()) return false;
    const { match, table } = this;
    if (match.over) {
      table.say("The game is over.");
    } else if (match.kind === "watch") {
      table.say(words.describePlayers(match));
    } else if (match.isWaiting) {
      return false; // what is being said is the way on
    } else if (!match.personToMove) {
      table.say(`It is ${words.nameInSentence(match, match.game.mover)}'s turn.`);
    } else if (!match.game.isFree(line)) {
      table.say(`${formatMove(match.game.board, line)} is already drawn.`);
    } else {
      table.draw(line);
      return true;
    }
    return false;
  }

  /** Returns whether the text was understood and acted on. */
  obey(/** @type {string} */ text) {
    if (text && "status".startsWith(text.toLowerCase())) {
      this.table.say(words.describeStatus(this.match));
      return true;
    }
    try {
      return this.drawLine(parseMove(this.match.game.board, text));
    } catch (error) {
      this.table.say(words.describeTypo(text, error));
      return false;
    }
  }

  undo() {
    if (this.table.catchUp()) return;
    const { match, table } = this;
    if (match.canUndo) {
      const news = `Took back ${formatMove(match.game.board, match.undo())}.`;
      table.retried = null;
      table.carryOn([news, table.standing]);
    } else {
      table.say(
        match.isUnaided ? "A line with a person stands." : "There is no line to take back.",
      );
    }
  }

  async hint() {
    const { match, table } = this;
    if (match.isUnaided) return table.say(UNAIDED);
    if (!match.personToMove) return table.say("A hint needs it to be your move.");
    const { bots, online } = this.#services;
    const ask = async () => {
      const kept = (await online?.kept.hint(match)) ?? null;
      if (kept !== null) return { bot: topBot(match.listing), line: kept };
      const today = await bots.list(match.game.board);
      const question = { ...match.question(topBot(today)), bundle: today.bundle };
      return { bot: question.bot, line: await bots.move(question) };
    };
    return this.#consult("hint", ask, ({ bot, line }) => {
      this.#hint = { line, moves: match.game.moves.length };
      table.say(`${bot} would draw ${formatMove(match.game.board, line)}.`, table.standing);
    });
  }

  /** It takes a second press. */
  resign() {
    const { match, table } = this;
    const seat = match.hasSides ? match.seat : match.game.mover;
    const giveUp = () => {
      if (table.catchUp() || this.match.over || this.match.winner === seat) return;
      this.match.resigned = seat;
      table.carryOn([]);
    };
    if (match.over || match.isWaiting || match.kind === "watch") return;
    if (match.winner === seat) table.say("This game is won already, so play it out.");
    else table.say("Give up this game?", choice("Yes, resign", giveUp));
  }

  async openReview() {
    const { match, table } = this;
    const { bots, prover, analyze, online } = this.#services;
    if (match.isUnaided && !match.over) return table.say(UNAIDED);
    if (!match.game.moves.length) return table.say("There is no line to go over yet.");
    const game = match.game.branch();
    table.say("Going over the game…");
    const ask = async () => {
      const found = await bots.review(game.board, game.lines);
      await online?.kept.hint(match);
      return found;
    };
    return this.#consult("review", ask, (found) => {
      this.review = new ReviewController(match.with(game.toJSON()), found, {
        prover,
        analyze: (move) => analyze(game, move),
        redraw: () => this.redraw(),
        leave: () => table.carryOn([table.standing], { saves: false }),
        playOn: (lines) => this.#tryAgain(lines),
      });
      this.review.start();
    });
  }

  toggleChains() {
    this.showingChains = !this.showingChains;
    if (this.showingChains) this.table.say(words.describeChains(this.match.game));
    else this.redraw();
  }

  async shareLink() {
    const { match, table } = this;
    const { address, copy, online } = this.#services;
    if (match.isRefereed && online) return online.shareLink(table);
    const isMidTurn = Boolean(match.game.moves.at(-1)?.boxes);
    const isUnplayed =
      match.personToMove && (match.kind === "link" || (match.kind === "two" && isMidTurn));
    if (!match.isBegun || isUnplayed)
      return table.say("Play your turn first, and then send the link.");
    if (match.kind === "two" && !match.over) {
      table.begin(match.with({ kind: "link", seat: 1 - match.game.mover }));
    }
    const about =
      this.match.kind === "link" ? words.describePlayers(this.match) : "It shows them this game.";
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
    this.open(this.#fresh(this.#listing.bots[0].name));
  }

  #fresh(opponent = usualOpponent(this.#listing)) {
    return new Match({ listing: this.#listing, kind: "bot", opponent });
  }

  #latest() {
    const [latest] = this.#services.games.all;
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
    const { kind, match, claimed } = receive(link, known, listing, isOwn || Boolean(own));
    if (!claimed) return this.open(match, ...(kind === "old" ? [OLD] : []));
    const accept = () => {
      games.save(match.with({ id: undefined }));
      this.open(claimed, "The game as you had it is kept under Games.");
    };
    return this.open(match, ALTERED, choice("Use it all the same", accept));
  }

  /** In a new game, so that the old one stays as it was. */
  #tryAgain(/** @type {number[]} */ lines) {
    const kind = this.match.kind === "bot" ? "bot" : "two";
    const terms = { id: undefined, lines, resigned: null, time: 0, live: null };
    this.open(this.match.with({ ...terms, kind, help: "retry" }), "Have another go.");
    if (this.match.personToMove) this.table.retried = lines.length;
  }

  /**
   * Ask today's bots. In a game that is still open, that is help.
   * @template Answer
   * @param {string} what
   * @param {() => Promise<Answer>} ask
   * @param {(answer: Answer) => void} use Is not called if the player has moved on.
   */
  async #consult(what, ask, use) {
    const { table } = this;
    const { changes } = table;
    try {
      const answer = await ask();
      if (changes !== table.changes || table.catchUp()) return;
      if (!this.match.isDecided) {
        this.match.help ??= "hint";
        table.save();
      }
      use(answer);
    } catch (error) {
      if (changes === table.changes) table.say(`There is no ${what}: ${messageOf(error)}.`);
    }
  }
}
