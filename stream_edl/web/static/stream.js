// The pages that show documents: the live stream, one document, and a text to try.

import { get, poll, post } from "./api.js";
import { article } from "./article.js";
import { sparkline } from "./charts.js";
import { empty, fill, h, heading, loading, meter, number, percent, tile } from "./dom.js";
import { inspector } from "./inspector.js";
import { status } from "./status.js";

const KEPT = 40;
const sum = (values) => values.reduce((a, b) => a + b, 0);

function figures({ rates, mentions, unknown }, lags) {
  const lag = status?.lag ? sum(Object.values(status.lag)) : null;
  lags.push(lag ?? 0);
  lags.shift();
  const pairs = rates.filter((_, i) => i % 2 === 0).map((rate, i) => rate + rates[2 * i + 1]);
  const perSecond = sum(rates.slice(-5)) / 5;
  return [
    perSecond < 10
      ? tile("Documents a minute", number(sum(rates.slice(-60))), sparkline(pairs))
      : tile("Documents a second", number(perSecond), sparkline(pairs)),
    tile("Lag in records", lag === null ? "–" : number(lag), sparkline(lags)),
    tile("Recent mentions", number(mentions)),
    tile("Unknown among them", mentions ? percent(unknown / mentions) : "–", meter(unknown / mentions || 0)),
  ];
}

export function streamPage() {
  const [panel, explain] = inspector();
  const tiles = h("div.tiles");
  const feed = h("div.stack");
  const vacancy = h("div", loading());
  const lags = Array(60).fill(0);
  let after = 0;
  let paused = false;
  const pause = (value) => ((paused = value), fill(toggle, paused ? "Resume" : "Pause"));
  const toggle = h("button", { onclick: () => pause(!paused) }, "Pause");
  const note = h("span");

  function show(card) {
    [...feed.children].find((node) => node.dataset.id === card.document.id)?.remove();
    feed.prepend(article(card, (...choice) => (pause(true), explain(...choice)), { brief: true }));
    feed.children[KEPT]?.remove();
  }

  poll(feed, 1000, async () => {
    const latest = await get("api/stream", { after });
    fill(tiles, figures(latest, lags));
    fill(note, paused ? "Paused" : sum(latest.rates.slice(-3)) > 36 ? "Live, showing a sample" : "Live");
    if (paused || latest.loading) return;
    after = latest.turn;
    latest.cards.reverse().forEach(show);
    const advice = ["Give ", h("code", "stream-edl run"), " a feed or a folder, or use ", h("code", "stream-edl send"), "."];
    fill(vacancy, feed.children.length === 0 && empty("No documents yet", advice));
  });
  const head = h("div.heading.slim", h("h1", "Latest documents"), h("div.tools", note, toggle));
  return [tiles, h("div.columns", h("div", head, feed, vacancy), panel)];
}

export function documentPage(id) {
  const [panel, explain] = inspector();
  const body = h("div", loading());
  get("api/document", { id }).then(
    (card) => fill(body, article(card, explain)),
    (error) => fill(body, empty("Not at hand", error.message)),
  );
  return [heading("Document", h("code", id)), h("div.columns", body, panel)];
}

export function tryPage() {
  const [panel, explain] = inspector();
  const example = "Airbus has hired Ilse Vantorre to run its new office in Oslo. Vantorre spent ten years at Boeing in Washington.";
  const text = h("textarea", { rows: 7, placeholder: example, "aria-label": "Text to link" });
  const result = h("div");
  const button = h("button.primary", "Link");

  async function onsubmit(event) {
    event.preventDefault();
    button.disabled = true;
    try {
      fill(result, article({ document: await post("link", { text: text.value || example }) }, explain));
    } catch (error) {
      fill(result, h("p.problem", error.message));
    }
    button.disabled = false;
  }

  const form = h("form.stack", { onsubmit }, text, h("div.tools", button));
  return [
    heading("Try a text", "It is linked with the live knowledge base, and goes into no topic."),
    h("div.columns", h("div.stack", form, result), panel),
  ];
}
