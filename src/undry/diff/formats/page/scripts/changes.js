// The changes of the apps in view. What several have in common appears once.
import { addressOf, view } from "./address.js";
import { drawCard } from "./card.js";
import { badge, el, link, marked, plural, set } from "./dom.js";
import { disclosure, paged } from "./paging.js";
import { report } from "./report.js";
import { appList } from "./topics.js";

const CARDS = 15;

function isFoldedAway(resource, scope) {
  const { brief } = resource;
  const isEmpty = brief && resource.change === "modified" && !brief.hunks.length && !brief.summary.length;
  return scope.folds && isEmpty && resource.key !== view.at;
}

function groupOf(resource, scope) {
  return resource.groups[scope.folds ? 0 : 1];
}

function resourcesInScope(scope) {
  const own = [...scope.shown].flatMap((app) => app.resources).filter(scope.hasResource);
  if (scope.selected) return own;
  // An Application is listed once, under its parent, unless the view leaves the parent out.
  const byParents = new Set(own.filter((it) => !it.repeated && it.kind === "Application").map((it) => nameOf(it)));
  const rest = own.filter((resource) => !(resource.repeated && byParents.has(nameOf(resource))));
  return [...report.configuration.filter(scope.hasResource), ...rest];
}

function nameOf(resource) {
  return resource.label.split(/[ /]/).at(-1);
}

// The cards in order. The first of those that the same apps share has `apps`.
function arrange(resources, scope) {
  const groups = Map.groupBy(resources, (resource) => (resource.app ? groupOf(resource, scope) : resource));
  // A chart may have dozens of CRDs, and what runs matters more.
  const isCrd = ([resource]) => resource.kind === "CustomResourceDefinition";
  const cards = [...groups.values()]
    .sort((a, b) => isCrd(a) - isCrd(b))
    .map((members) => ({ members, apps: [...new Set(members.map((it) => it.app))] }));
  const sections = [...Map.groupBy(cards, ({ apps }) => apps.map((app) => app?.name).join("\n")).values()];
  const weight = ([{ apps }]) => (apps[0] ? apps.length : report.apps.length + 1);
  return sections
    .sort((a, b) => weight(b) - weight(a))
    .flatMap((section) => section.map(({ members, apps }, index) => ({ members, apps: index ? null : apps })));
}

function drawOwners({ members, apps }, scope) {
  const [app] = apps;
  if (!app) return el("div.owners", el("h3", "Configuration"));
  if (scope.selected) return el("h3.unseen", app.name);
  if (apps.length > 1) {
    const list = appList(`owners:${members[0].key}`, apps, scope, "");
    return el("div.owners", el("h3", `The same change in ${plural(apps.length, "app")}`), list);
  }
  const name = link(addressOf({ app: app.name }), marked(app.name, scope.search.appPattern));
  return el("div.owners", el("h3", name), badge(app.status));
}

function drawFolded(resources, scope) {
  const folded = scope.folds ? resources.filter((resource) => resource.brief) : [];
  if (!folded.length) return null;
  const counts = new Map();
  for (const [reason, count] of folded.flatMap((resource) => Object.entries(resource.brief.folded))) {
    counts.set(reason, (counts.get(reason) ?? 0) + count);
  }
  const parts = [...counts].map(([reason, count]) => plural(count, ...(report.reasons[reason] ?? [reason])));
  const restarts = folded.filter((resource) => resource.brief.restarts).length;
  const effect = restarts ? ` They replace the pods of ${plural(restarts, "workload")}.` : "";
  const gone = folded.filter((resource) => isFoldedAway(resource, scope));
  const name = (it) => (scope.shown.size > 1 && it.app ? `${it.app.name}: ${it.label}` : it.label);
  const item = (resource) => el("li", link(addressOf({ at: resource.key }), name(resource)));
  const names = () => paged("folded-names", el("ul.names"), gone, item, { first: 200, step: 1000, noun: "resource" });
  return el(
    "div.folded",
    el("p", `Folded in ${plural(folded.length, "resource")}: ${parts.join(", ")}.${effect}`),
    gone.length > 0 && disclosure("folded", `${plural(gone.length, "resource")} with no other change`, names),
  );
}

export function drawChanges(scope) {
  const resources = resourcesInScope(scope);
  const cards = arrange(
    resources.filter((resource) => !isFoldedAway(resource, scope)),
    scope,
  );
  const linked = cards.findIndex(({ members }) => members.some((member) => member.key === view.at));
  const build = (card) => el("div", card.apps && drawOwners(card, scope), drawCard(card.members, scope));
  const sizes = { first: linked + 1 + CARDS, step: CARDS, noun: "change", onScroll: true };
  const title = set(el("h2", "Changes"), { id: "changes", tabindex: -1 });
  const hidden = report.hidden && el("p.quiet", report.hidden);
  if (!resources.length) return hidden;
  return el(
    "section.changes",
    title,
    hidden,
    drawFolded(resources, scope),
    paged("cards", el("div"), cards, build, sizes),
  );
}
