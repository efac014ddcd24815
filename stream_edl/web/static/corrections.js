// The forms that correct clusters. Each gives the server's answer, or null if it was cancelled.

import { change } from "./api.js";
import { TYPES, ask, count, field, h, toast } from "./dom.js";

async function correct(action, order, done) {
  const answer = await change(`api/clusters/${action}`, order);
  if (answer) toast(done);
  return answer;
}

export function promote(cluster) {
  const types = Object.entries(TYPES).map(([value, label]) => h("option", { value, selected: value === cluster.type }, label));
  const form = [
    h("p", "Later documents will link to it, under all its names."),
    field("Name", h("input", { name: "name", value: cluster.name, required: true })),
    field("Type", h("select", { name: "type" }, types)),
    field("Description, to tell it from namesakes", h("input", { name: "description", placeholder: "Optional" })),
    field("Or attach it to a known entity", h("input", { name: "attach_to", placeholder: "Its id or exact title" })),
  ];
  return ask("Promote to an entity", form, "Promote", (values) => {
    const given = Object.entries(values).map(([name, value]) => [name, value.trim() || null]);
    return correct("promote", { cluster: cluster.id, ...Object.fromEntries(given) }, `Promoted ${values.name}.`);
  });
}

export function merge(clusters) {
  const choice = (cluster, i) =>
    h(
      "label.choice",
      h("input", { type: "radio", name: "into", value: cluster.id, checked: i === 0 }),
      h("strong", cluster.name),
      h("span", count(cluster.documents, "document")),
    );
  const largestFirst = [...clusters].sort((a, b) => b.documents - a.documents);
  const form = [h("p", "Which keeps its name and id? The other ids will still resolve to it."), largestFirst.map(choice)];
  return ask("Merge clusters", form, "Merge", ({ into }) => {
    const others = clusters.map(({ id }) => id).filter((id) => id !== into);
    return correct("merge", { into, others }, `Merged ${count(clusters.length, "cluster")}.`);
  });
}

export function split(cluster, documents) {
  const form = h("p", `${count(documents.length, "document")} will leave ${cluster.name}, and form a new cluster.`);
  return ask("Split the cluster", form, "Split", () =>
    correct("split", { cluster: cluster.id, documents }, `Moved ${count(documents.length, "document")} to a new cluster.`),
  );
}

export function unmerge(part) {
  const form = h("p", `${part.name} will be a cluster of its own again.`);
  return ask("Undo the merge", form, "Undo", () => correct("split", { cluster: part.id }, "The merge is undone."));
}

/** A set of ticked things, and a button that is enabled once there are enough. */
export function selection(label, fewest, act) {
  const chosen = new Map();
  const button = h("button", { disabled: true, onclick }, label);
  const update = () => (button.disabled = chosen.size < fewest);

  async function onclick() {
    if (!(await act([...chosen.values()]))) return;
    chosen.clear();
    for (const box of document.querySelectorAll("main input:checked")) box.checked = false;
    update();
  }

  function checkbox(id, name, thing) {
    const onchange = ({ target }) => (target.checked ? chosen.set(id, thing) : chosen.delete(id), update());
    return h("input", { type: "checkbox", "aria-label": `Select ${name}`, checked: chosen.has(id), onchange });
  }

  return [button, checkbox];
}
