// A line's value, as a label on the board and in words.

import { formatMove } from "../../export/javascript/notation.js";
import { SEATS } from "../board/game.js";
import { boxesAt, percent, RESULTS } from "../review/reasons.js";
import { analysis as words } from "../words.js";

/** @import { LineValue } from "../../export/javascript/types.d.ts" */
/** @import { Game } from "../board/game.js" */
/** @import { Label } from "../types.d.ts" */

const FEW = 3;

/** @type {(game: Game, values: LineValue[], showsAll: boolean) => Map<number, Label>} */
export function labelsOf(game, values, showsAll) {
  const [best] = values;
  return new Map(
    values.map((value, rank) => {
      const { line, win, exact, margin } = value;
      const isBest = win === best.win && margin === best.margin;
      const kind = `${exact ? RESULTS[2 * win] : "guess"}${isBest ? " best" : ""}`;
      let text = exact ? RESULTS[2 * win] : percent(win);
      if (margin !== null) text = margin > 0 ? `+${margin}` : String(margin).replace("-", "−");
      const spoken = describeValue(game, value);
      return [line, { text: showsAll || rank < FEW ? text : "", kind, spoken }];
    }),
  );
}

/** @type {(game: Game, values: LineValue[]) => string} */
export function describeBest(game, [best]) {
  const line = formatMove(game.board, best.line);
  return words.best(SEATS[game.mover], line, describeValue(game, best), best.exact);
}

/** @type {(game: Game, value: LineValue) => string} */
function describeValue(game, { win, exact, margin }) {
  if (margin === null) return exact ? words.proved(RESULTS[2 * win]) : words.chance(percent(win));
  return words.score(RESULTS[2 * win], boxesAt(game, margin), boxesAt(game, -margin));
}
