// The bots' faces. Each is drawn on a round head, 40 units across.

import { addShape } from "../shell/dom.js";
import { requestFor } from "./opponents.js";

/** @typedef {{ skin: string, solid: string, strokes: string }} Face */

/** @type {(x: number, y: number, r: number) => string} */
const disc = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;
const eyes = (y = 20, r = 1.9) => disc(14, y, r) + disc(26, y, r);

/** @type {Record<string, Face>} */
const FACES = {
  // Wide-eyed, with one curl.
  altair: { skin: "#ffe08a", solid: eyes(20, 3) + disc(20, 30, 2.2), strokes: "M19 11q-2-7 4-6" },
  // A wink and a grin, with hair like a comet's tail.
  halley: {
    skin: "#a8e6f0",
    solid: `${disc(14, 20, 2.1)}M13 26h14a7 6.5 0 0 1-14 0z`,
    strokes: "M23 20q3-3 6 0M10 12l13-7M15 13l13-6M21 13l10-4",
  },
  // Stars in the eyes.
  nova: {
    skin: "#ffb8d1",
    solid: [13, 27].map((x) => `M${x} 13q1 5 5 6q-4 1-5 6q-1-5-5-6q4-1 5-6z`).join(""),
    strokes: "M15 29q5 5 10 0",
  },
  // At peace, under a straight fringe.
  zhao: {
    skin: "#b9e4b0",
    solid: "M3.4 13a18 18 0 0 1 33.2 0z",
    strokes: "M10 21q4 3 7 0M23 21q4 3 7 0M17 30q3 2 6 0",
  },
  // A teacher's spectacles.
  juno: {
    skin: "#ffc999",
    solid: `${eyes(19, 1.4)}M5 11a18 18 0 0 1 30 0q-10 0-15-5q-5 5-15 5z`,
    strokes: `${disc(13.5, 19, 5)}${disc(26.5, 19, 5)}M18.5 19h3M14 28q6 6 12 0`,
  },
  // One eyebrow up, and half a smile.
  lyra: {
    skin: "#d4bcf7",
    solid: eyes(21),
    strokes: "M10 17h7M23 14q4-4 8 0M15 30q7 2 11-3",
  },
  // A frown and a moustache.
  rigel: {
    skin: "#9fc0ff",
    solid: `${eyes(19)}M20 25q7-2 10 6q-6 0-10-3q-4 3-10 3q3-8 10-6z`,
    strokes: "M9 12l8 3M31 12l-8 3",
  },
  // Unmoved, under the three stars of the belt.
  orion: {
    skin: "#c3c8d4",
    solid: `${disc(13, 11, 1.7)}${disc(20, 9, 1.7)}${disc(27, 7.5, 1.7)}M9 19h9a4.5 4 0 0 1-9 0zM22 19h9a4.5 4 0 0 1-9 0z`,
    strokes: "M16 31h8",
  },
  easy: { skin: "#e5f0b0", solid: eyes(), strokes: "M11 26q9 9 18 0M20 12V7M17 7h6" },
  medium: { skin: "#b8dfd8", solid: eyes(), strokes: "M13 29h14M15 12V7M25 12V7" },
  hard: {
    skin: "#f0b0a4",
    solid: eyes(),
    strokes: "M13 27h14v5H13zM20 27v5M13 12V8M20 12V6M27 12V8",
  },
};
const OTHERS = Object.values(FACES).slice(0, 8);
/** @type {Face} */
const PERSON = {
  skin: "#d6d1c4",
  solid: `${disc(20, 15, 6)}M8 33a12.5 12 0 0 1 24 0a18 18 0 0 1-24 0z`,
  strokes: "",
};

/** Fills the element with the face of a bot, or for null with that of any person. */
export function drawFace(/** @type {HTMLElement} */ frame, /** @type {string | null} */ bot) {
  if (frame.dataset.face === String(bot)) return;
  frame.dataset.face = String(bot);
  frame.replaceChildren();
  const { skin, solid, strokes } = bot === null ? PERSON : faceOf(requestFor(bot).bot);
  const svg = addShape(frame, "svg", { viewBox: "0 0 40 40", "aria-hidden": true });
  addShape(svg, "circle", { class: "ink", cx: 20, cy: 20, r: 18, fill: skin });
  addShape(svg, "path", { class: "solid", d: solid });
  addShape(svg, "path", { class: "ink", d: strokes, fill: "none" });
}

/** A bot of another name borrows features and a colour, always the same ones. */
function faceOf(/** @type {string} */ name) {
  if (Object.hasOwn(FACES, name.toLowerCase())) return FACES[name.toLowerCase()];
  const sum = Array.from(name).reduce((sum, c) => (31 * sum + c.charCodeAt(0)) % 3593, 0);
  return { ...OTHERS[sum % OTHERS.length], skin: `hsl(${sum % 360} 65% 82%)` };
}
