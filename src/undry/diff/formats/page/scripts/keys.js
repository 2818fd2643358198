// The keyboard.
import { go } from "./address.js";
import { byId } from "./dom.js";
import { store, stored } from "./memory.js";
import { moveInTree, neighbour } from "./tree.js";

function moveToCard(by) {
  const cards = [...document.querySelectorAll(".card")];
  const current = cards.indexOf(document.activeElement.closest(".card"));
  const inView = cards.findIndex((card) => card.getBoundingClientRect().bottom > byId("q").offsetHeight);
  const next = cards[current < 0 ? inView : current + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView();
}

function moveToApp(by) {
  if (neighbour(by)) go({ app: neighbour(by).name });
}

function skipToChanges() {
  const target = byId("changes") ?? Object.assign(byId("content"), { tabIndex: -1 });
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

const SHORTCUTS = new Map([
  ["/", () => byId("q").focus()],
  ["?", () => byId("manual").showModal()],
  ["j", () => moveToCard(1)],
  ["k", () => moveToCard(-1)],
  ["n", () => moveToApp(1)],
  ["p", () => moveToApp(-1)],
]);

export function setUpKeys() {
  byId("skip").onclick = skipToChanges;
  byId("tree").onkeydown = moveInTree;
  byId("shortcuts").checked = stored("shortcuts", true);
  byId("shortcuts").onchange = () => store("shortcuts", byId("shortcuts").checked);
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches('input[type="search"], select') || byId("manual").open;
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey);
    if (isTyping || !isPlain || !byId("shortcuts").checked || !SHORTCUTS.has(event.key)) return;
    event.preventDefault();
    SHORTCUTS.get(event.key)();
  });
}
