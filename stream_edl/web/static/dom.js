// Every node is made here, from strings that become text nodes or attribute values and never markup.

const SVG = "http://www.w3.org/2000/svg";

function dress(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

/** Replace a node's children. Lists are flattened, and false, null and "" are left out. */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

/** `h("p.note", {title: "x"}, "text")`. The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return dress(node, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

export const svg = (tag, attributes, ...children) => dress(document.createElementNS(SVG, tag), attributes, children);

/** A link to another site if the address is http or https, and otherwise the label alone. */
export function outside(address, label, attributes = {}) {
  if (!/^https?:\/\//i.test(address ?? "")) return h("span", label);
  return h("a.outside", { href: address, target: "_blank", rel: "noopener noreferrer", ...attributes }, label);
}

export const route = (page, id) => `#/${page}?${new URLSearchParams({ id })}`;

/** Users' own entities have no article. */
export function wikipedia(id, title) {
  if (!/^(Q\d+$|enwiki:)/.test(id)) return null;
  return `https://en.wikipedia.org/wiki/${encodeURIComponent(title.replaceAll(" ", "_"))}`;
}

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 2 : 0 });
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;

export function when(value) {
  const date = new Date(value ?? NaN);
  if (Number.isNaN(+date)) return null;
  const dayOnly = typeof value === "string" && value.length <= 10;
  const style = dayOnly ? { timeZone: "UTC" } : { timeStyle: "short" };
  return h("time", date.toLocaleString("en-GB", { dateStyle: "medium", ...style }));
}

export const TYPES = {
  PER: "Person",
  ORG: "Organisation",
  GPE: "Country, state or town",
  LOC: "Place",
  FAC: "Facility",
  MISC: "Other",
  CONCEPT: "Concept",
};

export const typeTag = (type) => type && h("span.tag", { "data-type": type }, TYPES[type]);
export const empty = (title, ...advice) => h("div.empty", h("strong", title), h("p", advice));
export const loading = () => empty("Reading the log…");
export const heading = (title, note, ...tools) =>
  h("div.heading", h("div", h("h1", title), note && h("p", note)), h("div.tools", tools));
export const meter = (share) => h("span.meter", h("span", { style: { width: percent(share) } }));
export const tile = (label, value, extra) => h("div.tile", h("div", h("span", label), h("strong", value)), extra);

/** Column names that end in "#" are set flush right. */
export function table(columns, rows) {
  const cell = (tag, content, i) => h(columns[i].endsWith("#") ? `${tag}.figure` : tag, content);
  const head = h("tr", columns.map((name, i) => cell("th", name.replace("#", ""), i)));
  const body = rows.map((row) => h("tr", row.map((content, i) => cell("td", content, i))));
  return h("div.panel.scrolls", h("table", h("thead", head), h("tbody", body)));
}

let toastTimer;
export function toast(message) {
  const node = fill(document.querySelector("#toast"), h("span", message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(node), 6000);
}

/** Show a form. It closes once `submit(values)` succeeds, and gives its result, or null if cancelled. */
export function ask(title, content, action, submit) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.primary", action);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  let result = null;
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      result = await submit(Object.fromEntries(new FormData(event.target)));
      dialog.close();
    } catch (error) {
      fill(problem, error.message);
    }
    confirm.disabled = false;
  }
  const form = h("form", { onsubmit }, h("h2", title), content, problem, h("div.tools", cancel, confirm));
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => (dialog.remove(), resolve(result))));
}

export const field = (label, control) => h("label.field", h("span", label), control);
