// Moves as text: a1-b1, a1,b1, a1 b1 or a1b1, in either order and either case.

const MOVE = /^([a-z])\s*([0-9]+)\s*[-\u2010-\u2015\u2212,]?\s*([a-z])\s*([0-9]+)$/;
const FIRST_LETTER = "a".charCodeAt(0);

export const columnName = (col) => String.fromCharCode(FIRST_LETTER + col);
export const dotName = ([row, col]) => `${columnName(col)}${row + 1}`;
export const moveName = (board, line) => board.lines[line].map(dotName).join("-");

/** The line that the text names. An error's message is meant for the player. */
export function parseMove(board, text) {
  const match = MOVE.exec(text.normalize("NFKC").toLowerCase().trim());
  if (!match) throw new Error("Name two dots, as in a1-b1, or type status.");
  const [first, second] = [1, 3]
    .map((group) => readDot(board, match[group], match[group + 1]))
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const [down, across] = [second[0] - first[0], second[1] - first[1]];
  if (down === 0 && across === 1) return board.across(...first);
  if (down === 1 && across === 0) return board.down(...first);
  const move = `${dotName(first)}-${dotName(second)}`;
  if (!down && !across) throw new Error(`${move} names the same dot twice.`);
  if (down && across) throw new Error(`${move} is a diagonal: a line runs across or down.`);
  throw new Error(`${move} is too long: a line joins two neighbouring dots.`);
}

function readDot(board, letter, number) {
  const [row, col] = [number - 1, letter.charCodeAt(0) - FIRST_LETTER];
  if (row >= 0 && row <= board.rows && col <= board.cols) return [row, col];
  const corner = dotName([board.rows, board.cols]);
  throw new Error(`There is no dot ${letter}${number}: the dots run from a1 to ${corner}.`);
}
