import { adoptToken } from "./api.js";
import { fill } from "./dom.js";
import { entitiesPage, rejectedPage, unknownPage } from "./lists.js";
import { entityPage } from "./profile.js";
import { showHealth, statusPage } from "./status.js";
import { documentPage, streamPage, tryPage } from "./stream.js";

const PAGES = new Map([
  ["stream", streamPage],
  ["document", documentPage],
  ["entities", entitiesPage],
  ["entity", entityPage],
  ["unknown", unknownPage],
  ["rejected", rejectedPage],
  ["try", tryPage],
  ["status", statusPage],
]);

function show() {
  adoptToken();
  const [path, query] = location.hash.slice(2).split("?");
  const name = PAGES.has(path) ? path : "stream";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  fill(document.querySelector("main"), PAGES.get(name)(new URLSearchParams(query).get("id") ?? ""));
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
showHealth(document.querySelector("#health"));
