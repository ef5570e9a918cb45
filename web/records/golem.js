// Little Golem's records, in which a turn is one bracket: `;b[hdb];r[vce];b[haevbe]`.
// In SGF, a game's main line ends at the first closing parenthesis.

import { quote } from "../../export/javascript/errors.js";
import { formatSize, Game, SEATS } from "../board/game.js";
import { parseBoard } from "./record.js";

/** @import { Board } from "../../export/javascript/board.js" */
/** @import { GameRecord } from "./record.js" */

export const TURN = /(?:^\W*|;\s*)[br]\s*\[\s*(?:[hv][a-z]{2}|resign)/i;
export const SIZE = /\bsz\s*\[/i;

const VALUE = String.raw`\[((?:[^\]\\]|\\.)*)\]`;
const PROPERTY = new RegExp(String.raw`([a-z]+)\s*${VALUE}|\)|[^\s;()]+`, "gis");
const SGF = /\(\s*;/;
const BRANCH = new RegExp(
  String.raw`\(\s*;(?:${VALUE}|[^()\[]|\((?!\s*;))*(?:(?<ends>\)[\s)]*)|[^(]*)`,
  "gs",
);
const ROOT = new RegExp(
  String.raw`^\(\s*;\s*(?:[a-z]+\s*${VALUE}\s*)*?(?:ff|gm|sz|p[brw])\s*\[`,
  "is",
);
const TAG = /^\s*\[(\w+) +"(.*)" *\]\s*$/;
const TAGS = new Map(Object.entries({ size: "sz", yellow: "pb", red: "pr" }));
const CLOSING = /(?<=[\s\]])(?:[0-9./]{1,3} ?[-:] ?[0-9./]{1,3}|\*)\s*$/;
const ENDING = /(?:resign(?:ed|s)?|time(?:out)?)$/;

/**
 * A reader for each game, if the text is a file of whole records.
 * @type {(board: Board, text: string) => (() => GameRecord)[] | null}
 */
export function gamesIn(board, text) {
  const rows = text.split("\n");
  const keys = rows.flatMap((row) => TAG.exec(row)?.[1].toLowerCase() ?? []);
  if (keys.includes("yellow") || (keys.length && TURN.test(text))) {
    return downloaded(rows).map(
      ({ tags, turns }) =>
        () =>
          readGame(board, turns, tags),
    );
  }
  if (!SGF.test(text) || !TURN.test(text)) return null;
  return treesIn(text).map((tree) => () => readGame(board, tree));
}

/** Each game with its variations. A game that is never closed ends at the next one's header. */
function treesIn(/** @type {string} */ text) {
  const trees = text.split(SGF, 1).filter((before) => TURN.test(before));
  let depth = trees.length;
  for (const { 0: branch, groups } of text.matchAll(BRANCH)) {
    if (!depth || ROOT.test(branch)) {
      trees.push("");
      depth = 0;
    }
    trees[trees.length - 1] += branch;
    depth = Math.max(depth + 1 - (groups?.ends?.match(/\)/g)?.length ?? 0), 0);
  }
  return trees;
}

/** @type {(board: Board, text: string, tags?: Map<string, string>) => GameRecord} */
export function readGame(board, text, tags = new Map()) {
  const header = new Map(Array.from(tags, ([key, value]) => [TAGS.get(key), value]));
  const turns = [];
  for (const { 0: found, 1: key, 2: value, index } of text
    .replace(CLOSING, "")
    .matchAll(PROPERTY)) {
    if (found === ")" && text.slice(0, index).includes("(")) break;
    if (!key) throw new Error(`expected a turn such as ;b[hdb], got ${quote(found)}`);
    const name = key.toLowerCase();
    if (/^[brw]$/.test(name)) {
      turns.push({ seat: Number(name !== "b"), lines: value.toLowerCase().replace(/\s/g, "") });
    } else if (/^a[bwe]$/.test(name)) {
      throw new Error(`${quote(found)} sets up a position: only moves can be read`);
    } else {
      header.set(name, value.replace(/\\(.)/g, "$1").trim());
    }
  }
  const last = turns.at(-1);
  if (last && ENDING.test(last.lines)) {
    last.lines = last.lines.replace(ENDING, "");
    if (!last.lines) turns.pop();
  }
  const size = header.get("sz");
  const game = new Game(size ? parseBoard(size) : board);
  for (const [n, { seat, lines }] of turns.entries()) play(game, seat, lines, `turn ${n + 1}`);
  const red = header.get("pr") || header.get("pw");
  return { game, players: [header.get("pb") || SEATS[0], red || SEATS[1]] };
}

function downloaded(/** @type {string[]} */ rows) {
  const games = [{ tags: new Map(), turns: "" }];
  for (const row of rows) {
    const [, key, value] = TAG.exec(row) ?? [];
    const { tags, turns } = games[games.length - 1];
    if (key && (turns || tags.has(key.toLowerCase()))) games.push({ tags: new Map(), turns: "" });
    const game = games[games.length - 1];
    if (key) game.tags.set(key.toLowerCase(), value.replaceAll('\\"', '"').trim());
    else if (/^\s*;|\w\[/.test(row)) game.turns += `${row}\n`;
  }
  return games.filter(({ tags, turns }) => turns || tags.has("yellow"));
}

/** @type {(game: Game, seat: number, turn: string, place: string) => void} */
function play(game, seat, turn, place) {
  const fault = (/** @type {string} */ cause) => new Error(`${place}: ${cause}`);
  if (!/^(?:[hv][a-z]{2})+$/.test(turn))
    throw fault(`expected lines such as hdb, got ${quote(turn)}`);
  const { rows, cols } = game.board;
  for (const [name] of turn.matchAll(/.../g)) {
    const down = Number(name[0] === "v");
    const [row, col] = [1, 2].map((at) => name.charCodeAt(at) - "a".charCodeAt(0));
    if (row + down > rows || col + 1 - down > cols) {
      throw fault(`${name} is not on the ${formatSize(game.board)} board`);
    }
    const line = down ? (rows + 1) * cols + row * (cols + 1) + col : row * cols + col;
    if (game.mover !== seat) throw fault(`${name} is not ${SEATS[seat]}'s to draw`);
    if (!game.isFree(line)) throw fault(`${name} is already drawn`);
    game.play(line);
  }
}
