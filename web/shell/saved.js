// The browser's storage, where it is allowed.

/** @typedef {"localStorage" | "sessionStorage"} StoreName */
/**
 * @typedef {object} Store
 * @property {number} length
 * @property {(index: number) => string | null} key
 * @property {(key: string) => string | null} getItem
 * @property {(key: string, text: string) => void} setItem
 * @property {(key: string) => void} removeItem
 */

export const FORMAT = 1;
const PREFIX = "doublecross ";

export class Saved {
  /** Is called when the browser first refuses to store a value. */
  onRefusal = () => {};
  #store;
  #suffix;
  /**
   * The values that the browser refused, kept in memory until the page closes.
   * @type {Map<string, string>}
   */
  #unkept = new Map();

  /**
   * @param {() => Store} store A browser that forbids storage throws when it is named.
   * @param {string} path The page's, so that two sites on one host keep apart.
   */
  constructor(store, path) {
    this.#store = store;
    this.#suffix = ` ${path.replace(/index\.html$/, "")}`;
  }

  /** Returns whether the browser stored it. */
  keep(/** @type {string} */ name, /** @type {object} */ value) {
    const text = JSON.stringify({ format: FORMAT, ...value });
    try {
      this.#store().setItem(this.#key(name), text);
      this.#unkept.delete(name);
      return true;
    } catch {
      if (!this.#unkept.size) this.onRefusal();
      this.#unkept.set(name, text);
      return false;
    }
  }

  /** @returns {Record<string, any>} Empty if there is nothing that this release can read. */
  recall(/** @type {string} */ name) {
    const read = () => this.#unkept.get(name) ?? this.#store().getItem(this.#key(name));
    const value = attempt(() => JSON.parse(read() ?? "null"));
    return value && (value.format ?? 1) <= FORMAT ? value : {};
  }

  remove(/** @type {string} */ name) {
    this.#unkept.delete(name);
    attempt(() => this.#store().removeItem(this.#key(name)));
  }

  get names() {
    const store = attempt(this.#store);
    const keys = Array.from({ length: store?.length ?? 0 }, (_, n) => store?.key(n) ?? "");
    const own = keys.filter((key) => key.startsWith(PREFIX) && key.endsWith(this.#suffix));
    const names = own.map((key) => key.slice(PREFIX.length, -this.#suffix.length));
    return [...new Set([...names, ...this.#unkept.keys()])];
  }

  #key(/** @type {string} */ name) {
    return PREFIX + name + this.#suffix;
  }
}

/** @type {<T>(job: () => T) => T | null} */
function attempt(job) {
  try {
    return job();
  } catch {
    return null;
  }
}
