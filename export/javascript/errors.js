// What the runtime throws. Each message is one line that names the cause.

export class BundleError extends Error {
  name = "BundleError";
}

export class MoveError extends Error {
  name = "MoveError";
}

export function quote(/** @type {unknown} */ value) {
  const text = typeof value === "string" ? JSON.stringify(value) : String(value);
  return text.length > 70 ? `${text.slice(0, 67)}...` : text;
}

export function oneLine(/** @type {unknown} */ error) {
  return String(error instanceof Error ? error.message : error)
    .replace(/\s+/g, " ")
    .slice(0, 200);
}
