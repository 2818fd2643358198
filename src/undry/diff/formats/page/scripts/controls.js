// The search, the filters and the options. Each writes to the address, and is set from it.
import { addressOf, FILTERS, go, NO_FILTERS, view } from "./address.js";
import { byId, fill, link, plural, set } from "./dom.js";
import { store, stored } from "./memory.js";
import { report } from "./report.js";
import { findScope } from "./scope.js";

const CHOICES = {
  cluster: (app) => [app.cluster],
  namespace: (app) => [app.namespace],
  label: (app) => app.labels,
  kind: (app) => app.resources.map((resource) => resource.kind),
  status: (app) => [app.status],
};

function offerChoices(name) {
  const values = report.apps.flatMap((app) => [...new Set(CHOICES[name](app))]).filter(Boolean);
  const counted = [...Map.groupBy(values, (value) => value)].sort(([a], [b]) => (a < b ? -1 : 1));
  fill(
    byId(name),
    counted.map(([value, uses]) => new Option(`${value} (${uses.length})`, value)),
  );
  byId(name).disabled = !values.length;
  byId(name).onchange = () => go({ app: "", [name]: byId(name).value });
}

function applyTheme() {
  document.documentElement.dataset.theme = byId("theme").value;
}

export function openMenu(isOpen) {
  set(byId("menu"), { "aria-expanded": isOpen });
  byId("side").classList.toggle("open", isOpen);
}

export function setUpControls() {
  Object.keys(CHOICES).forEach(offerChoices);
  // A search makes one entry in the history, however it was typed.
  byId("q").oninput = () => go({ app: "", q: byId("q").value }, Boolean(view.q && byId("q").value && !view.app));
  byId("risks").onchange = () => go({ app: "", risks: byId("risks").checked ? "1" : "" });
  byId("split").onchange = () => go({ at: view.at, line: view.line, split: byId("split").checked ? "1" : "" }, true);
  byId("unfold").onchange = ({ target }) =>
    go({ unfold: target.checked === report.full ? "" : String(Number(target.checked)) }, true);
  byId("menu").onclick = () => openMenu(!byId("side").classList.contains("open"));
  byId("help").onclick = () => byId("manual").showModal();
  byId("theme").value = stored("theme", "");
  byId("theme").onchange = () => {
    store("theme", byId("theme").value);
    applyTheme();
  };
  applyTheme();
  byId("headline").textContent = report.headline;
  const short = (revision) => (revision.startsWith("tree:") ? "working tree" : revision.slice(0, 8));
  byId("revisions").textContent = report.base && `${short(report.base)} → ${short(report.head)}`;
}

function describeScope({ apps, search }) {
  if (!FILTERS.some((name) => view[name])) return [];
  const inLines = search.inLines ? findScope(search.inLines).apps.length : 0;
  const used = FILTERS.filter((name) => view[name]).map((name) => (name === "q" ? view.q : `${name}: ${view[name]}`));
  return [
    `${apps.length.toLocaleString("en")} of ${plural(report.apps.length, "app")} match `,
    `${used.join(", ").replace("risks: 1", "with risks")}. `,
    inLines > 0 && [
      link(addressOf({ app: "", q: search.inLines }), `Search the lines (${plural(inLines, "app")})`),
      " ",
    ],
    link(addressOf(NO_FILTERS), "Clear"),
  ];
}

export function showControls(scope) {
  for (const name of ["q", ...Object.keys(CHOICES)]) {
    if (byId(name).value !== view[name]) byId(name).value = view[name];
    byId(name).classList.toggle("used", Boolean(view[name]));
  }
  byId("risks").checked = Boolean(view.risks);
  byId("split").checked = Boolean(view.split);
  byId("unfold").checked = scope.isUnfolded;
  byId("found").replaceChildren();
  fill(byId("found"), describeScope(scope));
}
