// The analysis board: any game or position, its variations, and what each free line is worth.

import { Board } from "../../export/javascript/board.js";
import { formatSize, Game } from "../board/game.js";
import { gameIn, positionFragment, positionIn } from "../board/link.js";
import { MOST_GAMES, readGames } from "../records/files.js";
import { parseBoard } from "../records/record.js";
import { messageOf } from "../shell/errors.js";
import { choice, offerLink } from "../shell/parts.js";
import { frozen, withBoxToggled, withLineToggled } from "./editing.js";
import { describeValues } from "./values.js";
import { Variations } from "./variations.js";

/** @import { LineValue, Size } from "../../export/javascript/types.d.ts" */
/** @import { Saved } from "../shell/saved.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Address, Bots, Part, Place } from "../types.d.ts" */

/**
 * @typedef {object} Services
 * @property {Bots} bots
 * @property {Prover} prover
 * @property {Saved} saved
 * @property {Address} address
 * @property {Place} place
 * @property {(text: string) => Promise<boolean>} copy
 */

const EDITING = "Tap a line to draw it or rub it out, and a closed box to change whose it is.";

export class AnalysisController {
  /** The view puts its own here. */
  redraw = () => {};
  /** @type {Part[]} */
  message = [];
  variations = new Variations();
  /**
   * The position that is being set by hand.
   * @type {Game | null}
   */
  draft = null;
  /**
   * The games of the file that was opened, and which is on the board.
   * @type {ReturnType<typeof readGames>["records"]}
   */
  records = [];
  chosen = 0;
  #services;
  #start;
  /** @type {Map<string, LineValue[]>} */
  #known = new Map();
  #isAsking = false;

  constructor(/** @type {Services} */ services, /** @type {Size} */ { rows, cols }) {
    this.#services = services;
    const { start, paths, path } = services.saved.recall("analysis");
    this.#start = positionIn(start) ?? new Game(new Board(rows, cols));
    try {
      for (const lines of [...paths, path]) this.#start.branch(0, ...lines);
      this.variations = new Variations(paths);
      this.variations.follow(path);
    } catch {
      // Nothing was kept, or it does not fit its board.
    }
  }

  get start() {
    return this.#start;
  }

  get game() {
    return this.draft ?? this.#start.branch(0, ...this.variations.path);
  }

  /** Best first, once they are known. */
  get values() {
    return this.draft ? null : (this.#known.get(keyOf(this.game)) ?? null);
  }

  /** @type {import("../types.d.ts").Screen["enter"]} */
  enter(fragment) {
    const game = fragment && positionIn(fragment);
    if (!game) return this.#settle(fragment ? ["That link is damaged or cut short."] : []);
    const isSameStart = positionFragment(game.branch(0)) === positionFragment(this.#start);
    if (!isSameStart || !this.variations.has(game.lines)) return this.open(game);
    this.variations.follow(game.lines);
    return this.#settle();
  }

  /** With the board as it was after so many of its moves. */
  open(/** @type {Game} */ game, moves = game.moves.length) {
    this.records = [];
    this.#show(game, moves, []);
  }

  /**
   * Throws if it holds no game.
   * @param {string} text A game, a file of games or a link.
   * @param {string} size The board of moves that name none, or empty.
   */
  read(text, size) {
    const fragment = /#(?:game|position)=\S*/.exec(text)?.[0];
    if (fragment) {
      const game = positionIn(fragment) ?? gameIn(fragment)?.game;
      if (!game) throw new Error("that link is damaged or cut short");
      return this.open(game);
    }
    const board = size.trim() ? parseBoard(size) : null;
    if (board && !text.trim()) return this.open(new Game(board));
    const { records, faults, total } = readGames(text, board);
    this.records = records;
    return this.choose(0, [
      faults.length ? `Left out ${faults.length} of ${total}, such as ${faults[0]}.` : "",
      total > MOST_GAMES ? `These are the first ${MOST_GAMES} games.` : "",
      records[0].isAssumed ? "The 5x5 board was assumed." : "",
    ]);
  }

  choose(/** @type {number} */ index, /** @type {Part[]} */ news = []) {
    const { game } = this.records[index];
    this.chosen = index;
    this.#show(game, game.moves.length, news);
  }

  drawLine(/** @type {number} */ line) {
    if (this.draft) this.#edit(withLineToggled(this.draft, line));
    else if (this.game.isFree(line)) this.move((variations) => variations.play(line));
  }

  chooseBox(/** @type {number} */ box) {
    if (this.draft) this.#edit(withBoxToggled(this.draft, box));
  }

  move(/** @type {(variations: Variations) => void} */ how) {
    how(this.variations);
    this.#settle();
  }

  edit() {
    this.message = [EDITING];
    this.#edit(frozen(this.game));
  }

  clear() {
    this.#edit(new Game(this.game.board));
  }

  changeMover() {
    this.#edit(frozen(this.game, { mover: 1 - this.game.mover }));
  }

  stopEditing(/** @type {boolean} */ keep) {
    if (keep && this.draft) this.open(this.draft);
    else this.#settle();
  }

  async shareLink() {
    const { address, copy } = this.#services;
    this.message = await offerLink(address.link(positionFragment(this.game)), copy);
    this.redraw();
  }

  #edit(/** @type {Game} */ draft) {
    this.draft = draft;
    this.redraw();
  }

  /** @type {(game: Game, moves: number, news: Part[]) => void} */
  #show(game, moves, news) {
    this.#start = game.branch(0);
    this.variations = new Variations([game.lines]);
    this.variations.follow(game.lines.slice(0, moves));
    this.#settle(news);
  }

  #settle(/** @type {Part[]} */ news = []) {
    const { saved, place } = this.#services;
    const { paths, path } = this.variations;
    this.draft = null;
    const { game, values } = this;
    saved.keep("analysis", { start: positionFragment(this.#start), paths, path });
    place(positionFragment(game));
    this.message = [...news];
    if (game.over) this.message.push("Every line is drawn. Step back to see the values.");
    if (values) this.message.push(describeValues(game, values));
    this.redraw();
    this.#ask();
  }

  /**
   * One position at a time, so that walking through a game asks only about where it stops.
   * @returns {Promise<void>}
   */
  async #ask() {
    const { game } = this;
    if (this.#isAsking || this.draft || game.over || this.values) return;
    this.#isAsking = true;
    /** @type {Part[]} */
    let news;
    try {
      const values = await this.#valuesOf(game);
      this.#known.set(keyOf(game), values);
      news = [describeValues(game, values)];
    } catch (error) {
      news = [
        `There are no values: ${messageOf(error)}.`,
        choice("Try again", () => this.#settle()),
      ];
    }
    this.#isAsking = false;
    if (this.draft || keyOf(game) !== keyOf(this.game)) return this.#ask();
    this.message.push(...news);
    return this.redraw();
  }

  /** The solver proves what it can, with no bot. */
  async #valuesOf(/** @type {Game} */ game) {
    const { bots, prover } = this.#services;
    const proved = await prover.lineValues(game.size, game.position).catch(() => null);
    return proved ?? (await bots.analyze(game.size, game.situation)).lines;
  }
}

function keyOf(/** @type {Game} */ game) {
  return JSON.stringify([formatSize(game.board), game.situation]);
}
