// What outlives the page, wherever the browser allows storage.

/** @typedef {"localStorage" | "sessionStorage"} StoreName */
/** @typedef {{ getItem(key: string): string | null, setItem(key: string, text: string): void }} Store */

const FORMAT = 1;

export class Saved {
  #stores;
  #path;

  /**
   * @param {Record<StoreName, Store>} stores A browser that forbids one throws when it is named.
   * @param {string} path The page's, so that two sites on one host keep apart.
   */
  constructor(stores, path) {
    this.#stores = stores;
    this.#path = path.replace(/index\.html$/, "");
  }

  keep(/** @type {string} */ name, /** @type {object} */ value) {
    this.#write("localStorage", name, value);
  }

  /** Each open tab also keeps a copy of its own, which it recalls first. */
  keepForTab(/** @type {string} */ name, /** @type {object} */ value) {
    this.#write("sessionStorage", name, value);
    this.keep(name, value);
  }

  /** @returns {Record<string, unknown>} Empty if there is nothing that this release can read. */
  recall(/** @type {string} */ name) {
    return this.#read("sessionStorage", name) ?? this.#read("localStorage", name) ?? {};
  }

  /** @type {(store: StoreName, name: string, value: object) => void} */
  #write(store, name, value) {
    try {
      this.#stores[store].setItem(this.#key(name), JSON.stringify({ format: FORMAT, ...value }));
    } catch {
      // Storage that is full or forbidden must not stop the game.
    }
  }

  /** @type {(store: StoreName, name: string) => Record<string, unknown> | null} */
  #read(store, name) {
    try {
      const value = JSON.parse(this.#stores[store].getItem(this.#key(name)) ?? "null");
      return value && (value.format ?? 1) <= FORMAT ? value : null;
    } catch {
      return null;
    }
  }

  #key(/** @type {string} */ name) {
    return `doublecross ${name} ${this.#path}`;
  }
}
