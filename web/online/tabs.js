// Which of a browser's tabs may hold a stream of events.
//
// A browser has six connections to a host, and a stream keeps one. So only the tab that was used
// last holds a stream, and the others poll. No tab ever waits for another, which may be frozen.

export class StreamClaim {
  #claim = new AbortController();
  /** @type {BroadcastChannel | null} */
  #others = null;
  #isHidden;

  constructor(/** @type {() => boolean} */ isHidden) {
    this.#isHidden = isHidden;
    this.release();
    try {
      this.#others = new BroadcastChannel("doublecross stream");
      this.#others.onmessage = () => this.release();
    } catch {
      // A browser that forbids storage may forbid this too. Then each tab in sight has a stream.
    }
  }

  /** It is aborted unless this tab may hold the stream. */
  get signal() {
    return this.#claim.signal;
  }

  take() {
    if (this.#isHidden()) return;
    this.#others?.postMessage("taken");
    if (this.signal.aborted) this.#claim = new AbortController();
  }

  release() {
    this.#claim.abort();
  }
}
