import { h, outside, route, when, wikipedia } from "./dom.js";

const CHIPS = 7;

/** The text with its mentions marked. Offsets count code points, and JavaScript's strings do not. */
function marked(text, mentions, choose) {
  const points = Array.from(text);
  const nodes = [];
  let at = 0;
  for (const mention of mentions) {
    if (mention.start < at) continue;
    const attributes = {
      "data-type": mention.type,
      role: "button",
      tabindex: 0,
      title: mention.entity ? `${mention.entity.title} (${mention.entity.id})` : "Not in the knowledge base",
      onclick: () => choose(mention, mark),
      onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), choose(mention, mark)),
    };
    const mark = h(mention.entity ? "mark" : "mark.unknown", attributes, points.slice(mention.start, mention.end).join(""));
    nodes.push(points.slice(at, mention.start).join(""), mark);
    at = mention.end;
  }
  return [nodes, points.slice(at).join("")];
}

function chip({ id, name, type }) {
  const article = wikipedia(id, name);
  return h(
    "span.chip",
    { "data-type": type },
    h("a", { href: route("entity", id) }, name),
    article && outside(article, "W", { title: `${name} on Wikipedia`, "aria-label": `${name} on Wikipedia` }),
  );
}

export function byline({ source, url, published, embargo, seen }, ...more) {
  return h(
    "div.byline",
    (source || url) && outside(url, source ?? "Original"),
    when(published ?? seen),
    new Date(embargo ?? NaN) > Date.now() && h("span.flag", "Embargoed until ", when(embargo)),
    more,
  );
}

/** One document. `explain(card, mention, inTitle, mark)` is called when a mention is chosen. */
export function article(card, explain, { brief = false } = {}) {
  const linked = card.document;
  const choose = (inTitle) => (mention, mark) => explain(card, mention, inTitle, mark);
  const known = linked.entities.filter((subject) => subject.known);
  return h(
    brief ? "article.panel.brief" : "article.panel",
    { "data-id": linked.id },
    byline(
      { ...linked, seen: card.seen },
      linked.status === "withdrawn" ? h("span.flag", `Withdrawn: ${linked.id}`) : linked.revision > 0 && h("span", "Revised"),
      !linked.english && h("span.flag", "Not English"),
      brief && h("a.open", { href: route("document", linked.id) }, "Open"),
    ),
    linked.title && h("h2", marked(linked.title, linked.title_mentions, choose(true))),
    linked.text && h("p.text", marked(linked.text, linked.mentions, choose(false))),
    known.length > 0 && h("div.chips", known.slice(0, brief ? CHIPS : 200).map(chip)),
  );
}
