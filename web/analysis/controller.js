// The analysis board: any game or position, its variations, and what each free line is worth.

import { Board } from "../../export/javascript/board.js";
import { formatSize, Game } from "../board/game.js";
import { gameIn, positionFragment, positionIn } from "../board/link.js";
import { MOST_GAMES, readGames } from "../records/files.js";
import { parseBoard, USUAL } from "../records/record.js";
import { messageOf } from "../shell/errors.js";
import { choice, offerLink } from "../shell/parts.js";
import { causes, kept, shell, analysis as words } from "../words.js";
import { frozen, withBoxToggled, withLineToggled } from "./editing.js";
import { pathsIn, textOf } from "./moves-text.js";
import { Studies } from "./studies.js";
import { describeBest } from "./values.js";

/** @import { LineValue, Size } from "../../export/javascript/types.d.ts" */
/** @import { Saved } from "../shell/saved.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Address, Bots, Part, Place } from "../types.d.ts" */
/** @import { Study } from "./studies.js" */
/** @import { Variations } from "./variations.js" */

/**
 * @typedef {object} Services
 * @property {Bots} bots
 * @property {Prover} prover
 * @property {Saved} saved
 * @property {Address} address
 * @property {Place} place
 * @property {(text: string) => Promise<boolean>} copy
 */

export class AnalysisController {
  /** The view replaces this with its own redraw. */
  redraw = () => {};
  /** @type {Part[]} */
  message = [];
  showsAll = false;
  /**
   * The position that is being set by hand.
   * @type {Game | null}
   */
  draft = null;
  /**
   * The games of the file that was opened.
   * @type {ReturnType<typeof readGames>["records"]}
   */
  records = [];
  chosen = 0;
  #services;
  #study;
  /** @type {Map<string, LineValue[]>} */
  #known = new Map();
  #isAsking = false;

  constructor(/** @type {Services} */ services, /** @type {Size} */ { rows, cols }) {
    this.#services = services;
    this.studies = new Studies(services.saved);
    this.#study = this.studies.all.at(0) ?? this.studies.of(new Game(new Board(rows, cols)));
  }

  get start() {
    return this.#study.start;
  }

  get variations() {
    return this.#study.variations;
  }

