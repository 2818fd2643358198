// One change to a resource. It always shows the lines of the one app that it names.
import { addressOf, go, view } from "./address.js";
import { badge, button, el, fill, link, marked, plural, set } from "./dom.js";
import { linesOf } from "./lines.js";
import { isViewed, place, remember, setViewed } from "./memory.js";
import { drawTable, hasHiddenLines } from "./table.js";

const SUMMARY_CLASSES = { "+": "plus", "-": "minus", "!": "edit" };

function drawSizes(resource) {
  const count = (sign) => linesOf(resource).lines.filter((line) => line.sign === sign).length;
  const [added, removed] = [count("+"), count("-")];
  return el(
    "span.sizes",
    added > 0 && el("span.added", `+${added}`),
    " ",
    removed > 0 && el("span.removed", `−${removed}`),
  );
}

// The options are built on first use, since a thousand apps may share each of many changes.
function drawChooser(shown, members) {
  const isOneApp = members.every((member) => member.app === shown.app);
  const isOnceInEach = new Set(members.map((member) => member.app)).size === members.length;
  const nameOf = (it) => [!isOneApp && it.app.name, !isOnceInEach && it.label].filter(Boolean).join(": ");
  const option = (it) => new Option(nameOf(it), it.key, false, it === shown);
  const select = el("select", option(shown));
  select.onfocus = select.onpointerdown = () => select.length === 1 && select.replaceChildren(...members.map(option));
  select.onchange = () => go({ at: select.value }, true);
  const names = el("span.on-paper", [...new Set(members.map((member) => member.label))].join(", "));
  const count = el("span", `one of ${plural(members.length, "resource")} with this change`);
  return el("div.chooser", el("label", el("span", "Shown for"), select, count), !isOnceInEach && names);
}

function drawSummary(resource, scope) {
  const lines = scope.folds ? (resource.brief?.summary ?? []) : [];
  const items = lines.map((line) => el(`li.${SUMMARY_CLASSES[line[0]]}`, line));
  return items.length > 0 && set(el("ul.summary", items), { "aria-label": "Summary" });
}

// `members` are the resources that have this change.
export function drawCard(members, scope) {
  const resource = members.find((member) => member.key === view.at) ?? members[0];
  const { key } = resource;
  const body = el("div.body");
  const viewed = Object.assign(el("input"), { type: "checkbox", checked: isViewed(members) });
  let isOpen = place.isPrinting || (place.opened[`open:${key}`] ?? (key === view.at || !viewed.checked));

  const toggle = set(
    button("button.toggle", () => setOpen(!isOpen)),
    { "aria-label": `Show ${resource.label}` },
  );
  const whole = button("button.whole", showWhole, "Whole resource");
  function showWhole() {
    remember(`whole:${key}`, !place.opened[`whole:${key}`]);
    setOpen(true);
  }
  function setOpen(wanted) {
    isOpen = wanted;
    remember(`open:${key}`, wanted);
    drawBody();
    if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
  }
  function drawBody() {
    const hadFocus = body.contains(document.activeElement);
    set(toggle, { "aria-expanded": isOpen });
    set(whole, { "aria-pressed": Boolean(place.opened[`whole:${key}`]) });
    body.replaceChildren();
    if (!isOpen) return;
    const notes = [...linesOf(resource).notices, ...resource.notes].map((note) => el("p.note", note));
    const chooser = members.length > 1 && drawChooser(resource, members);
    fill(body, [chooser, notes, drawSummary(resource, scope), drawTable(resource, scope, drawBody)]);
    if (hadFocus) card.focus({ preventScroll: true });
  }
  viewed.onchange = () => {
    setViewed(members, viewed.checked);
    setOpen(!viewed.checked);
  };

  const title = el("h4", link(addressOf({ at: key }), marked(resource.label, scope.search.linePattern)));
  const tools = el(
    "div.tools",
    drawSizes(resource),
    hasHiddenLines(resource, scope) && whole,
    el("label", viewed, " Viewed"),
  );
  const head = el("div.head", toggle, title, resource.change !== "modified" && badge(resource.change), tools);
  const card = Object.assign(el(key === view.at ? "article.card.linked" : "article.card", head, body), {
    tabIndex: -1,
  });
  drawBody();
  return card;
}
