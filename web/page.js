// Starts the page, and switches between its parts.

import * as bots from "./bots.js";
import { $, lookUp } from "./dom.js";
import { study } from "./learn.js";
import { openLink, startPlaying } from "./play.js";

const tabs = document.querySelectorAll("nav [data-part]");

function showPart(part) {
  for (const tab of tabs) tab.setAttribute("aria-current", tab.dataset.part === part);
  $("play").hidden = part !== "play";
  $("learn").hidden = part === "play";
  if (part !== "play") study(part, showPart);
}

function showProgress(loaded, total) {
  Object.assign($("progress"), { hidden: false, max: total, value: loaded });
  const text = `Loading the bots, ${Math.ceil(total / 1e6)} MB. The lessons are ready meanwhile.`;
  if ($("waiting").textContent !== text) $("waiting").textContent = text;
}

async function load() {
  $("waiting").textContent = "Loading the bots…";
  $("reload").hidden = true;
  try {
    await bots.prepare(showProgress);
    startPlaying(await bots.list());
  } catch (error) {
    $("waiting").textContent = `The bots could not be loaded: ${error.message}.`;
    $("reload").hidden = false;
    return $("reload");
  }
  $("loading").hidden = true;
  $("game").hidden = false;
  addEventListener("hashchange", () => {
    showPart("play");
    openLink();
  });
  return $("board").querySelector('[tabindex="0"]');
}

for (const tab of tabs) tab.addEventListener("click", () => showPart(tab.dataset.part));
document.querySelector("nav [data-term]").addEventListener("click", () => lookUp("Rules"));
$("reload").addEventListener("click", async () => (await load()).focus());
showPart("play");
load();
