// The entry module of the page that a server sends.

import { startPage } from "../page.js";
import { ServerBots } from "./bots.js";

startPage(new ServerBots(new URL("../../", import.meta.url)));
