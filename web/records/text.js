// One game as plain text: its moves, under any title, and perhaps with comments and a result.

import { countLines, MAX_TEXT_LENGTH } from "../../export/javascript/board.js";
import { quote } from "../../export/javascript/errors.js";
import { dotsOf, parseMoves } from "../../export/javascript/notation.js";
import { formatSize, Game, SEATS } from "../board/game.js";
import * as golem from "./golem.js";
import { boardOf, USUAL } from "./record.js";

/** @import { Board } from "../../export/javascript/board.js" */
/** @import { GameRecord } from "./record.js" */

const TURN = /^(?:Opening|Blue|Red): (?=[0-9]+\. )(.*)/gm; // a turn, as `replay` prints it
const DOTS = /^ *([0-9]+) +(\+.*)/gm; // a row of the board that `replay` draws
const COMMENT = /#.*/g;
const WORD = /(?<![\p{L}\p{N}_])\p{L}{3}/u;
// Two dots, two numbers, or a number after a colon.
const MOVES =
  /(?<![\p{L}_])[a-z] ?[0-9][^\p{L}\p{N}_]{0,3}[a-z] ?[0-9]|(?<![^\s,;[:])[0-9]{1,3}[\s,;]+[0-9]{1,3}(?![^\s,;\]])|:\s*[0-9]{1,3}\s*$/iu;
const SIZE = /\b([1-9]) ?[x×] ?([1-9])\b/gi;
const SCORE = "(1/2|½|[0-9]{1,2}) ?[-:–—] ?(1/2|½|[0-9]{1,2})";
const WORD_END = String.raw`(?![\p{L}\p{N}_])`;
const RESULT = new RegExp(
  String.raw`(?<![^\s,;])[(\[{]?(?:${SCORE}${WORD_END}|\*|\p{L}{2,}${WORD_END})`,
  "iu",
);
const VERDICT = /\b(?:wins?|won|lost|draw|tie|resign|result|score|final|time)|\*/i;
const WHO = /\b(blue|red) (?:(wins|won)|resign|los[et])/i;

/**
 * Reads a game on the board that it names, or else on `given`, or else on 5x5.
 * @type {(whole: string, given: Board | null) => GameRecord}
 */
export function readMoves(whole, given) {
  const [turns, dots] = [[...whole.matchAll(TURN)], [...whole.matchAll(DOTS)].at(-1)];
  const printed =
    turns.length && dots ? boardOf(+dots[1] - 1, dots[2].split("+").length - 2) : null;
  const text = printed ? turns.map(([, moves]) => moves).join(" ") : whole;
  const board = printed ?? given;
  if (golem.TURN.test(text)) {
    const record = golem.readGame(board ?? USUAL, text);
    return board || golem.SIZE.test(text) ? record : assumed(record, "");
  }
  if (text.length > MAX_TEXT_LENGTH)
    throw new Error("a list of moves has at most 10,000 characters");
  const { title, moves, result } = partsOf(text.replace(COMMENT, ""));
  const game = new Game(board ?? USUAL, parseMoves(board ?? USUAL, moves));
  if (!game.moves.length) throw new Error("it holds no moves");
  const record = { game, players: SEATS };
  checkResult(game, result);
  return board ? record : assumed(record, [title, ...(text.match(COMMENT) ?? [])].join(" "));
}

/** Nothing that could be a move is taken for a title or a result. */
function partsOf(/** @type {string} */ text) {
  const rows = text.trim().split("\n");
  const titles = rows.findIndex((row, n) => n === rows.length - 1 || !isTitle(row));
  const moves = rows
    .slice(titles)
    .join("\n")
    .replace(/^\W*moves?\s*:/i, "");
  const found = Math.max(0, moves.search(RESULT));
  const result = moves.slice(found);
  const scoreless = result.replace(new RegExp(SCORE, "g"), "");
  const isResult =
    found && !MOVES.test(scoreless) && (scoreless !== result || VERDICT.test(result));
  const start = isResult ? found : moves.length;
  const title = rows.slice(0, titles).join(" ");
  return { title, moves: moves.slice(0, start), result: moves.slice(start) };
}

function isTitle(/** @type {string} */ row) {
  return !/[\p{L}\p{N}_]/u.test(row) || (WORD.test(row) && !MOVES.test(row));
}

/** @type {(record: GameRecord, title: string) => GameRecord} */
function assumed(record, title) {
  const filled = boardFilled(record.game);
  const named = Array.from(title.matchAll(SIZE), ([, rows, cols]) => `${rows}x${cols}`);
  const other = named.find((size) => size !== formatSize(USUAL));
  if (!filled && !other) return { ...record, isAssumed: true };
  const cause = filled
    ? `these moves fill the ${filled} board exactly`
    : `its title speaks of ${other}`;
  throw new Error(`${cause}: give ${filled ?? other} as its board, or else ${formatSize(USUAL)}`);
}

/** A smaller board on which the same moves, as dots or as numbers, are a whole game. */
function boardFilled(/** @type {Game} */ { board, lines }) {
  const dots = lines.flatMap((line) => dotsOf(board, line));
  const corner = [0, 1].map((axis) => Math.max(...dots.map((dot) => dot[axis]))).join("x");
  const sizes = Array.from({ length: 81 }, (_, n) => ({
    rows: Math.floor(n / 9) + 1,
    cols: (n % 9) + 1,
  }));
  return sizes
    .filter(({ rows, cols }) => rows * cols > 1 && rows * cols < board.boxes.length)
    .filter(({ rows, cols }) => countLines(rows, cols) === lines.length)
    .sort((a, b) => Math.abs(a.rows - a.cols) - Math.abs(b.rows - b.cols))
    .map(formatSize)
    .find((size) => size === corner || Math.max(...lines) === lines.length - 1);
}

/** A result must agree with a game that the moves finish. */
function checkResult(/** @type {Game} */ { over, winner, score }, /** @type {string} */ result) {
  const [who, points] = [WHO.exec(result), new RegExp(SCORE).exec(result)?.slice(1).join()];
  let won = { "1,0": 0, "0,1": 1 }[points === score.join() ? "" : (points ?? "")];
  if (who) won = Number((who[1].toLowerCase() === "red") === Boolean(who[2]));
  if (!over || won === undefined || won === winner) return;
  throw new Error(
    `the result is ${quote(result)}, but the moves give Blue ${score[0]}, Red ${score[1]}`,
  );
}
