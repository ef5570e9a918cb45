// Reading lessons.json and puzzles.json into exercises of one form.

import { Board } from "../../export/javascript/board.js";
import { parseMoves } from "../../export/javascript/notation.js";
import { Game } from "../board/game.js";
import { learn as words } from "../words.js";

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
 * @property {number | null} number A puzzle's, from 1.
 * @property {string} task
 * @property {string} term Its entry in the glossary.
 * @property {Game} start With the player to move.
 * @property {Step[]} steps
 */

/** @typedef {{ title: string, exercises: Exercise[] }} Topic */
/** @typedef {"lessons" | "puzzles"} BookName */
/** @typedef {Record<BookName, Topic[]>} Books */

// The forms in lessons.json and puzzles.json.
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
  let number = 0;
  return {
    lessons: lessons.map((lesson, n) => ({
      title: `${n + 1}. ${lesson.title}`,
      exercises: [fromLesson(lesson)],
    })),
    puzzles: skills.map((skill) => ({
      title: skill.title,
      exercises: puzzles[skill.id].map((puzzle) => fromPuzzle(puzzle, skill, ++number)),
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
  const start = new Game(board, [], { drawn: parseMoves(board, drawn), owners: [], mover: seat });
  return { id, number: null, task, term, start, steps: steps.map(read) };
}

/** @type {(puzzle: Puzzle, skill: Skill, number: number) => Exercise} */
function fromPuzzle({ lines, lead, right }, { task, term, praise, wrong }, number) {
  const board = new Board(5, 5);
  const position = board.read(lines);
  const drawn = position.flatMap((isDrawn, line) => (isDrawn ? [line] : []));
  const claimed = board.claimed(position);
  const owners = Array.from({ length: claimed }, (_, n) => Number(2 * n >= claimed + lead));
  return {
    id: lines,
    number,
    task: `${words.lead(lead)} ${task}`,
    term,
    start: new Game(board, [], { drawn, owners, mover: 0 }),
    steps: [{ praise, wrong, right, sequel: [] }],
  };
}
