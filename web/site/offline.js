// The service worker. It keeps each file under its hash, so a stale one is never kept, and one that
// an update leaves alone is never fetched again. The site's writer puts RELEASE above this.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const ROOT = worker.registration.scope;
const PREFIX = `doublecross ${ROOT} `;
const CACHE = `${PREFIX}kept`; // large-files.js uses it too
const PLAYED = `${ROOT}played/`; // the cache has an empty entry here for each board played
const PAGE = "index.html";
const [PATIENCE_MS, SLOWEST_BYTES_A_MS] = [30_000, 5];

const keyOf = (/** @type {string} */ name) => `${ROOT}kept/${name}`;
/** The large files lie at the root. */
const isOfPage = (/** @type {string} */ path) => path === PAGE || /^app-\w+\//.test(path);

// An update installs only once all its files have come, and the earlier release serves until then.
// A first visit caches only the page, so that it opens offline long before the bots have come.
worker.addEventListener("install", (event) => {
  const ofPage = Object.keys(RELEASE.files).filter(isOfPage);
  const ready = worker.registration.active
    ? adopt().then(() => fill())
    : Promise.allSettled(ofPage.map(keep));
  event.waitUntil(ready.then(() => worker.skipWaiting()));
});

worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));

// In Chromium, a request that wakes the old worker holds an update back. A page sends this message
// after its requests, so a waiting update then asks again to take over.
worker.addEventListener("message", (event) => {
  worker.skipWaiting();
  const reply = (/** @type {Error | void} */ error) => event.ports[0].postMessage(error?.message);
  event.waitUntil(fill(event.data.board).then(reply, reply));
});

worker.addEventListener("fetch", (event) => {
  const { method, url } = event.request;
  const path = url.replace(/[?#].*/, "").slice(ROOT.length) || PAGE;
  if (method === "GET" && url.startsWith(ROOT) && isOfPage(path))
    event.respondWith(answer(path, event.request));
});

/**
 * Fetches the missing files of the first board and the played ones. At the end it throws the first
 * failure, whose message is the file's path.
 * @param {string} [board] One that is being played.
 */
async function fill(board) {
  const [cache, failures] = [await caches.open(CACHE), []];
  if (board) await cache.put(PLAYED + board, new Response());
  for (const [path, { boards }] of Object.entries(RELEASE.files)) {
    try {
      const played = await Promise.all(boards?.map((each) => cache.match(PLAYED + each)) ?? []);
      if (boards && !played.some(Boolean)) continue;
      await keep(path);
    } catch (error) {
      failures.push(new Error(path, { cause: error }));
    }
  }
  if (failures.length) throw failures[0];
}

async function keep(/** @type {string} */ path) {
  const cache = await caches.open(CACHE);
  if (!(await cache.match(keyOf(RELEASE.files[path].sha256)))) await fetchAndKeep(path);
}

/** The browser's cached copy will do however old it is, since its hash is checked. */
async function fetchAndKeep(/** @type {string} */ path) {
  const { sha256, bytes } = RELEASE.files[path];
  const url = ROOT + path.split("/").map(encodeURIComponent).join("/");
  for (const cache of /** @type {const} */ (["force-cache", "reload"])) {
    const signal = AbortSignal.timeout(PATIENCE_MS + Math.ceil(bytes / SLOWEST_BYTES_A_MS));
    const response = await fetch(url, { cache, signal }).catch(() => null);
    const data = await response?.arrayBuffer().catch(() => null);
    if (!response || !data) break;
    // Some hosts insert text into HTML, so the page is checked by the folder that it names, not by
    // its hash.
    const isRight =
      path === PAGE
        ? new TextDecoder().decode(data).includes(RELEASE.folder)
        : (await hashOf(data)) === sha256;
    if (!response.ok || !isRight) continue;
    const sound = new Response(data, { headers: response.headers });
    await (await caches.open(CACHE)).put(keyOf(sha256), sound.clone());
    return sound;
  }
  throw new Error(path);
}

/** Pages that are still open may ask for the files of the release before. */
async function answer(/** @type {string} */ path, /** @type {Request} */ request) {
  try {
    const cache = await caches.open(CACHE);
    const file = RELEASE.files[path] ?? (await releasesIn(cache)).at(1)?.files[path];
    const kept = file && (await cache.match(keyOf(file.sha256), { ignoreVary: true }));
    return kept ?? (path in RELEASE.files ? await fetchAndKeep(path) : fetch(request));
  } catch {
    return fetch(request); // the cache was cleared, and the host has a later release
  }
}

/** Keeps the files of this release and the one before, and no others. */
async function takeOver() {
  const cache = await caches.open(CACHE);
  const others = (await releasesIn(cache)).filter(({ folder }) => folder !== RELEASE.folder);
  const releases = [RELEASE, ...others.slice(0, 1)];
  const hashes = releases.flatMap(({ files }) => Object.values(files).map(({ sha256 }) => sha256));
  const wanted = new Set(hashes.map(keyOf));
  for (const { url } of await cache.keys())
    if (!wanted.has(url) && !url.startsWith(PLAYED)) await cache.delete(url);
  await cache.put(keyOf("releases"), new Response(JSON.stringify(releases)));
  for (const name of await otherCaches()) await caches.delete(name);
  await worker.clients.claim();
}

/** @returns {Promise<(typeof RELEASE)[]>} The latest first. */
async function releasesIn(/** @type {Cache} */ cache) {
  return (await cache.match(keyOf("releases")))?.json() ?? [];
}

/** A site of format 1 kept its files in a cache of its own, by name. */
async function adopt() {
  const cache = await caches.open(CACHE);
  for (const name of await otherCaches()) {
    for (const response of await (await caches.open(name)).matchAll()) {
      const hash = await hashOf(await response.clone().arrayBuffer());
      await cache.put(keyOf(hash), response);
    }
  }
}

async function otherCaches() {
  return (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
}

async function hashOf(/** @type {ArrayBuffer} */ data) {
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", data));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
