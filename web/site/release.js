// Where a site's files are. Those of the page lie in a folder that is named for their contents.

import { download } from "./download.js";

/** @import { Listing } from "../types.d.ts" */
/** @typedef {{ bytes: number, sha256: string }} Large */
/**
 * `packed` has the pieces of each compressed file. They are among the `large` files.
 * @typedef {{ listings: Listing[], large: Record<string, Large>, packed: Record<string, string[]> }} Release
 */

export const FOLDER = new URL("../../", import.meta.url);
export const ROOT = new URL("../", FOLDER);

/** @returns {Promise<Release>} */
export async function fetchRelease() {
  return JSON.parse(new TextDecoder().decode(await download(FOLDER, "release.json")));
}
