// The mover's clock, and the words that only a server with a store may show.

import { byId, setShown, setText } from "../shell/dom.js";

/** @import { OnlineController } from "./controller.js" */

const [TICK_MS, URGENT_SECONDS] = [200, 10];

export function showOnline(/** @type {OnlineController} */ online) {
  setShown({ "kept-here": online.isOn, "kept-there": online.isOn });
  if (online.isOn) setInterval(() => drawClock(online.secondsLeft), TICK_MS);
}

function drawClock(/** @type {number | null} */ left) {
  const clock = byId("clock");
  clock.hidden = left === null;
  if (left === null) return;
  clock.classList.toggle("wrong", left <= URGENT_SECONDS);
  setText(clock, `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
}
