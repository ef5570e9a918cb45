// The board on screen. Each line is a button, and arrow keys move between them.

import { addShape as add } from "./dom.js";
import { columnName, moveName } from "./moves.js";
import { SEATS } from "./rules.js";

const BOX = 100;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class BoardView {
  /** `choose` is called with the line that the player picks. */
  constructor(svg, board, choose) {
    this.board = board;
    this.svg = svg;
    svg.replaceChildren();
    svg.setAttribute("viewBox", `-56 -56 ${board.cols * BOX + 94} ${board.rows * BOX + 94}`);
    const layer = () => add(svg, "g", { class: "decoration", "aria-hidden": true });

    const under = layer();
    this.boxes = board.boxes.map(({ corner }) => addBox(under, corner));
    this.chains = layer();
    // Lines go in reading order, which is the order that a screen reader steps through them in.
    this.rows = rowsOfLines(board);
    this.lines = [];
    for (const line of this.rows.flat()) {
      const button = (this.lines[line] = addLine(svg, board.lines[line]));
      button.addEventListener("click", () => {
        this.hold(null);
        choose(line);
      });
      button.addEventListener("focus", () => this.setTabStop(line));
      button.addEventListener("keydown", (event) => this.onKey(event, line, choose));
    }
    addLabels(layer(), board);
    // These lie over the lines' ends and the boxes' middles, where a tap could mean any of four.
    const over = add(svg, "g", { "aria-hidden": true });
    for (const [row, col] of board.boxes.map((box) => box.corner))
      add(over, "circle", { class: "reach", cx: (col + 0.5) * BOX, cy: (row + 0.5) * BOX, r: 20 });
    this.dots = board.dots.map((dot) => addDot(over, dot));
    this.dots.forEach((dot, n) => dot.addEventListener("click", () => this.onDot(n, choose)));
    this.hold(null);
    this.setTabStop(0);
  }

  show(game, { open, hinted, chains }) {
    const last = game.moves.at(-1)?.line;
    this.lines.forEach((button, line) => {
      const seat = game.drawnBy[line];
      const marks = { drawn: seat !== null, last: line === last, hinted: line === hinted };
      const classes = Object.keys(marks).filter((mark) => marks[mark]);
      button.setAttribute("class", ["line", colour(seat ?? game.mover), ...classes].join(" "));
      button.setAttribute("aria-disabled", marks.drawn || !open);
      const state = marks.drawn ? `drawn${SEATS[seat] ? ` by ${SEATS[seat]}` : ""}` : "free";
      const note = marks.last ? ", the last line" : marks.hinted ? ", the hint" : "";
      button.setAttribute("aria-label", `${moveName(this.board, line)}, ${state}${note}`);
    });
    this.boxes.forEach((box, index) => {
      const seat = game.owners[index];
      box.setAttribute("class", seat === null ? "box" : `box ${colour(seat)}`);
      box.lastChild.textContent = SEATS[seat]?.[0] ?? "";
    });
    this.chains.replaceChildren();
    if (chains) for (const chain of game.chains) addChain(this.chains, game, chain);
  }

  focus() {
    this.svg.querySelector('[tabindex="0"]').focus();
  }

  /** One dot is held, and a neighbour of it then picks the line between them. */
  onDot(dot, choose) {
    const line = this.lineBetween(this.held, dot);
    this.hold(line < 0 && dot !== this.held ? dot : null);
    if (line >= 0) choose(line);
  }

  hold(held) {
    this.held = held;
    this.dots.forEach((dot, n) => {
      dot.classList.toggle("held", n === held);
      dot.classList.toggle("next", this.lineBetween(held, n) >= 0);
    });
  }

  lineBetween(one, other) {
    const ends = [one, other].sort((a, b) => a - b).map((dot) => this.board.dots[dot]);
    return this.board.lines.findIndex((dots) => String(dots) === String(ends));
  }

  setTabStop(stop) {
    this.lines.forEach((button, line) => button.setAttribute("tabindex", line === stop ? 0 : -1));
  }

  onKey(event, line, choose) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter" || event.key === " ") choose(line);
    else if (event.key in STEPS) this.lines[this.beside(line, STEPS[event.key])].focus();
    else return;
    event.preventDefault();
  }

  beside(line, [down, across]) {
    const within = (list, index) => list[Math.max(0, Math.min(index, list.length - 1))];
    const row = this.rows.findIndex((lines) => lines.includes(line));
    return within(within(this.rows, row + down), this.rows[row].indexOf(line) + across);
  }
}

const colour = (seat) => SEATS[seat]?.toLowerCase() ?? "given";

/** From the top: a row of horizontal lines, a row of vertical ones, and so on. */
function rowsOfLines(board) {
  const rows = [];
  board.lines.forEach(([first, second], line) => (rows[first[0] + second[0]] ??= []).push(line));
  return rows;
}

function addBox(parent, [row, col]) {
  const box = add(parent, "g", { transform: `translate(${col * BOX} ${row * BOX})` });
  add(box, "rect", { class: "fill", width: BOX, height: BOX });
  add(box, "rect", { class: "badge", x: 28, y: 28, width: 44, height: 44, rx: 5 });
  add(box, "text", { x: 50, y: 50 });
  return box;
}

function addLine(parent, [first, second]) {
  const [x, y] = middle([first, second]);
  const turn = first[0] === second[0] ? 0 : 90;
  const button = add(parent, "g", {
    role: "button",
    transform: `translate(${x} ${y}) rotate(${turn})`,
  });
  // The diamonds tile the board, so a tap picks the nearest line.
  add(button, "path", { class: "target", d: "M-50 0 0-50 50 0 0 50z" });
  add(button, "line", { class: "halo decoration", x1: -32, x2: 32 });
  add(button, "line", { class: "stroke decoration", x1: -48, x2: 48 });
  add(button, "path", { class: "sign decoration", d: "M-14 0 0-14 14 0 0 14z" });
  return button;
}

function addLabels(parent, board) {
  for (const [row, col] of board.dots) {
    if (!row) add(parent, "text", { x: col * BOX, y: -33 }).textContent = columnName(col);
    if (!col) add(parent, "text", { x: -33, y: row * BOX }).textContent = row + 1;
  }
}

function addDot(parent, [row, col]) {
  const dot = add(parent, "g", { class: "dot", transform: `translate(${col * BOX} ${row * BOX})` });
  add(dot, "circle", { class: "reach", r: 29 });
  add(dot, "circle", { class: "wider reach", r: 44 });
  add(dot, "circle", { class: "spot", r: 9 });
  return dot;
}

/** A band through the middle of its boxes, and its length. */
function addChain(parent, game, { boxes, loop }) {
  const kind = loop ? "loop" : boxes.length > 2 ? "long" : "short";
  const group = add(parent, "g", { class: `chain ${kind}` });
  const centre = ({ corner }) => corner.map((place) => (place + 0.5) * BOX).reverse();
  const strokes = boxes.flatMap((box) =>
    game.freeSides(box).map((line) => `M${centre(box)}L${middle(game.board.lines[line])}`),
  );
  add(group, "path", { d: strokes.join("") });
  const [x, y] = centre(boxes[0]);
  add(group, "text", { x, y }).textContent = boxes.length;
}

function middle([first, second]) {
  return [1, 0].map((axis) => ((first[axis] + second[axis]) * BOX) / 2);
}
