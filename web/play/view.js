// The game on screen: the board, the players' cards, the controls and the result.

import { BoardView } from "../board/view.js";
import { ReviewView } from "../review/view.js";
import { drawFace } from "../setup/faces.js";
import * as dom from "../shell/dom.js";
import { MessageView } from "../shell/message-view.js";
import { download } from "../shell/transfer.js";
import { drawCards } from "./cards.js";
import { describeNext } from "./describe.js";

/** @import { PlayController } from "./controller.js" */

const { byId, find, setAttributes, setText } = dom;

export class PlayView {
  #play;
  #board;
  #message;
  #holdup;
  #review;

  constructor(/** @type {PlayController} */ play) {
    this.#play = play;
    this.#board = new BoardView("board", (line) => play.drawLine(line));
    const focusBoard = () => this.#board.focus();
    this.#message = new MessageView("message", () =>
      (play.review ? byId("step") : this.#board).focus(),
    );
    this.#holdup = new MessageView("holdup", focusBoard);
    this.#review = new ReviewView(focusBoard);
    play.redraw = () => this.#draw();
    dom.addMenu("open-menu", "menu");
    // A small screen shows the box for typing only once it has been wanted.
    byId("move").addEventListener("focus", () => byId("entry").classList.add("wanted"));
    dom.onClicks({
      type: () => byId("move").focus(),
      undo: () => play.undo(),
      hint: () => play.hint(),
      chains: () => play.toggleChains(),
      resign: () => play.resign(),
      review: () => play.openReview(),
      "go-over": () => play.openReview(),
      link: () => play.shareLink(),
      download: () => download("dots-and-boxes.jsonl", [play.match.record()]),
      new: async () => (await play.newGame()) && focusBoard(),
      rematch: () => {
        play.rematch();
        focusBoard();
      },
    });
    byId("entry").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
  }

  #draw() {
    const { match, review, showingChains, table } = this.#play;
    const [{ game, marks, heading }, { message }] = [review ?? this.#play, review ?? table];
    const [isEnded, isOwn] = [match.over && !review, match.kind !== "watch"];
    const isAided = isOwn && !match.isUnaided;
    this.#board.show(game, marks);
    drawCards(byId("game"), game, match);
    setText(byId("turn"), heading);
    dom.setUsable({ undo: match.canUndo, hint: match.personToMove });
    setAttributes(byId("chains"), { "aria-pressed": showingChains });
    byId("game").classList.toggle("ended", isEnded);
    dom.setShown({
      playing: !review,
      holdup: !review && table.holdup.length,
      result: isEnded,
      rematch: isOwn,
      review: game.moves.length,
      entry: isOwn && !match.over && !match.isWaiting,
      type: isOwn && !match.over && !match.isWaiting,
      undo: isAided,
      hint: isAided && !match.over,
      resign: isOwn && !match.over && !match.isWaiting,
      "go-over": !match.isUnaided && !match.over,
    });
    if (isEnded) {
      drawFace(find("#result .face", HTMLElement), match.opponent);
      setText(byId("outcome"), heading);
      setText(byId("change"), table.standing);
      setText(byId("rematch"), describeNext(match));
    }
    this.#message.show(message);
    this.#holdup.show(table.holdup);
    this.#review.show(review);
  }

  #submit() {
    const entry = find("#move", HTMLInputElement);
    const understood = this.#play.obey(entry.value.trim());
    setAttributes(entry, { "aria-invalid": !understood && this.#play.match.personToMove });
    if (understood) entry.value = "";
    else entry.select();
  }
}
