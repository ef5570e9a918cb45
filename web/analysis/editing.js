// Setting a position by hand. Each change gives a new game, with no moves.

import { Game } from "../board/game.js";

/** A game that starts from this position, with no moves. A newly closed box goes to the mover. */
export function frozen(
  /** @type {Game} */ game,
  { drawnBy = game.drawnBy, owners = game.owners, mover = game.mover } = {},
) {
  const drawn = [...drawnBy.keys()].filter((line) => drawnBy[line] !== null);
  const seats = game.board.boxes.flatMap((sides, box) =>
    sides.every((line) => drawn.includes(line)) ? [owners[box] ?? mover] : [],
  );
  return new Game(game.board, [], { drawn, owners: seats, mover });
}

export function withLineToggled(/** @type {Game} */ game, /** @type {number} */ line) {
  return frozen(game, { drawnBy: game.drawnBy.with(line, game.isFree(line) ? 0 : null) });
}

export function withBoxToggled(/** @type {Game} */ game, /** @type {number} */ box) {
  return frozen(game, { owners: game.owners.with(box, 1 - (game.owners[box] ?? 0)) });
}
