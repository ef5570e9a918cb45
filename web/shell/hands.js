// Slips of the hand: a click or a key that reaches whatever a dialog has just covered or left.

const DOUBLE_CLICK = { ms: 500, pixels: 24 };

const openDialog = () => document.querySelector("dialog[open]");

export function ignoreSlipsOfTheHand() {
  /** @type {{ click: MouseEvent, dialog: Element | null } | null} */
  let last = null;
  let isSlip = false;

  /** @param {Event} event */
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  /** @param {MouseEvent} event */
  const watch = (event) => {
    if (event.type === "pointerdown") {
      isSlip = last !== null && last.dialog !== openDialog() && repeats(last.click, event);
    }
    const isByKey = event.type === "click" && !event.detail;
    if (isSlip && !isByKey) swallow(event);
    else if (event.type === "click") last = { click: event, dialog: openDialog() };
  };
  for (const kind of /** @type {const} */ (["pointerdown", "mousedown", "pointerup", "click"])) {
    addEventListener(kind, watch, true);
  }
  /** @param {KeyboardEvent} event */
  const watchKey = (event) => {
    const isTyping = event.target instanceof HTMLTextAreaElement;
    if (event.repeat && ["Enter", " "].includes(event.key) && !isTyping) swallow(event);
  };
  addEventListener("keydown", watchKey, true);
}

function repeats(/** @type {MouseEvent} */ first, /** @type {MouseEvent} */ second) {
  const apart = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return second.timeStamp - first.timeStamp < DOUBLE_CLICK.ms && apart < DOUBLE_CLICK.pixels;
}
