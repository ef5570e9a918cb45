// The service worker. It keeps one whole version of the site, so that the site opens offline.
// The site's writer puts VERSION and FILES above this, so a new version is a new worker.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const ROOT = worker.registration.scope;
const PREFIX = `doublecross ${ROOT} `;
const CACHE = PREFIX + VERSION;
// This worker takes over the open pages of a site of format 1, which fetch these two late.
const MOVED = new Map(
  ["lessons.json", "puzzles.json"].map((file) => [ROOT + file, `${ROOT}web/learn/${file}`]),
);

worker.addEventListener("install", (event) => event.waitUntil(install()));

worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));

worker.addEventListener("fetch", (event) => {
  if (event.request.method === "GET") event.respondWith(answer(event.request));
});

async function install() {
  const paths = FILES.map((file) => file.split("/").map(encodeURIComponent).join("/"));
  const cache = await caches.open(CACHE);
  await cache.addAll(paths.map((path) => new Request(path, { cache: "no-cache" })));
  await worker.skipWaiting();
}

async function takeOver() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

async function answer(/** @type {Request} */ request) {
  const url = request.url.replace(/[?#].*/, "").replace(/\/$/, "/index.html");
  const kept = await caches.match(MOVED.get(url) ?? url, { cacheName: CACHE, ignoreVary: true });
  // A copy, because a page may not come from a response that its host had redirected.
  return kept ? new Response(kept.body, kept) : fetch(request);
}
