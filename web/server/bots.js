// The page's bots, from the server that sent it.

const TIMEOUT_MS = 15_000;

async function ask(path, options) {
  const response = await fetch(path, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
    () => {
      throw new Error("the server did not answer");
    },
  );
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `the server answered ${response.status}`);
}

function post(path, question) {
  const headers = { "content-type": "application/json" };
  return ask(path, { method: "POST", headers, body: JSON.stringify(question) });
}

/** The server has loaded them already. */
export async function prepare() {}

/** The default bundle's bots, or those for a board. */
export function list(board) {
  return ask(`v1/bots${board ? `?board=${board.rows}x${board.cols}` : ""}`, { cache: "no-store" });
}

export async function move(question) {
  return (await post("v1/move", question)).line;
}

export function review(game) {
  return post("v1/review", game);
}

export async function nextLevel(past) {
  return (await post("v1/next-level", past)).level;
}
