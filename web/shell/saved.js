// What outlives the page, wherever the browser allows storage.

const FORMAT = 1;

const key = (name) => `doublecross ${name} ${location.pathname.replace(/index\.html$/, "")}`;

/** With "sessionStorage" among the `stores`, each open tab also keeps a copy of its own. */
export function keep(name, value, stores = ["localStorage"]) {
  for (const store of stores) {
    try {
      window[store].setItem(key(name), JSON.stringify({ format: FORMAT, ...value }));
    } catch {}
  }
}

export function recall(name) {
  for (const store of ["sessionStorage", "localStorage"]) {
    try {
      const value = JSON.parse(window[store].getItem(key(name)));
      if ((value.format ?? 1) <= FORMAT) return value;
    } catch {}
  }
  return {};
}
