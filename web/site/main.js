// The entry module of a static site.

import { startPage } from "../page.js";
import { BrowserBots } from "./bots.js";

const root = new URL("../../", import.meta.url);

function keepForOffline() {
  navigator.serviceWorker?.register(new URL("offline.js", root)).catch(() => {});
}

startPage(new BrowserBots(root, keepForOffline));
