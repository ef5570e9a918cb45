// The entry module of a static site.

import { startPage } from "../page.js";
import { BrowserBots } from "./bots.js";
import { keepForOffline } from "./keeping.js";

const bots = new BrowserBots();
const { shell, loaded } = startPage(bots);
bots.remote.onReport = (progress) => shell.showProgress(progress.loaded, progress.total);
loaded.then(() => keepForOffline(bots, (news) => shell.tell(news)));
