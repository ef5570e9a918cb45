// The two players' cards, above a board.

import { SEATS } from "../board/game.js";
import { drawFace } from "../setup/faces.js";
import { find, setText } from "../shell/dom.js";
import { nameOnCard } from "./describe.js";

/** @import { Game } from "../board/game.js" */
/** @import { Match } from "../games/match.js" */

/**
 * @param {HTMLElement} frame
 * @param {Game} game The match's own, or an earlier stage of it.
 * @param {Match | null} match
 */
export function drawCards(frame, game, match = null) {
  const ended = game === match?.game ? match : game;
  const [active, state] = ended.over
    ? [ended.winner, "winner"]
    : [match?.isWaiting ? null : game.mover, "to move"];
  for (const [seat, colour] of SEATS.entries()) {
    const card = find(`.player.${colour.toLowerCase()}`, HTMLElement, frame);
    const part = (/** @type {string} */ name) => find(`.${name}`, HTMLElement, card);
    const role = match?.hasSides ? colour : "\u00a0";
    const bot = match?.isBot(seat) ? match.opponent : null;
    card.classList.toggle("active", seat === active);
    part("mark").hidden = bot !== null;
    part("face").hidden = bot === null;
    if (bot) drawFace(part("face"), bot);
    setText(part("name"), match ? nameOnCard(match, seat) : colour);
    setText(part("role"), seat === active ? state : role);
    setText(part("score"), String(game.score[seat]));
  }
}