  /** The other saved analysis boards. */
  get earlier() {
    return this.studies.all.filter(({ name }) => name !== this.#study.name);
  }

  get game() {
    return this.draft ?? this.start.branch(0, ...this.variations.path);
  }

  /** The lines' values, best first, once they are known. */
  get values() {
    return this.draft ? null : (this.#known.get(keyOf(this.game)) ?? null);
  }

  /** @type {import("../types.d.ts").Screen["enter"]} */
  enter(fragment) {
    const game = fragment && positionIn(fragment);
    if (!game) return this.#settle(fragment ? [words.linkDamaged] : []);
    const from = positionFragment(game.branch(0));
    const known = [this.#study, ...this.earlier].find(
      ({ start, variations }) => positionFragment(start) === from && variations.has(game.lines),
    );
    if (!known) return this.open(game);
    known.variations.follow(game.lines);
    return this.turnTo(known);
  }

  turnTo(/** @type {Study} */ study, /** @type {Part[]} */ news = []) {
    this.#study = study;
    this.#settle(news);
  }

  /** Opens a game, and shows the board after this many moves. */
  open(/** @type {Game} */ game, moves = game.moves.length) {
    this.records = [];
    this.#show(game, moves, []);
  }

  /**
   * Opens the games in a text. Throws if it holds none.
   * @param {string} text A game, a file of games or a link.
   * @param {string} size The board of moves that name none, or empty.
   */
  read(text, size) {
    const [, fragment, rest = text] = /(#(?:game|position)=\S*)(.*)/s.exec(text) ?? [];
    const linked = fragment ? (positionIn(fragment) ?? gameIn(fragment)?.game) : null;
    if (fragment && !linked) throw new Error(causes.badLink);
    const board = size.trim() ? parseBoard(size) : null;
    if (this.#readVariations(rest, linked ?? (board && new Game(board)))) return;
    if (linked) return this.open(linked);
    if (board && !text.trim()) return this.open(new Game(board));
    const { records, faults, total } = readGames(text, board);
    this.records = records;
    return this.choose(0, [
      faults.length ? words.leftOut(faults.length, total, faults[0]) : "",
      total > MOST_GAMES ? words.firstOnly(MOST_GAMES) : "",
      records[0].isAssumed ? words.assumed : "",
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
    this.message = [words.editing];
    this.#edit(frozen(this.game));
  }

  clear() {
    this.#edit(new Game(this.game.board));
  }

  changeMover() {
    this.#edit(frozen(this.game, { mover: 1 - this.game.mover }));
  }

  stopEditing(/** @type {boolean} */ keep) {
    const unedited = frozen(this.start.branch(0, ...this.variations.path));
    const isChanged = this.draft && positionFragment(this.draft) !== positionFragment(unedited);
    if (keep && isChanged) this.open(this.game);
    else this.#settle();
  }

  toggleAll() {
    this.showsAll = !this.showsAll;
    this.redraw();
  }

  delete() {
    const gone = this.#study;
    this.studies.delete(gone);
    const next = this.studies.all.at(0) ?? this.studies.of(new Game(gone.start.board));
    this.records = [];
    this.turnTo(next, [words.removed, choice(kept.putBack(1), () => this.turnTo(gone))]);
  }

  /** Copies the moves as text, after a link to the start unless that is the empty default board. */
  async copyMoves() {
    const [{ address, copy }, from] = [this.#services, positionFragment(this.start)];
    const link = from === positionFragment(new Game(USUAL)) ? "" : `${address.link(from)} `;
    const text = link + textOf(this.start, this.variations.root);
    const copied = await copy(text);
    const advice = copied ? words.movesCopied : words.copyMoves;
    this.message = [advice, { kind: "link", label: "The moves", text, copied }];
    this.redraw();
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
    const [last, study] = [this.#study, this.studies.of(game)];
    study.variations.follow(game.lines.slice(0, moves));
    const isLeft =
      last.name !== study.name && this.studies.all.some(({ name }) => name === last.name);
    const back =
      isLeft && !this.records.at(1) ? [choice(words.goBack, () => this.turnTo(last))] : [];
    this.turnTo(study, [...news.filter(Boolean), ...back]);
  }

  /**
   * Opens moves in the form that `copyMoves` writes, and returns whether the text had that form.
   */
  #readVariations(/** @type {string} */ text, /** @type {Game | null} */ given) {
    const squeezed = (/** @type {string} */ each) => each.replace(/\s/g, "");
    const isOwn = squeezed(textOf(this.start, this.variations.root)).startsWith(squeezed(text));
    const start = given ?? (isOwn ? this.start : new Game(USUAL));
    const paths = (given || isOwn || text.includes("(")) && pathsIn(start, text);
    if (!paths) return false;
    this.open(start.branch(0, ...paths[0]));
    this.move((variations) => variations.add(paths));
    return true;
  }

  /**
   * Shows the new position. Any `news` replaces the message about the best line, until the next
   * step.
   */
  #settle(/** @type {Part[]} */ news = []) {
    this.draft = null;
    this.studies.keep(this.#study);
    const { game, values } = this;
    this.#services.place(positionFragment(game));
    this.message = news;
    if (!news.length && game.over) this.message = [words.full];
    else if (!news.length && game.free.length === game.board.numLines)
      this.message = [words.purpose];
    else if (!news.length && values) this.message = [describeBest(game, values)];
    this.redraw();
    this.#ask();
  }

  /**
   * Evaluates one position at a time, so that positions which the player passes quickly are
   * skipped.
   * @returns {Promise<void>}
   */
  async #ask() {
    const { game } = this;
    if (this.#isAsking || this.draft || game.over || this.values) return;
    this.#isAsking = true;
    /** @type {Part[]} */
    let failure = [];
    try {
      this.#known.set(keyOf(game), await this.#valuesOf(game));
    } catch (error) {
      failure = [words.noValues(messageOf(error)), choice(shell.tryAgain, () => this.#settle())];
    }
    this.#isAsking = false;
    if (this.draft || keyOf(game) !== keyOf(this.game)) return this.#ask();
    if (!this.values) this.message = failure;
    else if (!this.message.length) this.message = [describeBest(game, this.values)];
    return this.redraw();
  }

  /** On a board that no bot plays, the values come from the solver alone. */
  async #valuesOf(/** @type {Game} */ game) {
    const { bots, prover } = this.#services;
    const proved = await prover.lineValues(game.size, game.position).catch(() => null);
    return proved ?? (await bots.analyze(game.size, game.situation)).lines;
  }
}

function keyOf(/** @type {Game} */ game) {
  return JSON.stringify([formatSize(game.board), game.situation]);
}
