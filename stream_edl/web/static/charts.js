import { count, h, number, svg } from "./dom.js";

export function sparkline(values) {
  const top = Math.max(1, ...values);
  const line = values.map((value, i) => `${(100 * i) / (values.length - 1)},${29 - (27 * value) / top}`).join(" ");
  return svg(
    "svg",
    { class: "sparkline", viewBox: "0 0 100 30", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polygon", { points: `0,30 ${line} 100,30` }),
    svg("polyline", { points: line }),
  );
}

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const STEPS = [
  [1000, "second"],
  [10_000, "10 seconds"],
  [MINUTE, "minute"],
  [10 * MINUTE, "10 minutes"],
  [60 * MINUTE, "hour"],
  [DAY / 4, "6 hours"],
  [DAY, "day"],
  [7 * DAY, "week"],
  [30 * DAY, "30 days"],
  [365 * DAY, "year"],
  [3650 * DAY, "decade"],
  [73_000 * DAY, "200 years"],
];
const FEWEST_BARS = 24;
const MOST_BARS = 60;

/** Documents over time, by the shortest step that fits them all. */
export function timeline(dates) {
  const times = dates.map((date) => +new Date(date)).filter(Number.isFinite);
  if (!times.length) return null;
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const [step, unit] = STEPS.find(([length]) => (last - first) / length < MOST_BARS);
  const end = Math.floor(last / step);
  const start = Math.min(Math.floor(first / step), end - FEWEST_BARS + 1);
  const counts = Array(end - start + 1).fill(0);
  for (const time of times) counts[Math.floor(time / step) - start] += 1;
  const top = Math.max(...counts);
  const timeStyle = step >= DAY ? undefined : step >= MINUTE ? "short" : "medium";
  const label = (i) => new Date((start + i) * step).toLocaleString("en-GB", { dateStyle: "medium", timeStyle, timeZone: "UTC" });
  const bar = (value, i) =>
    h("div", { title: `${label(i)}: ${count(value, "document")}` }, h("span", { style: { height: `${(100 * value) / top}%` } }));
  return h(
    "figure.panel.timeline",
    h("figcaption", h("h2", `Documents per ${unit}`), h("span", `UTC · peak ${number(top)}`)),
    h("div.bars", { role: "img", "aria-label": `${count(times.length, "document")} over time` }, counts.map(bar)),
    h("div.axis", [0, counts.length >> 1, counts.length - 1].map((i) => h("span", label(i)))),
  );
}
