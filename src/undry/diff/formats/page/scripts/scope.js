// What passes the search and the filters.
import { view } from "./address.js";
import { appsByName, report } from "./report.js";
import { parseSearch } from "./search.js";

function textOfResource(resource) {
  resource.searched ??= `${resource.label}\n${report.texts[resource.diff]}`.toLowerCase();
  return resource.searched;
}

function passesFacts(app) {
  const isWanted = ["cluster", "namespace", "status"].every((fact) => !view[fact] || app[fact] === view[fact]);
  return isWanted && (!view.label || app.labels.includes(view.label));
}

export function findScope(query = view.q) {
  const search = parseSearch(query);
  const hasResource = (resource) =>
    (!view.kind || resource.kind === view.kind) &&
    (!search.hasLineWords || search.matchesText(textOfResource(resource)));
  const hasEntry = (entry) =>
    !search.hasLineWords || search.matchesText(`${entry.subject} ${entry.text}`.toLowerCase());
  const mentioned = new Set(
    search.hasLineWords
      ? report.topics.flatMap((topic) => topic.entries.filter(hasEntry).flatMap((it) => it.apps))
      : [],
  );
  function passes(app) {
    if (!passesFacts(app) || !search.matchesApp(app)) return false;
    // Nobody knows which kinds or risks a failed app has, so those filters keep it.
    const isUnknown = app.status === "failed";
    if (view.risks && !app.risk && !isUnknown) return false;
    if (app.resources.some(hasResource)) return true;
    return (!view.kind || isUnknown) && (!search.hasLineWords || mentioned.has(app));
  }
  const apps = report.apps.filter(passes);
  const selected = appsByName.get(view.app);
  const isUnfolded = view.unfold ? view.unfold === "1" : report.full;
  return {
    search,
    apps,
    selected,
    shown: new Set(selected ? [selected] : apps),
    hasResource,
    hasEntry,
    isUnfolded,
    // A hit must not lie in a folded line.
    folds: !isUnfolded && !search.linePattern,
  };
}
