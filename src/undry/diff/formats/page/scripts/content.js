// The main part of the page, for all apps in view or for one.
import { addressOf, FILTERS, NO_FILTERS, view } from "./address.js";
import { drawChanges } from "./changes.js";
import { badge, byId, el, fill, link, marked, set } from "./dom.js";
import { place } from "./memory.js";
import { report } from "./report.js";
import { drawTopics } from "./topics.js";
import { neighbour } from "./tree.js";

function drawApp(app, scope) {
  const pattern = scope.search.appPattern;
  const facts = [
    ["Cluster", app.cluster],
    ["Namespace", app.namespace],
    ["Project", app.project],
    ["Labels", app.labels.join(", ")],
    ["Made by", app.parents.join(" › ")],
    ["File", app.file],
  ].filter(([, value]) => value);
  const step = (by, words) => neighbour(by) && link(addressOf({ app: neighbour(by).name }), words);
  const steps = el("p.steps", link(addressOf({ app: "" }), "All apps"), step(-1, "Previous"), step(1, "Next"));
  const title = set(el("h2", marked(app.name, pattern)), { id: "app", tabindex: -1 });
  return el(
    "section.app",
    el("div.owners", title, badge(app.status), steps),
    facts.length > 0 &&
      el(
        "dl",
        facts.map(([name, value]) => el("div", el("dt", name), el("dd", marked(value, pattern)))),
      ),
  );
}

function drawEmptiness(scope) {
  if (scope.selected?.resources.some(scope.hasResource) || (!scope.selected && scope.apps.length)) return null;
  if (!FILTERS.some((name) => view[name]) || (scope.selected && !scope.selected.resources.length)) {
    return !report.apps.length && !report.configuration.length && el("p.empty", report.headline);
  }
  const words = scope.selected ? "No change of this app matches. " : "No app matches. ";
  return el("p.empty", words, link(addressOf(NO_FILTERS), "Clear the search and the filters"));
}

// Paper has no list of apps at its side.
function drawAppsOnPaper(scope) {
  const lists = [...Map.groupBy(scope.apps, (app) => app.status)];
  const items = lists.map(([status, apps]) => el("li", badge(status), el("div", apps.map((it) => it.name).join(", "))));
  return items.length > 0 && el("section.topic", el("h2", "Apps"), el("ul", items));
}

export function drawContent(scope) {
  byId("content").replaceChildren();
  fill(byId("content"), [
    view.app && !scope.selected && el("p.empty", `No app called ${view.app} changes in this report.`),
    scope.selected && drawApp(scope.selected, scope),
    drawTopics(scope),
    place.isPrinting && !scope.selected && drawAppsOnPaper(scope),
    drawEmptiness(scope),
    drawChanges(scope),
  ]);
}
