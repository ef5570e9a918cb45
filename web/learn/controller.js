// Lessons and puzzles: which one is posed, and which are done.

import { offerLink } from "../shell/parts.js";
import { setup, learn as words } from "../words.js";
import { Attempt } from "./attempt.js";

/** @import { Saved } from "../shell/saved.js" */
/** @import { Prover } from "../solver/prover.js" */
/** @import { Address, Place } from "../types.d.ts" */
/** @import { BookName, Books, Exercise, Topic } from "./books.js" */

/**
 * @typedef {object} Services
 * @property {() => Promise<Books>} load
 * @property {Saved} saved
 * @property {Prover} prover
 * @property {Address} address
 * @property {(text: string) => Promise<boolean>} copy
 * @property {(book: BookName) => Place} placeOf
 * @property {string} firstOpponent
 * @property {() => void} startFirstGame Leads on from the last lesson.
 */

const DAY_MS = 86_400_000;
const STRIDE = 53; // a prime, so that the days go through every puzzle, and from skill to skill

/** The number of the puzzle for a date, by the player's own calendar. */
export function puzzleOfTheDay(/** @type {number} */ count, date = new Date()) {
  const day = Date.UTC(date.getFullYear(), date.getMonth(), date.getDate()) / DAY_MS;
  return ((day * STRIDE) % count) + 1;
}

export class LearnController {
  /** The view replaces this with its own redraw. */
  redraw = () => {};
  /** Whether the books could not be loaded. */
  failed = false;
  /** @type {BookName} */
  book = "lessons";
  /** @type {Attempt | null} */
  attempt = null;
  #services;
  /** @type {Books | null} */
  #books = null;
  /** @type {Partial<Record<BookName, Exercise>>} */
  #lastPosed = {};
  /** A puzzle whose answer was shown does not count as solved, even on a later try. */
  #wasRevealed = false;

  constructor(/** @type {Services} */ services) {
    this.#services = services;
  }

  /** The open book's topics, each with its progress. */
  get titles() {
    const solved = this.#solved();
    return this.#topics.map(({ title, exercises }) => {
      const done = exercises.filter(({ id }) => solved.has(id)).length;
      if (exercises.length > 1) return `${title} (${done}/${exercises.length})`;
      return done ? `${title} ✓` : title;
    });
  }

  /** The index of the open topic. */
  get topic() {
    const posed = this.attempt?.exercise;
    return this.#topics.findIndex(({ exercises }) => exercises.some((each) => each === posed));
  }

  /** What a puzzle is called. */
  get name() {
    const number = this.attempt?.exercise.number;
    const isTodays = number === puzzleOfTheDay(this.#exercises.length);
    return number ? words.puzzle(number, isTodays) : "";
  }

  get nextLabel() {
    return this.#isLastLesson ? setup.start(this.#services.firstOpponent) : "Next";
  }

  /** Opens a book where a link says, or where it was left, or at the first that is not done. */
  async study(/** @type {BookName} */ book, /** @type {string | null} */ fragment = null) {
    this.book = book;
    this.#books ??= await this.#services.load().catch(() => this.#books);
    this.failed = !this.#books;
    if (this.failed || book !== this.book) return this.redraw();
    const name = /=(\w*)/.exec(fragment ?? "")?.[1].toLowerCase();
    const number = name === "today" ? puzzleOfTheDay(this.#exercises.length) : Number(name);
    const linked = this.#exercises.find((each) => each.id === name || each.number === number);
    this.#pose(linked ?? this.#lastPosed[book] ?? this.#firstUnsolved(this.#exercises), false);
    if (name !== undefined && !linked) this.attempt?.say([words.badLink]);
    return this.redraw();
  }

  openTopic(/** @type {number} */ topic) {
    this.#pose(this.#firstUnsolved(this.#topics[topic].exercises));
  }

  openTodays() {
    if (this.#books) this.#pose(this.#exercises[puzzleOfTheDay(this.#exercises.length) - 1]);
  }

  next() {
    if (!this.attempt) return;
    const all = this.#exercises;
    if (this.#isLastLesson) this.#services.startFirstGame();
    else this.#pose(all[(all.indexOf(this.attempt.exercise) + 1) % all.length]);
  }

  startAfresh(exercise = this.attempt?.exercise) {
    if (!exercise) return;
    const { prover, saved } = this.#services;
    const onSolved = () => {
      if (this.attempt !== attempt || (exercise.number && this.#wasRevealed)) return false;
      saved.keep("learning", { solved: [...this.#solved().add(exercise.id)] });
      return true;
    };
    const attempt = new Attempt(exercise, { prover, onSolved, redraw: () => this.redraw() });
    this.attempt?.drop();
    this.attempt = attempt;
    this.redraw();
  }

  async reveal() {
    if (this.attempt?.state === "solved") this.startAfresh();
    this.#wasRevealed = true;
    await this.attempt?.reveal();
  }

  async shareLink() {
    const { address, copy } = this.#services;
    this.attempt?.say(await offerLink(address.link(address.fragment), copy));
  }

  get #topics() {
    return this.#books?.[this.book] ?? [];
  }

  get #exercises() {
    return this.#topics.flatMap(({ exercises }) => exercises);
  }

  get #isLastLesson() {
    return this.book === "lessons" && this.attempt?.exercise === this.#exercises.at(-1);
  }

  #pose(/** @type {Exercise} */ exercise, isNew = true) {
    const { id, number } = exercise;
    this.#services.placeOf(this.book)(number ? `#puzzle=${number}` : `#lesson=${id}`, isNew);
    this.#lastPosed[this.book] = exercise;
    if (!isNew && exercise === this.attempt?.exercise) return;
    this.#wasRevealed = false;
    this.startAfresh(exercise);
  }

  /** The first unsolved exercise, or the first of all if they are solved. */
  #firstUnsolved(/** @type {Topic["exercises"]} */ exercises) {
    const solved = this.#solved();
    return exercises.find(({ id }) => !solved.has(id)) ?? exercises[0];
  }

  /** @returns {Set<string>} */
  #solved() {
    const { solved } = this.#services.saved.recall("learning");
    return new Set(Array.isArray(solved) ? solved : []);
  }
}
