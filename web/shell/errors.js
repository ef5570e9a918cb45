// Telling the player what went wrong.

export function messageOf(/** @type {unknown} */ error) {
  return error instanceof Error ? error.message : String(error);
}
