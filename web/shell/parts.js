// Making the pieces of a message.

/** @import { Part } from "../types.d.ts" */

/** @type {(text: string, act: () => unknown) => Part} */
export const choice = (text, act) => ({ kind: "choice", text, act });

/**
 * An address to pass on. `copy` puts a text on the clipboard, and tells whether it could.
 * @type {(text: string, copy: (text: string) => Promise<boolean>) => Promise<Part[]>}
 */
export async function offerLink(text, copy) {
  const copied = await copy(text);
  const advice = copied ? "Copied. Send it to a friend:" : "Copy this, and send it to a friend:";
  return [advice, { kind: "link", text, copied }];
}

/** @type {(count: number, one: string, many: string) => string} */
export const counted = (count, one, many) => (count === 1 ? `one ${one}` : `${count} ${many}`);

export const boxes = (/** @type {number} */ count) => counted(count, "box", "boxes");

export const pause = (/** @type {number} */ ms) => new Promise((done) => setTimeout(done, ms));
