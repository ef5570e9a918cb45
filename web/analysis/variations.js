// The lines that were tried from one position, as a tree.

/** @typedef {{ line: number, parent: Step | null, children: Step[], next: Step | null }} Step */

export class Variations {
  /** @type {Step} */
  root = { line: -1, parent: null, children: [], next: null };
  current = this.root;

  /** The first path is the main line. */
  constructor(/** @type {number[][]} */ paths = []) {
    for (const path of paths) this.follow(path);
    this.follow(paths[0] ?? []);
  }

  /** Adds variations, without changing the current step. */
  add(/** @type {number[][]} */ paths) {
    const { path } = this;
    for (const lines of paths) if (!this.has(lines)) this.follow(lines);
    this.follow(path);
  }

  /** The lines that lead to the current step. */
  get path() {
    return stepsTo(this.current).map(({ line }) => line);
  }

  /** The path to every leaf, the main line first. */
  get paths() {
    /** @type {(step: Step) => number[][]} */
    const from = ({ children }) =>
      children.length
        ? children.flatMap((child) => from(child).map((rest) => [child.line, ...rest]))
        : [[]];
    return from(this.root);
  }

  has(/** @type {number[]} */ lines) {
    return this.paths.some((path) => lines.every((line, n) => line === path[n]));
  }

  /** Goes along these lines from the start, adding any steps that are new. */
  follow(/** @type {number[]} */ lines) {
    this.current = this.root;
    for (const line of lines) this.play(line);
  }

  play(/** @type {number} */ line) {
    const parent = this.current;
    const known = parent.children.find((child) => child.line === line);
    this.current = known ?? { line, parent, children: [], next: null };
    if (!known) parent.children.push(this.current);
    parent.next = this.current;
  }

  goTo(/** @type {Step} */ step) {
    this.follow(stepsTo(step).map(({ line }) => line));
  }

  /** Goes back or forward. At a fork, forward follows the variation that was last taken. */
  walk(/** @type {number} */ moves) {
    for (let left = Math.abs(moves); left; left--) {
      const step = moves < 0 ? this.current.parent : this.current.next;
      if (!step) return;
      this.current = step;
    }
  }
}

/** @returns {Step[]} */
function stepsTo(/** @type {Step} */ step) {
  return step.parent ? [...stepsTo(step.parent), step] : [];
}
