// The page's side of offline use.

import { byId, setText } from "../shell/dom.js";
import { ROOT } from "./release.js";

/** @import { BrowserBots } from "./bots.js" */

/**
 * On every visit it has the service worker fetch whatever its cache lacks, and so it does for
 * each new board that is played.
 * @param {BrowserBots} bots The one that the player waits for has the connection to itself.
 * @param {(news: string) => void} tell
 */
export async function keepForOffline(bots, tell) {
  const workers = navigator.serviceWorker;
  const show = (/** @type {string} */ state) => setText(byId("offline"), state);
  const refuse = (/** @type {string} */ cause) => {
    const news = `This site cannot be used offline: ${cause}.`;
    show(news);
    if (navigator.onLine) tell(news);
  };
  if (!workers) return show("Offline use needs HTTPS, and a browser that allows it.");
  if (workers.controller) {
    workers.oncontrollerchange = () => tell("This site has been updated. Reload it when you like.");
  }
  show("Getting ready for offline use…");
  try {
    await workers.register(new URL("offline.js", ROOT));
  } catch {
    if (!workers.controller) return refuse("its file offline.js could not be loaded");
  }
  const boards = (await bots.list().catch(() => null))?.boards ?? [];
  const ready = `This site works offline${boards.length > 1 ? `, on ${boards[0]} and the boards that you have played` : ""}.`;
  const asked = new Set();
  const keep = async () => {
    const board = bots.board ?? boards[0];
    if (asked.has(board)) return;
    asked.add(board);
    show("Getting ready for offline use…");
    await bots.expected;
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data: fault }) => (fault ? refuse(fault) : show(ready));
    const { waiting, active } = await workers.ready;
    (waiting ?? active)?.postMessage({ board }, [port2]);
  };
  bots.onExpect = keep;
  return keep();
}
