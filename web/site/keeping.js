// The page's side of offline use.

import { byId, setText } from "../shell/dom.js";
import { offline as words } from "../words.js";
import { ROOT } from "./release.js";

/** @import { BrowserBots } from "./bots.js" */

const RETRY_MS = 3000;

/**
 * On every visit, and for each new board that is played, has the service worker fetch what its
 * cache lacks. After a failure it tries again, less and less often.
 * @param {BrowserBots} bots The one that the player waits for has the connection to itself.
 * @param {(news: string) => void} tell
 */
export async function keepForOffline(bots, tell) {
  const workers = navigator.serviceWorker;
  const show = (/** @type {string} */ state) => setText(byId("offline"), state);
  let failures = 0;
  const refuse = (/** @type {string} */ file) => {
    const news = words.failed(words.unfetched(file));
    show(news);
    if (!failures++ && navigator.onLine) tell(news);
  };
  if (!workers) return show(words.impossible);
  if (workers.controller) {
    workers.oncontrollerchange = () => tell(words.updated);
  }
  show(words.preparing);
  try {
    await workers.register(new URL("offline.js", ROOT));
  } catch {
    if (!workers.controller) return refuse("offline.js");
  }
  const boards = (await bots.list().catch(() => null))?.boards ?? [];
  const ready = boards.length > 1 ? words.readyOn(boards[0]) : words.ready;
  const asked = new Set();
  const keep = async () => {
    const board = bots.board ?? boards[0];
    if (asked.has(board)) return;
    asked.add(board);
    show(words.preparing);
    await bots.expected;
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data: lacking }) => {
      if (!lacking) return show(ready);
      refuse(lacking);
      asked.delete(board);
      return void setTimeout(keep, RETRY_MS * 2 ** failures);
    };
    const { waiting, active } = await workers.ready;
    (waiting ?? active)?.postMessage({ board }, [port2]);
  };
  bots.onExpect = keep;
  return keep();
}
