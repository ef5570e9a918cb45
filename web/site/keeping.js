// The page's side of offline use.

import { byId, setText } from "../shell/dom.js";
import { ROOT } from "./release.js";

/**
 * On every visit it has the service worker fetch whatever its cache lacks.
 * @param {Promise<unknown>} first What the player waits for, which has the connection to itself.
 * @param {(news: string) => void} tell
 */
export async function keepForOffline(first, tell) {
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
  await first;
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data: fault }) => (fault ? refuse(fault) : show("This site works offline."));
  const { waiting, active } = await workers.ready;
  return (waiting ?? active)?.postMessage("fill", [port2]);
}
