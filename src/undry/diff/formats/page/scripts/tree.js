// The apps under their parents. The whole tree takes one press of Tab, and the arrow keys move within it.
import { addressOf, view } from "./address.js";
import { byId, el, fill, link, marked, plural, set } from "./dom.js";
import { report } from "./report.js";

const STATUS_MARKS = { added: "+", removed: "−", modified: "~", failed: "!", repaired: "✓" };

const ITEMS_AT_ONCE = 60;

const closedPaths = new Set();
// From top to bottom, each with its `node`, `level`, `path`, `name`, `isParent`, and its `app` if it is one.
let treeItems = [];
// Builds the nodes of the first `count` items. The rest follow bit by bit, so that typing never waits for them.
let buildUpTo;
let building = 0;

function flatten(apps, level, path) {
  const step = (app) => app.parents[level - 1] ?? app.own;
  return [...Map.groupBy(apps, step)].flatMap(([name, members]) => {
    const own = members.filter((app) => app.parents.length < level);
    const below = members.filter((app) => app.parents.length >= level);
    const item = { level, path: `${path}\n${name}`, name };
    const heads = own.map((app) => ({ ...item, app, name: own.length > 1 ? app.name : name }));
    if (!heads.length) heads.push(item);
    heads.at(-1).isParent = below.length > 0;
    return [...heads, ...flatten(below, level + 1, item.path)];
  });
}

function describeApp(app, name, search) {
  const reasons = search.reasons(app).map(([fact, value]) => el("small", `${fact} `, marked(value, search.appPattern)));
  const isHitUnseen =
    search.appPattern && name.search(search.appPattern) < 0 && app.name.search(search.appPattern) >= 0;
  return [
    set(el(`span.status.${app.status}`, STATUS_MARKS[app.status]), { role: "img", "aria-label": app.status }),
    el("span.name", marked(isHitUnseen ? app.name : name, search.appPattern), reasons),
    app.risk && set(el(`span.risk.${app.risk}`, "▲"), { role: "img", "aria-label": `${app.risk} risk` }),
  ];
}

function drawItem(item, search) {
  const { app, name, level, isParent } = item;
  const twisty = el("span.twisty");
  item.node = app
    ? link(addressOf({ app: app.name }), twisty, describeApp(app, name, search))
    : el("div", twisty, el("span.name", name));
  if (app) item.node.dataset.app = app.name;
  item.node.style.setProperty("--level", level);
  item.node.onclick = (event) => {
    if (!isParent || (app && event.target !== twisty)) return;
    event.preventDefault();
    setClosed(item, !closedPaths.has(item.path));
  };
  return set(item.node, { role: "treeitem", "aria-level": level, tabindex: -1 });
}

function setClosed(item, isClosed) {
  closedPaths[isClosed ? "add" : "delete"](item.path);
  hideClosed();
  setTabStop(item);
}

function hideClosed() {
  let closedLevel = Infinity;
  for (const { node, level, path, isParent } of treeItems) {
    if (level <= closedLevel) closedLevel = isParent && closedPaths.has(path) ? level : Infinity;
    if (!node) break;
    node.hidden = level > closedLevel;
    if (isParent) set(node, { "aria-expanded": !closedPaths.has(path) });
  }
}

function setTabStop(item) {
  for (const node of byId("tree").querySelectorAll('[tabindex="0"]')) node.tabIndex = -1;
  item.node.tabIndex = 0;
}

export function drawTree({ apps, search }) {
  const total = plural(report.apps.length, "app");
  const title =
    apps.length === report.apps.length
      ? `All apps (${apps.length.toLocaleString("en")})`
      : `${apps.length.toLocaleString("en")} of ${total}`;
  const all = set(link(addressOf({ app: "" }), title), { role: "treeitem", "aria-level": 1, class: "all" });
  const items = flatten(apps, 1, "");
  byId("tree").replaceChildren(all);
  treeItems = [{ node: all, level: 1 }, ...items];
  closedPaths.clear();
  buildUpTo = (count) => {
    const next = treeItems.slice(byId("tree").children.length, count);
    fill(
      byId("tree"),
      next.map((item) => drawItem(item, search)),
    );
    hideClosed();
    clearTimeout(building);
    const built = byId("tree").children.length;
    if (built < treeItems.length) building = setTimeout(() => buildUpTo(built + 2 * ITEMS_AT_ONCE), 100);
  };
  buildUpTo(ITEMS_AT_ONCE);
}

export function markSelected() {
  const item = treeItems.find(({ app }) => app?.name === view.app) ?? treeItems[0];
  if (!item.node) buildUpTo(treeItems.indexOf(item) + ITEMS_AT_ONCE);
  byId("tree").querySelector("[aria-current]")?.removeAttribute("aria-current");
  set(item.node, { "aria-current": "page" });
  if (item.node.hidden) {
    closedPaths.clear();
    hideClosed();
  }
  setTabStop(item);
  const list = byId("tree").parentElement;
  const [inner, outer] = [item.node, list].map((node) => node.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top - outer.height / 2;
}

// The app that is `by` places after the selected one.
export function neighbour(by) {
  const apps = treeItems.map((item) => item.app).filter(Boolean);
  return apps[apps.findIndex((app) => app.name === view.app) + by];
}

export function moveInTree(event) {
  buildUpTo(treeItems.length);
  const items = treeItems.filter(({ node }) => !node.hidden);
  const at = items.findIndex(({ node }) => node === event.target);
  const item = items[at];
  if (!item || event.altKey || event.metaKey || event.ctrlKey) return;
  const isOpen = item.isParent && !closedPaths.has(item.path);
  const parent = items.findLast((other, index) => index < at && other.level < item.level);
  const moves = {
    ArrowDown: items[at + 1],
    ArrowUp: items[at - 1],
    Home: items[0],
    End: items.at(-1),
    ArrowLeft: isOpen ? item : parent,
    ArrowRight: isOpen ? items[at + 1] : item,
    ...(item.app || !item.isParent ? {} : { Enter: item }),
  };
  if (!Object.hasOwn(moves, event.key)) return;
  event.preventDefault();
  const next = moves[event.key] ?? item;
  if (next === item && item.isParent && ["ArrowLeft", "ArrowRight", "Enter"].includes(event.key)) {
    setClosed(item, event.key === "Enter" ? isOpen : event.key === "ArrowLeft");
  }
  setTabStop(next);
  next.node.focus();
}
