// The game on screen: the board, the players' cards and the controls.

import { SEATS } from "../board/game.js";
import { BoardView } from "../board/view.js";
import { ReviewView } from "../review/view.js";
import { byId, element, find, onClicks, setAttributes, setText } from "../shell/dom.js";
import { MessageView } from "./message-view.js";

/** @import { Game } from "../board/game.js" */
/** @import { PlayController } from "./controller.js" */
/** @import { Match } from "./match.js" */

const DOWNLOAD_MS = 60_000; // for which a browser may still be reading the file

export class PlayView {
  #play;
  /** The one that `#board` was built for. */
  #match;
  #board;
  #message;
  #review;

  constructor(/** @type {PlayController} */ play) {
    this.#play = play;
    this.#match = play.match;
    this.#board = this.#newBoard();
    const [focusBoard, newGame] = [() => this.#board.focus(), () => this.#newGame()];
    this.#message = new MessageView({ focusBoard, newGame });
    this.#review = new ReviewView(focusBoard);
    play.redraw = () => this.#draw();
    onClicks({
      undo: () => play.undo(),
      hint: () => play.hint(),
      review: () => play.openReview(),
      chains: () => play.toggleChains(),
      new: newGame,
      link: () => play.shareLink(copy),
      download: () => download(play.match),
    });
    byId("entry").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
  }

  #draw() {
    const { match, review, showingChains, message } = this.#play;
    const { hinted, heading } = review ?? this.#play;
    const { game } = review ?? match;
    if (match !== this.#match) {
      this.#match = match;
      this.#board = this.#newBoard();
    }
    this.#board.show(game, { open: match.personToMove, hinted, chains: showingChains });
    drawCards(match, game);
    setText(byId("turn"), heading);
    // Not `disabled`, which would throw the keyboard's focus off the button.
    setAttributes(byId("undo"), { "aria-disabled": !match.isBegun });
    setAttributes(byId("hint"), { "aria-disabled": !match.personToMove });
    setAttributes(byId("chains"), { "aria-pressed": showingChains });
    byId("hint").hidden = match.game.over;
    byId("review").hidden = !match.game.over;
    byId("playing").hidden = review !== null;
    this.#message.show(message);
    this.#review.show(review);
  }

  #newBoard() {
    const { board } = this.#match.game;
    return new BoardView(find("#board", SVGElement), board, (line) => this.#play.drawLine(line));
  }

  async #newGame() {
    if (await this.#play.newGame()) this.#board.focus();
  }

  #submit() {
    const entry = find("#move", HTMLInputElement);
    const understood = this.#play.obey(entry.value.trim());
    setAttributes(entry, { "aria-invalid": !understood && this.#play.match.personToMove });
    if (understood) entry.value = "";
    else entry.select();
  }
}

/** `game` is the match's own, or in a review an earlier stage of it. */
function drawCards(/** @type {Match} */ match, /** @type {Game} */ game) {
  const [active, state] = game.over ? [game.winner, "winner"] : [game.mover, "to move"];
  for (const [seat, colour] of SEATS.entries()) {
    const card = byId(colour.toLowerCase());
    const role = match.opponent ? colour : "\u00a0";
    card.classList.toggle("active", seat === active);
    setText(find(".name", HTMLElement, card), match.name(seat));
    setText(find(".role", HTMLElement, card), seat === active ? state : role);
    setText(find(".score", HTMLElement, card), String(game.score[seat]));
  }
}

async function copy(/** @type {string} */ text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false; // it is refused, or over plain HTTP there is no clipboard
  }
}

function download(/** @type {Match} */ match) {
  const file = new Blob([`${JSON.stringify(match.record())}\n`], { type: "application/jsonl" });
  const link = element("a", { href: URL.createObjectURL(file), download: "dots-and-boxes.jsonl" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
}
