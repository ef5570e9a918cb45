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

export function list() {
  return ask("v1/bots", { cache: "no-store" });
}

export async function move(question) {
  const headers = { "content-type": "application/json" };
  return (await ask("v1/move", { method: "POST", headers, body: JSON.stringify(question) })).line;
}
