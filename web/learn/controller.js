// Lessons and puzzles: a small task on a board, and an answer to every try.

import { BoardView } from "./board-view.js";
import { $, element, glossaryLink } from "./dom.js";
import { moveName, parseMove } from "./moves.js";
import { Board, Game } from "./rules.js";
import { keep, recall } from "./saved.js";

const PAUSE_MS = 700;

let books;
let timer;

const solved = () => new Set(Array.isArray(recall("learning").solved) ? recall("learning").solved : []);
const count = (boxes) => (boxes === 1 ? "a box" : `${boxes} boxes`);

/** Shows the `lessons` or the `puzzles`, from the first that is not done. */
export async function study(part, showPart) {
  try {
    books ??= await loadBooks();
  } catch {
    $("task").textContent = "These could not be loaded. Check your connection, and choose them again.";
    return;
  }
  const topics = books[part];
  const unsolved = ({ exercises }) => exercises.findIndex(({ id }) => !solved().has(id));
  const open = (topic, index = Math.max(0, unsolved(topics[topic]))) => {
    const more = index + 1 < topics[topic].exercises.length;
    $("next").onclick = () => {
      if (more) open(topic, index + 1);
      else if (topic + 1 < topics.length) open(topic + 1);
      else showPart(part === "lessons" ? "puzzles" : "play");
    };
    pose(topics[topic].exercises[index], () => listTopics(topics, topic));
  };
  $("topic").onchange = () => open($("topic").selectedIndex);
  open(Math.max(0, topics.findIndex((topic) => unsolved(topic) >= 0)));
}

function listTopics(topics, chosen) {
  const options = topics.map(({ title, exercises }) => {
    const done = exercises.filter(({ id }) => solved().has(id)).length;
    const mark = exercises.length > 1 ? ` (${done} of ${exercises.length} solved)` : done ? " ✓" : "";
    return element("option", { textContent: title + mark });
  });
  $("topic").replaceChildren(...options);
  $("topic").selectedIndex = chosen;
}

function pose(exercise, showProgress) {
  const view = new BoardView($("exercise"), exercise.board, attempt);
  let game, step, waiting, shown;

  function start(...words) {
    clearTimeout(timer);
    game = Game.setUp(exercise.board, exercise.drawn, exercise.seat);
    [step, waiting] = [0, true];
    view.show(game, { open: true });
    $("answer").replaceChildren(...words);
    $("next").classList.remove("primary");
  }

  function attempt(line) {
    if (!waiting || !game.isFree(line)) return;
    const { right, praise, wrong, then = [] } = exercise.steps[step];
    const { boxes } = game.play(line);
    const gift = boxes ? 0 : game.onOffer;
    const correct = right.includes(line);
    waiting = correct && ++step < exercise.steps.length;
    view.show(game, { open: waiting });
    $("answer").className = `message ${correct ? "right" : "wrong"}`;
    const fault = wrong?.[boxes ? "takes" : gift ? "gives" : "safe"];
    $("answer").textContent = correct ? praise : fault.replace("{boxes}", count(gift));
    if (!correct || waiting) return;
    if (!shown) keep("learning", { solved: [...solved().add(exercise.id)] });
    showProgress();
    $("next").classList.add("primary");
    playOn(then);
  }

  function playOn([line, ...rest]) {
    if (line === undefined) return;
    timer = setTimeout(() => {
      game.play(line);
      view.show(game, {});
      playOn(rest);
    }, PAUSE_MS);
  }

  $("afresh").onclick = () => {
    start();
    view.focus();
  };
  $("reveal").onclick = () => {
    if (!waiting) start();
    const [line] = exercise.steps[step].right;
    shown = exercise.isPuzzle;
    view.show(game, { open: true, hinted: line });
    $("answer").className = "message";
    $("answer").textContent = `Draw ${moveName(exercise.board, line)}.`;
  };
  $("task").replaceChildren(`${exercise.task} `, glossaryLink(exercise.term, `${exercise.term}?`));
  showProgress();
  start();
}

async function loadBooks() {
  const read = async (name) => (await fetch(`${name}.json`)).json();
  const [{ lessons, skills }, puzzles] = await Promise.all(["lessons", "puzzles"].map(read));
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

function fromLesson(lesson) {
  const board = new Board(lesson);
  const lines = (text = "") => (text.match(/\S+/g) ?? []).map((move) => parseMove(board, move));
  const steps = lesson.steps.map((step) => ({
    ...step,
    right: lines(step.right),
    then: lines(step.then),
  }));
  return { ...lesson, board, drawn: lines(lesson.drawn), steps };
}

function fromPuzzle({ lines, lead, right }, skill) {
  const board = new Board({ rows: 5, cols: 5 });
  const drawn = [...board.lines.keys()].filter((line) => lines[line] === "1");
  const score = lead ? `You are ${Math.abs(lead)} ${lead > 0 ? "ahead" : "behind"}.` : "You are level.";
  const task = `${score} ${skill.task}`;
  return { id: lines, isPuzzle: true, board, drawn, task, term: skill.term, steps: [{ ...skill, right }] };
}
