// Live play on screen: the clock, who is connected, an invitation, and the call to a game.

import { SEATS } from "../board/game.js";
import { byId, find, onClicks, setAttributes, setShown, setText } from "../shell/dom.js";
import { copyFrom } from "../shell/transfer.js";
import { live as words } from "../words.js";
import { PlayerView } from "./player-view.js";

/** @import { OnlineController } from "./controller.js" */

const [TICK_MS, URGENT_SECONDS] = [200, 10];

const openDialog = () => document.querySelector("dialog[open]");

export class OnlineView {
  #online;
  #title = document.title;
  #link = find("#invitation", HTMLInputElement);

  constructor(/** @type {OnlineController} */ online) {
    this.#online = online;
    setShown({ "kept-here": online.isOn, "kept-there": online.isOn });
    if (!online.isOn) return;
    new PlayerView(online.player);
    const draw = () => this.#draw();
    online.redraw = draw;
    setInterval(draw, TICK_MS);
    const covers = new MutationObserver(draw);
    for (const each of document.querySelectorAll("#game, #playing, dialog")) {
      covers.observe(each, { attributeFilter: ["hidden", "open"] });
    }
    addEventListener("focus", () => online.wake());
    document.addEventListener("visibilitychange", () =>
      document.hidden ? online.sleep() : online.wake(),
    );
    onClicks({
      "answer-call": () => this.#answerCall(),
      "copy-invitation": () => copyFrom(this.#link, byId("copy-invitation")),
      // `share` rejects if the player cancels.
      "share-invitation": () =>
        navigator.share({ title: this.#title, url: this.#link.value }).catch(() => {}),
      "stop-waiting": async () => {
        await online.stopWaiting();
        byId("message").focus();
      },
    });
  }

  /** The first call to a game that is not already on screen. */
  get #call() {
    const isCovered = byId("game").hidden || byId("playing").hidden || openDialog();
    return this.#online.calls.find(({ isInHand }) => isCovered || !isInHand);
  }

  #draw() {
    this.#drawCall();
    this.#drawClock();
    this.#drawPresence();
    this.#drawWaiting();
  }

  /**
   * Nothing outside an open dialog can be pressed, so the call to a game is then drawn inside it.
   */
  #drawCall() {
    const [[first], call, bar] = [this.#online.calls, this.#call, byId("call")];
    const title = first ? `${first.title} · ${this.#title}` : this.#title;
    if (document.title !== title) document.title = title;
    const place = openDialog()?.firstElementChild ?? find("main", HTMLElement);
    if (bar.parentElement !== place) place.prepend(bar);
    bar.hidden = !call;
    setText(byId("call-text"), call?.text ?? "");
  }

  #answerCall() {
    const [call, dialog] = [this.#call, openDialog()];
    if (dialog instanceof HTMLDialogElement) dialog.close();
    if (call) this.#online.goTo(call.match);
    byId("message").focus();
  }

  #drawClock() {
    const [{ clock }, shown] = [this.#online, byId("clock")];
    shown.hidden = !clock;
    if (!clock) return;
    const { left, isForFirstLine } = clock;
    setAttributes(shown, { "aria-label": words.timeLeft(isForFirstLine) });
    shown.classList.toggle("wrong", left <= URGENT_SECONDS);
    setText(shown, `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
  }

  #drawPresence() {
    for (const [seat, isThere] of this.#online.presence.entries()) {
      const shown = find(`#${SEATS[seat].toLowerCase()} .presence`, HTMLElement);
      shown.hidden = isThere === null;
      shown.classList.toggle("online", Boolean(isThere));
      setText(shown, isThere === null ? "" : isThere ? "online" : "offline");
    }
  }

  #drawWaiting() {
    const { waiting } = this.#online;
    const link = waiting?.link ?? "";
    setShown({
      awaiting: waiting,
      invitation: link,
      "copy-invitation": link,
      "share-invitation": link && "share" in navigator,
    });
    if (this.#link.value !== link) this.#link.value = link;
    setText(byId("wait-note"), waiting?.note ?? "");
    setText(byId("stop-waiting"), waiting?.wayOut ?? "");
  }
}
