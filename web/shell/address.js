// The browser's address bar.

/** @type {import("../types.d.ts").Address} */
export const address = {
  get fragment() {
    return location.hash;
  },
  get isOwn() {
    return history.state === "own";
  },
  write(fragment, isNew) {
    if (fragment === location.hash && this.isOwn) return; // browsers limit how often it changes
    try {
      history[isNew ? "pushState" : "replaceState"]("own", "", this.link(fragment));
    } catch {
      // Safari throws past its limit, and the game must go on.
    }
  },
  link(fragment) {
    return location.origin + location.pathname + location.search + fragment;
  },
};
