// Which of a browser's tabs may hold a stream of events.
//
// A browser has six connections to a host, and a stream keeps one. So only the tab that was used
// last holds a stream, and the others poll. No tab ever waits for another, which may be frozen.

export class StreamClaim {
  #claim = new AbortController();
  /** @type {BroadcastChannel | null} */
  #others = null;

  constructor() {
    const release = () => this.#claim.abort();
    release();
    try {
      this.#others = new BroadcastChannel("doublecross stream");
      this.#others.onmessage = release;
    } catch {
      // A browser that forbids storage may forbid this too. Then each tab in sight has a stream.
    }
    // A tab is hidden before it is suspended, and its player must not then seem to be connected.
    document.addEventListener("visibilitychange", () => document.hidden && release());
  }

  /** It is aborted unless this tab may hold the stream. */
  get signal() {
    return this.#claim.signal;
  }

  take() {
    if (document.hidden) return;
    this.#others?.postMessage("taken");
    if (this.signal.aborted) this.#claim = new AbortController();
  }
}

/** Whenever the player turns to this tab. */
export function onReturn(/** @type {() => void} */ act) {
  addEventListener("focus", act);
  document.addEventListener("visibilitychange", () => document.hidden || act());
}
