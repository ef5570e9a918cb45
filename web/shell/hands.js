// Ignoring the second half of a double click or a held key, when the first has uncovered a button.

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
    const isSecond = event.type === "click" && (event.detail > 1 || isByTouch(event));
    if (
      !isByKey &&
      (isSlip || (isSecond && last && hasGone(last.click) && repeats(last.click, event)))
    ) {
      swallow(event);
    } else if (event.type === "click") {
      last = { click: event, dialog: openDialog() };
    }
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

/** Whether a click came from a touch. A phone may not count the taps of a double tap. */
function isByTouch(/** @type {MouseEvent} */ click) {
  return click instanceof PointerEvent && click.pointerType === "touch";
}

/** Whether the click made its own button go away, as Delete does. */
function hasGone(/** @type {MouseEvent} */ { target }) {
  return target instanceof HTMLButtonElement && !target.offsetParent;
}

function repeats(/** @type {MouseEvent} */ first, /** @type {MouseEvent} */ second) {
  const apart = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return second.timeStamp - first.timeStamp < DOUBLE_CLICK.ms && apart < DOUBLE_CLICK.pixels;
}
