import { ask, field, h } from "./dom.js";

// Not a cookie, which every server on this host would be sent, whatever its port.
const TOKEN = "stream-edl token";

/** Take the token out of an address that ends in `#token=...`. */
export function adoptToken() {
  if (!location.hash.startsWith("#token=")) return;
  sessionStorage.setItem(TOKEN, decodeURIComponent(location.hash.slice("#token=".length)));
  history.replaceState(null, "", "#/stream");
}

async function call(path, options = {}) {
  // fetch refuses a relative address on a page whose own address holds a password.
  const response = await fetch(new URL(path, location.origin + location.pathname), options).catch(() => {
    throw new Error("The daemon does not answer.");
  });
  const body = await response.json().catch(() => ({ error: `The daemon failed with status ${response.status}.` }));
  if (!response.ok) throw Object.assign(new Error(body.error), { status: response.status });
  return body;
}

export const get = (path, query = {}) => call(`${path}?${new URLSearchParams(query)}`);

export function post(path, body, token = null) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  return call(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** Post a change, and ask for the token if it is missing or wrong. Gives null if the person gives up. */
export async function change(path, body) {
  try {
    return await post(path, body, sessionStorage.getItem(TOKEN));
  } catch (error) {
    if (error.status !== 401) throw error;
  }
  const form = [
    h("p", "It is in the file ", h("code", "console-token"), " of the daemon's data folder, unless you set your own."),
    field("Token", h("input", { name: "token", type: "password", required: true, pattern: "[ -~]+" })),
  ];
  return ask("Changes need the token", form, "Continue", async ({ token }) => {
    sessionStorage.setItem(TOKEN, token.trim());
    return post(path, body, token.trim()).catch((error) => {
      throw error.status === 401 ? new Error("That is not the token.") : error;
    });
  });
}

/** Call `step` now and then every so often, while `node` is on the page and somebody can see it. */
export function poll(node, milliseconds, step) {
  let timer;
  let turn = 0;
  async function again() {
    const mine = ++turn;
    clearTimeout(timer);
    if (!document.hidden || mine === 1) await step(() => mine === turn).catch((error) => console.warn(error.message));
    if (mine === turn && node.isConnected) timer = setTimeout(again, milliseconds);
  }
  again();
  return again;
}

/** Poll a route, and draw only answers that are new, so that focus and selected text survive. */
export function watch(node, milliseconds, path, query, draw) {
  let drawn;
  return poll(node, milliseconds, async (current) => {
    const answer = await get(path, query());
    const text = JSON.stringify(answer);
    if (current() && text !== drawn) draw(answer);
    if (current()) drawn = text;
  });
}
