// Making the pieces of a message.

import { shell } from "../words.js";

/** @import { Part } from "../types.d.ts" */

/** @type {(text: string, act: () => unknown) => Part} */
export const choice = (text, act) => ({ kind: "choice", text, act });

/**
 * Offers a link to share. `copy` puts a text on the clipboard, and says whether it could.
 * @type {(text: string, copy: (text: string) => Promise<boolean>) => Promise<Part[]>}
 */
export async function offerLink(text, copy) {
  const copied = await copy(text);
  return [copied ? shell.copied : shell.copyThis, { kind: "link", text, copied }];
}

/** @type {(text: string) => Part} */
export const spoken = (text) => ({ kind: "spoken", text });

export const pause = (/** @type {number} */ ms) => new Promise((done) => setTimeout(done, ms));
