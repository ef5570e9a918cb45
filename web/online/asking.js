// Getting a game with a person from the server: by seeking, inviting, joining or a rematch.

import { formatSize, SEATS } from "../board/game.js";
import { pause } from "../shell/parts.js";
import { live as words } from "../words.js";
import { isFinal } from "./api.js";

/** @import { Match } from "../games/match.js" */
/** @import { LiveGame } from "../types.d.ts" */
/** @import { LiveApi } from "./api.js" */

const SEEK_MS = 1000; // the server drops a seeker after three seconds of silence

/**
 * @param {LiveApi} api
 * @param {Match} match
 * @param {AbortSignal} signal
 * @param {() => void} onWait Is called each time that nobody has been found.
 * @returns {Promise<{ told: LiveGame, news?: string }>}
 */
export async function askFor(api, { live, game, seat }, signal, onWait) {
  const board = formatSize(game.board);
  if (live?.game && live.invitation) return join(api, live.game, live.invitation);
  if (live?.game) return { told: await api.read(live.game) };
  if (live?.after) return { told: await api.act(live.after, "rematch") };
  if (!live?.isStranger) return { told: await api.enter("games", { board, seat: SEATS[seat] }) };
  return { told: await seek(api, board, signal, onWait) };
}

/** @type {(api: LiveApi, id: string, invitation: string) => ReturnType<typeof askFor>} */
async function join(api, id, invitation) {
  try {
    return { told: await api.enter(`games/${id}/join`, { invitation }) };
  } catch (error) {
    if (!isFinal(error)) throw error;
    const told = await api.read(id);
    const isOwn = [told.blue, told.red].includes(api.player ?? "");
    if (isOwn) return { told: { ...told, invitation } };
    // The result needs no explanation.
    const isPlain = told.over && [told.blue, told.red].includes(null);
    return { told, news: isPlain ? undefined : words.cannotJoin(Object(error).message) };
  }
}

/** @type {(api: LiveApi, board: string, signal: AbortSignal, onWait: () => void) => Promise<LiveGame>} */
async function seek(api, board, signal, onWait) {
  const stop = () => api.stopSeeking().catch(() => {});
  signal.addEventListener("abort", stop);
  addEventListener("pagehide", stop);
  try {
    for (;;) {
      const found = await api.enter("seek", { board });
      if (found.game) return found;
      if (signal.aborted)
        stop(); // the last seek may have arrived after the first stop
      else onWait();
      await pause(SEEK_MS);
      signal.throwIfAborted();
    }
  } finally {
    signal.removeEventListener("abort", stop);
    removeEventListener("pagehide", stop);
  }
}
