// The list of games on screen.

import { formatSize } from "../board/game.js";
import { describeScore, describeTurn, nameOf } from "../play/describe.js";
import { drawFace } from "../setup/faces.js";
import { byId, find, onClicks, setShown, setText } from "../shell/dom.js";
import { MessageView } from "../shell/message-view.js";
import { download, onFile } from "../shell/transfer.js";
import { play } from "../words.js";

/** @import { GamesController } from "./controller.js" */
/** @import { Match } from "./match.js" */

export const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export class GamesView {
  #list;
  #message = new MessageView("games-message", () => byId("games-message").focus());

  constructor(/** @type {GamesController} */ list) {
    this.#list = list;
    list.redraw = () => this.#draw();
    const file = find("#backup", HTMLInputElement);
    onFile(file, (text) => list.import(text));
    onClicks({
      "download-all": () => download("dots-and-boxes-games.jsonl", list.records),
      export: () => download("dots-and-boxes-backup.json", [list.backup]),
      forget: () => list.deletePlayer(),
      import: () => file.click(),
    });
  }

  #draw() {
    if (byId("games").hidden) return;
    const { matches, message } = this.#list;
    const groups = {
      unfinished: matches.filter((match) => !match.over),
      finished: matches.filter((match) => match.over),
    };
    for (const [id, some] of Object.entries(groups)) {
      find("ul", HTMLElement, byId(id)).replaceChildren(...some.map((match) => this.#row(match)));
      byId(id).hidden = !some.length;
    }
    setShown({ "no-games": !matches.length });
    this.#message.show(message);
  }

  #row(/** @type {Match} */ match) {
    const row = document.importNode(find("#kept", HTMLTemplateElement).content, true);
    const part = (/** @type {string} */ name) => find(`.${name}`, HTMLElement, row);
    const [list, when] = [this.#list, WHEN.format(match.time)];
    const state = match.botToMove
      ? play.toMove(nameOf(match, match.game.mover), false)
      : describeTurn(match);
    drawFace(part("face"), match.opponent);
    setText(part("name"), describeScore(match));
    setText(part("note"), `${state} ${formatSize(match.game.board)}, ${when}`);
    setText(part("resume"), match.over ? "Open" : "Resume");
    part("review").hidden = !match.game.moves.length || (match.isUnaided && !match.over);
    part("resume").onclick = () => list.services.resume(match);
    part("review").onclick = () => list.services.review(match);
    part("delete").onclick = () => {
      list.delete(match);
      byId("games-message").focus();
    };
    return row;
  }
}
