// The dialog for recovery codes.

import { byId, find, onClicks, setShown, setText } from "../shell/dom.js";
import { copyFrom } from "../shell/transfer.js";

/** @import { PlayerController } from "./player.js" */

export class PlayerView {
  #player;
  #dialog = find("#recovery", HTMLDialogElement);
  #made = find("#code", HTMLInputElement);
  #typed = find("#typed-code", HTMLInputElement);

  constructor(/** @type {PlayerController} */ player) {
    this.#player = player;
    player.redraw = () => this.#draw();
    onClicks({
      "open-recovery": () => player.show(),
      "shut-recovery": () => player.show(false),
      "make-code": () => player.makeCode(),
      "copy-code": () => copyFrom(this.#made, byId("copy-code")),
    });
    // This event is late, so the dialog may be open again by then.
    this.#dialog.addEventListener("close", () => this.#dialog.open || player.show(false));
    this.#dialog.addEventListener("submit", (event) => {
      event.preventDefault();
      player.restore(this.#typed.value);
    });
  }

  #draw() {
    const { isOpen, code, answer } = this.#player;
    const isNew = code && code !== this.#made.value;
    this.#made.value = code;
    setShown({ "made-code": code, "make-code": !code });
    setText(byId("recovery-answer"), answer);
    if (isNew) this.#made.focus();
    if (isOpen && !this.#dialog.open) this.#dialog.showModal();
    if (isOpen) return;
    this.#typed.value = "";
    this.#dialog.close();
  }
}
