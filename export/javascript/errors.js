// What the runtime throws. Each message is one line that names the cause.

const LONGEST_QUOTE = 60;
const UNPRINTABLE = /(?! )[\p{C}\p{Z}]/gu;
/** @type {Record<string, string>} */
const NAMED_ESCAPES = { "\t": "\\t", "\n": "\\n", "\r": "\\r" };

export class BundleError extends Error {
  name = "BundleError";
}

export class MoveError extends Error {
  name = "MoveError";
}

/**
 * A caller's value on one line. Strings are quoted as in Python, so that both runtimes give the
 * same message.
 */
export function quote(/** @type {unknown} */ value) {
  const text = Array.isArray(value) ? `[${value.map(spell).join(", ")}]` : spell(value);
  const characters = Array.from(text);
  if (characters.length <= LONGEST_QUOTE) return text;
  return `${characters.slice(0, LONGEST_QUOTE - 3).join("")}...`;
}

function spell(/** @type {unknown} */ value) {
  if (typeof value !== "string") return String(value);
  const mark = value.includes("'") && !value.includes('"') ? '"' : "'";
  const escaped = value.replaceAll("\\", "\\\\").replaceAll(mark, `\\${mark}`);
  return mark + escaped.replace(UNPRINTABLE, spellUnprintable) + mark;
}

function spellUnprintable(/** @type {string} */ character) {
  const code = Number(character.codePointAt(0)).toString(16);
  if (code.length > 4) return `\\U${code.padStart(8, "0")}`;
  if (code.length > 2) return `\\u${code.padStart(4, "0")}`;
  return NAMED_ESCAPES[character] ?? `\\x${code.padStart(2, "0")}`;
}

export function oneLine(/** @type {unknown} */ error) {
  return String(error instanceof Error ? error.message : error)
    .replace(/\s+/g, " ")
    .slice(0, 200);
}
