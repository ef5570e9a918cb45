// Lessons and puzzles: which one is posed, and which are done.

import { Attempt } from "./attempt.js";

/** @import { Tab } from "../shell/controller.js" */
/** @import { Saved } from "../shell/saved.js" */
/** @import { BookName, Books, Topic } from "./books.js" */

const PAUSE_MS = 700; // before each line of a sequel

export class LearnController {
  /** The view puts its own here. */
  redraw = () => {};
  /** Whether the books could not be loaded. */
  failed = false;
  /** The index of the open topic. */
  topic = 0;
  /** @type {Attempt | null} */
  attempt = null;
  /** How often an exercise was posed. Each time it gets a new board, which another try keeps. */
  timesPosed = 0;
  #load;
  #saved;
  #showTab;
  /** @type {Books | null} */
  #books = null;
  /** @type {BookName} */
  #book = "lessons";
  /** Of the exercise, within its topic. */
  #index = 0;
  /** A puzzle whose answer was shown does not count as solved, even on a later try. */
  #wasRevealed = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {() => Promise<Books>} load
   * @param {Saved} saved
   * @param {(tab: Tab) => void} showTab Leads on from the end of a book.
   */
  constructor(load, saved, showTab) {
    this.#load = load;
    this.#saved = saved;
    this.#showTab = showTab;
  }

  /** The open book's topics, each with its progress. */
  get titles() {
    const solved = this.#solved();
    return this.#topics.map(({ title, exercises }) => {
      const done = exercises.filter(({ id }) => solved.has(id)).length;
      if (exercises.length > 1) return `${title} (${done} of ${exercises.length} solved)`;
      return done ? `${title} ✓` : title;
    });
  }

  /** Opens a book at the first exercise that is not done. */
  async study(/** @type {BookName} */ book) {
    this.#books ??= await this.#load().catch(() => this.#books);
    this.#book = book;
    this.failed = !this.#books;
    const unfinished = this.#topics.findIndex((topic) => this.#firstUnsolved(topic) >= 0);
    if (this.failed) this.redraw();
    else this.openTopic(Math.max(0, unfinished));
  }

  openTopic(/** @type {number} */ topic) {
    this.#pose(topic, Math.max(0, this.#firstUnsolved(this.#topics[topic])));
  }

  next() {
    if (!this.attempt) return;
    const [topics, topic, index] = [this.#topics, this.topic, this.#index];
    if (index + 1 < topics[topic].exercises.length) this.#pose(topic, index + 1);
    else if (topic + 1 < topics.length) this.openTopic(topic + 1);
    else this.#showTab(this.#book === "lessons" ? "puzzles" : "play");
  }

  startAfresh() {
    if (!this.#books) return;
    clearTimeout(this.#timer);
    this.attempt = new Attempt(this.#topics[this.topic].exercises[this.#index]);
    this.redraw();
  }

  drawLine(/** @type {number} */ line) {
    const { attempt } = this;
    if (!attempt?.drawLine(line)) return;
    if (attempt.state === "solved") {
      const { id, isPuzzle } = attempt.exercise;
      if (!(isPuzzle && this.#wasRevealed)) {
        this.#saved.keep("learning", { solved: [...this.#solved().add(id)] });
      }
      this.#playOut(attempt, attempt.step.sequel);
    }
    this.redraw();
  }

  reveal() {
    if (this.attempt?.state !== "open") this.startAfresh();
    this.attempt?.reveal();
    this.#wasRevealed = true;
    this.redraw();
  }

  get #topics() {
    return this.#books?.[this.#book] ?? [];
  }

  #pose(/** @type {number} */ topic, /** @type {number} */ index) {
    this.topic = topic;
    this.#index = index;
    this.#wasRevealed = false;
    this.timesPosed += 1;
    this.startAfresh();
  }

  #playOut(/** @type {Attempt} */ attempt, /** @type {number[]} */ lines) {
    if (!lines.length) return;
    this.#timer = setTimeout(() => {
      attempt.game.play(lines[0]);
      this.redraw();
      this.#playOut(attempt, lines.slice(1));
    }, PAUSE_MS);
  }

  #firstUnsolved(/** @type {Topic} */ { exercises }) {
    const solved = this.#solved();
    return exercises.findIndex(({ id }) => !solved.has(id));
  }

  /** @returns {Set<string>} */
  #solved() {
    const { solved } = this.#saved.recall("learning");
    return new Set(Array.isArray(solved) ? solved : []);
  }
}
