// Getting text out of the page, and into it: the clipboard and files.

import { causes } from "../words.js";
import { element } from "./dom.js";

const DOWNLOAD_MS = 60_000; // how long a browser may still be reading the file
const COPIED_MS = 2000;
const MAX_MEGABYTES = 32;

/** Resolves to whether it could. */
export async function copy(/** @type {string} */ text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false; // it is refused, or over plain HTTP there is no clipboard
  }
}

/**
 * For a Copy button. `execCommand` works over plain HTTP; if it fails too, the text is selected.
 */
export async function copyFrom(/** @type {HTMLInputElement} */ box, /** @type {Element} */ button) {
  box.select();
  if (!((await copy(box.value)) || document.execCommand("copy"))) return;
  button.textContent = "Copied";
  setTimeout(() => button.replaceChildren("Copy"), COPIED_MS);
}

/** Each row is one line of JSON. */
export function download(/** @type {string} */ name, /** @type {object[]} */ rows) {
  const file = new Blob(rows.map((row) => `${JSON.stringify(row)}\n`));
  const link = element("a", { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
}

/** @type {(input: HTMLInputElement, use: (text: Promise<string>) => void) => void} */
export function onFile(input, use) {
  input.addEventListener("change", () => {
    const [file] = input.files ?? [];
    if (file) use(textOf(file));
    input.value = ""; // so that the same file can be chosen again
  });
}

/** @returns {Promise<string>} A `FileReader` follows a byte order mark, and `text()` does not. */
function textOf(/** @type {File} */ file) {
  return new Promise((resolve, reject) => {
    if (file.size > MAX_MEGABYTES << 20) throw new Error(causes.tooLarge(MAX_MEGABYTES));
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}
