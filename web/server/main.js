// The entry module of the page that a server sends.

import { LiveApi } from "../online/api.js";
import { OnlineController } from "../online/controller.js";
import { StreamClaim } from "../online/tabs.js";
import { OnlineView } from "../online/view.js";
import { startPage } from "../page.js";
import { ServerBots } from "./bots.js";

const root = new URL("../../", import.meta.url);

startPage(new ServerBots(root), (services, listing) => {
  const claim = new StreamClaim(() => document.hidden);
  const online = new OnlineController(
    { ...services, api: new LiveApi(root, services.saved), claim },
    listing,
  );
  new OnlineView(online);
  return online;
});
