// Perfect play, from the solver alone. It needs no bot, so it works on any board and loads at once.

import { Board } from "../../export/javascript/board.js";
import { Engine, EXACT } from "../../export/javascript/engine.js";

/** @import { Position } from "../../export/javascript/board.js" */
/** @import { LineValue, Size } from "../../export/javascript/types.d.ts" */

const WORK = 4_000_000; // positions that the solver may search, which takes some seconds

/** @type {{ board: Board, engine: Engine } | null} */
let latest = null;

/**
 * The rest of the game, and the mover's final margin; or null if that is out of reach.
 * @type {(size: Size, start: Position) => Promise<{ lines: number[], margin: number } | null>}
 */
export function bestPlay(size, start) {
  return withEngine(size, (board, engine) => {
    const value = engine.canReach(start) ? engine.value() : null;
    if (value === null) return null;
    const lines = [];
    for (let position = start; position.lines.includes(0); ) {
      engine.ask(position);
      const best = engine.best();
      if (!best) return null;
      lines.push(best.line);
      position = board.after(position, best.line);
    }
    return { lines, margin: start.lead + value };
  });
}

/**
 * Every free line, best first; or null if that is out of reach.
 * @type {(size: Size, position: Position) => Promise<LineValue[] | null>}
 */
export function lineValues(size, position) {
  return withEngine(size, (_, engine) => {
    const free = position.lines.flatMap((isDrawn, line) => (isDrawn ? [] : [line]));
    if (!engine.canReach(position) || !engine.solve(free, EXACT, free.length)) return null;
    const { values } = engine;
    const valued = free.map((line) => {
      const margin = position.lead + Number(values[line]);
      return { line, margin, exact: true, win: (Math.sign(margin) + 1) / 2 };
    });
    return valued.sort((a, b) => b.margin - a.margin);
  });
}

/** @type {<T>(size: Size, job: (board: Board, engine: Engine) => T) => Promise<T>} */
function withEngine({ rows, cols }, job) {
  if (latest?.board.rows !== rows || latest.board.cols !== cols) {
    const board = new Board(rows, cols);
    latest = { board, engine: new Engine(board) };
  }
  const { board, engine } = latest;
  return engine.afresh(async () => {
    engine.work = WORK;
    return job(board, engine);
  });
}
