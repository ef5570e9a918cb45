// A line's value, as a label on the board and in words.

import { formatMove } from "../../export/javascript/notation.js";
import { SEATS } from "../board/game.js";
import { describeMargin, percent } from "../review/reasons.js";

/** @import { LineValue } from "../../export/javascript/types.d.ts" */
/** @import { Game } from "../board/game.js" */
/** @import { Label } from "../types.d.ts" */

const RESULTS = ["loss", "draw", "win"];

/** @type {(game: Game, values: LineValue[]) => Map<number, Label>} */
export function labelsOf(game, values) {
  const [best] = values;
  return new Map(
    values.map((value) => {
      const { line, win, exact, margin } = value;
      const isBest = win === best.win && margin === best.margin;
      const kind = `${exact ? RESULTS[2 * win] : "guess"}${isBest ? " best" : ""}`;
      let text = exact ? RESULTS[2 * win] : percent(win);
      if (margin !== null) text = margin > 0 ? `+${margin}` : String(margin).replace("-", "−");
      return [line, { text, kind, spoken: describeValue(game, value) }];
    }),
  );
}

/** @type {(game: Game, values: LineValue[]) => string} */
export function describeValues(game, values) {
  const [best] = values;
  const key = [
    values.some(({ margin }) => margin !== null) && "A signed number is a proved final margin.",
    values.some(({ exact }) => !exact) && "A percentage is an estimated chance of winning.",
  ];
  const favourite = `${best.exact ? "Best" : "Probably best"} for ${SEATS[game.mover]}`;
  const verdict = `${favourite} is ${formatMove(game.board, best.line)}: ${describeValue(game, best)}.`;
  return [verdict, ...key].filter(Boolean).join(" ");
}

/** @type {(game: Game, value: LineValue) => string} */
function describeValue(game, { win, exact, margin }) {
  if (margin !== null) return describeMargin(game, margin);
  return exact ? `a proved ${RESULTS[2 * win]}` : `an estimated chance of ${percent(win)}`;
}
