// The side panel that says why a mention got its answer.

import { get, post } from "./api.js";
import { TYPES, fill, h, meter, outside, percent, route, typeTag, wikipedia } from "./dom.js";

const CANDIDATES = 4;
const REASONS = 5;

function legend() {
  const types = Object.entries(TYPES).filter(([type]) => type !== "CONCEPT");
  return [
    h("h2", "Why this link?"),
    h("p", "Choose a highlighted name to see its candidates, and the evidence that decided between them."),
    h("div.legend", types.map(([type, label]) => h("mark", { "data-type": type }, label))),
    h("p", "A ", h("mark.unknown", { "data-type": "MISC" }, "dashed name"), " is not in the knowledge base. It joins a cluster, which you can promote to an entity."),
  ];
}

/** The explanation is worked out now. A span that came with the document is found only by giving it again. */
async function explanation(card, mention, inTitle) {
  const { id, title, text, published, source } = (card.cut ? await get("api/document", { id: card.document.id }) : card).document;
  const same = (each) => each.in_title === inTitle && each.mention.start === mention.start && each.mention.end === mention.end;
  const asked = { id, title, text, published, source };
  const mentions = card.document.mentions.map(({ start, end, type }) => ({ start, end, type }));
  return (await post("explain", asked)).find(same) ?? (await post("explain", { ...asked, mentions })).find(same);
}

function reasons(evidence) {
  const shown = evidence.filter(({ contribution }) => Math.abs(contribution) >= 0.005).slice(0, REASONS);
  const top = Math.max(...shown.map(({ contribution }) => Math.abs(contribution)));
  const reason = ({ feature, meaning, value, contribution }) =>
    h(
      contribution < 0 ? "li.against" : "li",
      { title: `${feature} = ${+value.toFixed(3)}` },
      h("span", meaning),
      meter(Math.abs(contribution) / top),
      h("b", `${contribution < 0 ? "−" : "+"}${Math.abs(contribution).toFixed(2)}`),
    );
  return h("ul.reasons", shown.map(reason));
}

const odds = (label, probability) => [h("span", label), meter(probability), h("b", percent(probability))];

function weighing(why, mention) {
  if (!why) return h("p", "The present model finds no name here.");
  const now = why.mention.entity;
  const candidate = ({ entity, probability, evidence }, i) =>
    h("details", { open: i === 0 }, h("summary.odds", odds(entity.title, probability)), reasons(evidence));
  return [
    now?.id !== mention.entity?.id &&
      h("p.notice", `The knowledge base or model has changed. Now this would be ${now ? now.title : "unknown"}.`),
    why.follows && h("p", "It takes the answer of the fuller name ", h("strong", why.follows), "."),
    why.candidates.length === 0
      ? h("p", "No entity in the knowledge base goes by this name.")
      : [h("h3", "Candidates"), why.candidates.slice(0, CANDIDATES).map(candidate), h("div.odds.none", odds("None of these", why.nil_probability))],
  ];
}

function entityLinks({ id, title }) {
  const article = wikipedia(id, title);
  return [h("a", { href: route("entity", id) }, "Its documents"), article && outside(article, "Wikipedia"), h("code", id)];
}

async function clusterLink(card, mention) {
  const cluster = (await get("api/document/clusters", { id: card.document.id }))[mention.nil_key];
  return cluster && h("a", { href: route("entity", cluster) }, "Its cluster");
}

/** Gives the panel, and the function that fills it. */
export function inspector() {
  const panel = h("aside.panel.inspector", { "aria-live": "polite" }, legend());
  let chosen;

  function close() {
    chosen?.classList.remove("chosen");
    panel.classList.remove("busy");
    fill(panel, legend());
  }

  function explain(card, mention, inTitle, mark) {
    close();
    (chosen = mark).classList.add("chosen");
    panel.classList.add("busy");
    const links = h("div.links", mention.entity && entityLinks(mention.entity));
    const body = h("div", h("p", "Weighing the candidates…"));
    fill(
      panel,
      h("button.close", { "aria-label": "Close", onclick: close }, "×"),
      h("div.quoted", mention.entity ? `“${mention.text}” links to` : "Not in the knowledge base"),
      h("h2.name", mention.entity?.title ?? mention.text),
      h("div.links", typeTag(mention.type), h("span", `${percent(mention.confidence)} confident`)),
      links,
      body,
    );
    if (!mention.entity && card.seen) clusterLink(card, mention).then((link) => fill(links, link), console.warn);
    explanation(card, mention, inTitle).then(
      (why) => fill(body, weighing(why, mention)),
      (error) => fill(body, h("p.problem", error.message)),
    );
  }

  return [panel, explain];
}
