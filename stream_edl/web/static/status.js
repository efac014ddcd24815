import { get, poll, watch } from "./api.js";
import { empty, fill, h, heading, number, table } from "./dom.js";

/** The last answer of /api/status, or null if the daemon does not answer. */
export let status = null;

const capital = (word) => word[0].toUpperCase() + word.slice(1);

export function showHealth(badge) {
  poll(badge, 2000, async () => {
    status = await get("api/status").catch(() => null);
    const troubled = ["stuck", "waiting", "recovering", "starting", "stopping"];
    const worst = troubled.find((state) => status?.workers.some((worker) => worker.state === state));
    badge.dataset.level = !status?.live ? "bad" : status.ready ? "good" : "wary";
    fill(badge, !status ? "Daemon unreachable" : status.ready ? "Running" : capital(worst ?? "starting"));
  });
}

export function statusPage() {
  const body = h("div.stack");
  watch(body, 2000, "api/status", () => ({}), ({ workers, lag, versions }) => {
    const rows = workers.map(({ name, state, detail, restarts }) => [name, capital(state), detail, number(restarts)]);
    fill(
      body,
      table(["Worker on this machine", "State", "Detail", "Restarts#"], rows),
      lag
        ? table(["Role", "Lag in records#"], Object.entries(lag).map(([role, records]) => [role, number(records)]))
        : empty("The lag is unknown", "The broker does not answer."),
      versions && table(["Part", "Version"], Object.entries(versions).map(([part, id]) => [part, h("code", `${id}`)])),
    );
  });
  const links = [h("a.button", { href: "metrics" }, "Metrics"), h("a.button", { href: "openapi.json" }, "OpenAPI")];
  return [heading("Status", "Lag is that of the whole deployment.", links), body];
}
