// The board on screen. Each line is a button, and arrow keys move between them.

import { columnName, moveName } from "./notation.js";
import { SEATS } from "./rules.js";

const BOX = 100;
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class BoardView {
  /** `choose` is called with the line that the player picks. */
  constructor(svg, board, choose) {
    this.board = board;
    svg.replaceChildren();
    svg.setAttribute("viewBox", `-56 -56 ${board.cols * BOX + 94} ${board.rows * BOX + 94}`);
    const layer = () => add(svg, "g", { class: "decoration", "aria-hidden": true });

    const under = layer();
    this.boxes = board.boxes.map(({ corner }) => addBox(under, corner));
    // Lines go in reading order, which is the order that a screen reader steps through them in.
    this.rows = rowsOfLines(board);
    this.lines = [];
    for (const line of this.rows.flat()) {
      const button = (this.lines[line] = addLine(svg, board.lines[line]));
      button.addEventListener("click", () => choose(line));
      button.addEventListener("focus", () => this.setTabStop(line));
      button.addEventListener("keydown", (event) => this.onKey(event, line, choose));
    }
    addDots(layer(), board);
    this.setTabStop(0);
  }

  show(game, { open, hinted }) {
    const last = game.moves.at(-1)?.line;
    this.lines.forEach((button, line) => {
      const seat = game.drawnBy[line];
      const marks = { drawn: seat !== null, last: line === last, hinted: line === hinted };
      const classes = Object.keys(marks).filter((mark) => marks[mark]);
      button.setAttribute("class", ["line", colour(seat ?? game.mover), ...classes].join(" "));
      button.setAttribute("aria-disabled", marks.drawn || !open);
      const state = marks.drawn ? `drawn by ${SEATS[seat]}` : "free";
      const note = marks.last ? ", the last line" : marks.hinted ? ", the hint" : "";
      button.setAttribute("aria-label", `${moveName(this.board, line)}, ${state}${note}`);
    });
    this.boxes.forEach((box, index) => {
      const seat = game.owners[index];
      box.setAttribute("class", seat === null ? "box" : `box ${colour(seat)}`);
      box.lastChild.textContent = seat === null ? "" : SEATS[seat][0];
    });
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

const colour = (seat) => SEATS[seat].toLowerCase();

/** From the top: a row of horizontal lines, a row of vertical ones, and so on. */
function rowsOfLines(board) {
  const rows = [];
  board.lines.forEach(([first, second], line) => (rows[first[0] + second[0]] ??= []).push(line));
  return rows;
}

function add(parent, name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return parent.appendChild(element);
}

function addBox(parent, [row, col]) {
  const box = add(parent, "g", { transform: `translate(${col * BOX} ${row * BOX})` });
  add(box, "rect", { class: "fill", width: BOX, height: BOX });
  add(box, "rect", { class: "badge", x: 28, y: 28, width: 44, height: 44, rx: 5 });
  add(box, "text", { x: 50, y: 50 });
  return box;
}

function addLine(parent, [first, second]) {
  const [y, x] = [0, 1].map((axis) => ((first[axis] + second[axis]) * BOX) / 2);
  const turn = first[0] === second[0] ? 0 : 90;
  const button = add(parent, "g", {
    role: "button",
    transform: `translate(${x} ${y}) rotate(${turn})`,
  });
  // The diamonds tile the board, so a tap anywhere picks the nearest line.
  add(button, "path", { class: "target", d: "M-50 0 0-50 50 0 0 50z" });
  add(button, "line", { class: "halo decoration", x1: -32, x2: 32 });
  add(button, "line", { class: "stroke decoration", x1: -48, x2: 48 });
  add(button, "path", { class: "sign decoration", d: "M-14 0 0-14 14 0 0 14z" });
  return button;
}

function addDots(parent, board) {
  for (const [row, col] of board.dots) {
    add(parent, "circle", { class: "dot", cx: col * BOX, cy: row * BOX, r: 9 });
    if (!row) add(parent, "text", { x: col * BOX, y: -33 }).textContent = columnName(col);
    if (!col) add(parent, "text", { x: -33, y: row * BOX }).textContent = row + 1;
  }
}
