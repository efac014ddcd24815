// The page of one entity or cluster.

import { get, watch } from "./api.js";
import { byline } from "./article.js";
import { timeline } from "./charts.js";
import { promote, selection, split, unmerge } from "./corrections.js";
import { count, fill, h, heading, loading, number, outside, route, table, tile, toast, typeTag, when, wikipedia } from "./dom.js";

function title({ id, name, type, known, cluster }) {
  const article = known && name && wikipedia(id, name);
  const facts = h(
    "span.links",
    typeTag(type),
    cluster && h("span.flag", cluster.entity ? "Promoted" : "Not in the knowledge base"),
    h("code", id),
    article && outside(article, "Wikipedia"),
    /^Q\d+$/.test(id) && outside(`https://www.wikidata.org/wiki/${id}`, "Wikidata"),
    cluster?.aliases.length > 0 && h("span", `Also ${cluster.aliases.join(", ")}`),
  );
  const action = cluster && !cluster.entity && h("button.primary", { onclick: () => promote(cluster) }, "Promote");
  return heading(name ?? id, facts, action);
}

const figures = ({ documents, copies, sources, first_seen: first }) =>
  h(
    "div.tiles",
    tile("Documents", number(documents)),
    tile("Syndicated copies", number(copies)),
    tile("Sources", number(Object.keys(sources).length)),
    tile("First seen", when(first?.slice(0, 10)) ?? "–"),
  );

function mergedParts(parts) {
  const row = (part) => [
    part.name,
    h("code", part.id),
    number(part.documents),
    h("button", { onclick: () => unmerge(part) }, "Undo merge"),
  ];
  const merged = parts.filter((part) => part.merged_into);
  return merged.length > 0 && table(["Merged into it", "Id", "Documents#", "#"], merged.map(row));
}

export function entityPage(id) {
  const page = h("div.stack", loading());
  let shown;
  let searched = false;
  const [splitButton, checkbox] = selection("Split selected off", 1, async (documents) => {
    const done = await split(shown.cluster, documents);
    if (done) location.hash = route("entity", done.id);
    return done;
  });
  const further = h("button", { onclick: search }, "Look further back");

  async function search() {
    further.disabled = true;
    try {
      draw(await get("api/entity", { id, deep: true }));
      searched = true;
    } catch (error) {
      toast(error.message);
    }
    further.disabled = false;
  }

  function draw(profile) {
    const { cluster, parts, total, times } = (shown = profile);
    const documents = total || !cluster ? profile.documents : cluster.examples;
    const row = (each) =>
      h(
        "li",
        cluster && checkbox(each.document, each.headline ?? each.document, each.document),
        h("div", h("a.headline", { href: route("document", each.document) }, each.headline ?? each.document), byline(each)),
      );
    const caption = total > documents.length ? `The latest ${documents.length} of ${count(total, "document")}` : "Recent documents";
    fill(
      page,
      title(profile),
      cluster && figures(cluster),
      timeline(times),
      mergedParts(parts),
      h("div.heading.slim", h("h2", caption), h("div.tools", cluster && splitButton, further)),
      documents.length > 0 ? h("ul.panel.documents", documents.map(row)) : h("p.aside", "No recent document mentions it."),
    );
  }

  watch(page, 2000, "api/entity", () => ({ id }), (profile) => {
    if (!searched && (profile.name || !profile.loading)) draw(profile);
  });
  return page;
}
