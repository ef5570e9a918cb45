// Reading lessons.json and puzzles.json into exercises of one form.

import { Board } from "../../export/javascript/board.js";
import { parseMoves } from "../../export/javascript/notation.js";

/**
 * Juno's answers. A wrong line either `takes` a box, `gives` some away, or is `safe`.
 * @typedef {{ praise: string, wrong?: { takes?: string, gives?: string, safe?: string } }} Answers
 */
/**
 * One line for the player to find. Its `sequel` is played out after an exercise's last step.
 * @typedef {Answers & { right: number[], sequel: number[] }} Step
 */
/** @typedef {{ id: string, title: string, task: string, term: string }} Heading */

/**
 * @typedef {object} Exercise
 * @property {string} id
 * @property {boolean} isPuzzle
 * @property {string} task
 * @property {string} term Its entry in the glossary.
 * @property {Board} board
 * @property {number[]} drawn
 * @property {number} seat
 * @property {Step[]} steps
 */

/** @typedef {{ title: string, exercises: Exercise[] }} Topic */
/** @typedef {"lessons" | "puzzles"} BookName */
/** @typedef {Record<BookName, Topic[]>} Books */

// As the two files have them.
/** @typedef {Answers & { right: string, then?: string }} LessonStep */
/** @typedef {{ rows: number, cols: number, drawn: string, seat?: number }} LessonBoard */
/** @typedef {Heading & LessonBoard & { steps: LessonStep[] }} Lesson */
/** @typedef {Heading & Answers} Skill */
/** @typedef {{ lines: string, lead: number, right: number[] }} Puzzle */

export async function fetchBooks() {
  const files = [
    new URL("./lessons.json", import.meta.url),
    new URL("./puzzles.json", import.meta.url),
  ];
  const [course, puzzles] = await Promise.all(files.map(async (url) => (await fetch(url)).json()));
  return readBooks(course, puzzles);
}

/**
 * @param {{ lessons: Lesson[], skills: Skill[] }} course
 * @param {Record<string, Puzzle[]>} puzzles By the id of their skill.
 * @returns {Books}
 */
export function readBooks({ lessons, skills }, puzzles) {
  return {
    lessons: lessons.map((lesson, n) => ({
      title: `${n + 1}. ${lesson.title}`,
      exercises: [fromLesson(lesson)],
    })),
    puzzles: skills.map((skill) => ({
      title: skill.title,
      exercises: puzzles[skill.id].map((puzzle) => fromPuzzle(puzzle, skill)),
    })),
  };
}

/** @type {(lesson: Lesson) => Exercise} */
function fromLesson({ id, task, term, rows, cols, drawn, seat = 0, steps }) {
  const board = new Board(rows, cols);
  const read = (/** @type {LessonStep} */ step) => ({
    praise: step.praise,
    wrong: step.wrong,
    right: parseMoves(board, step.right),
    sequel: parseMoves(board, step.then ?? ""),
  });
  const given = parseMoves(board, drawn);
  return { id, isPuzzle: false, task, term, board, drawn: given, seat, steps: steps.map(read) };
}

/** @type {(puzzle: Puzzle, skill: Skill) => Exercise} */
function fromPuzzle({ lines, lead, right }, { task, term, praise, wrong }) {
  const board = new Board(5, 5);
  const standing = lead ? `${Math.abs(lead)} ${lead > 0 ? "ahead" : "behind"}` : "level";
  return {
    id: lines,
    isPuzzle: true,
    task: `You are ${standing}. ${task}`,
    term,
    board,
    drawn: board.read(lines).flatMap((isDrawn, line) => (isDrawn ? [line] : [])),
    seat: 0,
    steps: [{ praise, wrong, right, sequel: [] }],
  };
}
