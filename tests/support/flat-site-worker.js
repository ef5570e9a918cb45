// The service worker of a site of format 1, which returning visitors still have.
// That site had VERSION and FILES above it.

const PREFIX = `doublecross ${registration.scope} `;
const CACHE = PREFIX + VERSION;

addEventListener("install", (event) => {
  const requests = FILES.map(
    (file) => new Request(encodeURIComponent(file), { cache: "no-cache" }),
  );
  const stored = caches.open(CACHE).then((cache) => cache.addAll(requests));
  event.waitUntil(stored.then(() => skipWaiting()));
});

addEventListener("activate", (event) => event.waitUntil(takeOver()));

addEventListener("fetch", (event) => {
  if (event.request.method === "GET") event.respondWith(answer(event.request));
});

async function takeOver() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await clients.claim();
}

async function answer(request) {
  const url = request.url.replace(/[?#].*/, "").replace(/\/$/, "/index.html");
  const kept = await caches.match(url, { cacheName: CACHE, ignoreVary: true });
  // A copy, because a page may not come from a response that its host had redirected.
  return kept ? new Response(kept.body, kept) : fetch(request);
}
