// The browser's address bar.

/** @type {import("../types.d.ts").Address} */
export const address = {
  get href() {
    return location.href;
  },
  get fragment() {
    return location.hash;
  },
  set fragment(fragment) {
    history.replaceState(null, "", location.pathname + location.search + fragment);
  },
};
