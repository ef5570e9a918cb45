// Asking the server. An error's message is fit to be shown.

import { causes } from "../words.js";

export const [QUICK_MS, SLOW_MS] = [10_000, 40_000]; // a review or a search may wait behind others

/** @typedef {{ method?: string, body?: object, token?: string }} Asked */

export class RefusedError extends Error {
  constructor(/** @type {number} */ status, /** @type {string | undefined} */ cause) {
    super(cause ?? causes.refused(status));
    this.status = status;
  }
}

/** @type {(url: URL, asked?: Asked & { ms?: number }) => Promise<any>} */
export async function ask(url, { ms = QUICK_MS, ...asked } = {}) {
  return (await send(url, { ...asked, signal: AbortSignal.timeout(ms) })).json();
}

/** @type {(url: URL, asked: Asked & { signal: AbortSignal }) => Promise<Response>} */
export async function send(url, { method, body, token, signal }) {
  const response = await fetch(url, {
    method,
    signal,
    body: JSON.stringify(body),
    cache: "no-store",
    keepalive: method === "DELETE",
    headers: {
      ...(body && { "content-type": "application/json" }),
      ...(token && { authorization: `Bearer ${token}` }),
    },
  }).catch(() => {
    throw new Error(causes.noAnswer);
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new RefusedError(response.status, refusal.error);
}
