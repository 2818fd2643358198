// Draws the view that the address names, at first and whenever it changes.
import { addressOf, readAddress, view } from "./address.js";
import { drawContent } from "./content.js";
import { openMenu, setUpControls, showControls } from "./controls.js";
import { byId } from "./dom.js";
import { setUpKeys } from "./keys.js";
import { place, restorePlace, savePlace, savePlaceSoon } from "./memory.js";
import { report } from "./report.js";
import { findScope } from "./scope.js";
import { narrowScreen } from "./table.js";
import { drawTree, markSelected } from "./tree.js";

let drawn = {};

function reveal(node) {
  const { top } = node.getBoundingClientRect();
  const isSeen = top < innerHeight - 100 && (node.matches(".card") ? node.getBoundingClientRect().bottom : top) > 100;
  if (!isSeen) node.scrollIntoView({ block: node.matches(".card") ? "start" : "center" });
}

function navigate() {
  readAddress();
  const next = { tree: addressOf({ app: "" }), content: addressOf({ split: "", unfold: "" }), app: view.app };
  const isSameView = next.content === drawn.content;
  const top = restorePlace(isSameView);
  const [focused, scrolled] = [document.activeElement, scrollY];
  const scope = findScope();
  if (next.app !== drawn.app) openMenu(false);
  showControls(scope);
  if (next.tree !== drawn.tree) drawTree(scope);
  drawContent(scope);
  markSelected();
  drawn = next;
  document.title = `${scope.selected?.name ?? report.headline} · undry diff`;

  const linked = document.querySelector(".card.linked");
  scrollTo(0, top ?? (isSameView ? scrolled : 0));
  if (linked && top === undefined) reveal(linked.querySelector(".target") ?? linked);
  // The link that was followed may be gone, and the keyboard must not start again from the top.
  if (focused !== document.body && !focused.checkVisibility()) {
    const chooser = focused.matches("select") ? linked?.querySelector("select") : null;
    (chooser ?? linked ?? byId("app") ?? byId("changes"))?.focus({ preventScroll: true });
  }
  document.body.dataset.view = location.hash;
}

function redrawContent() {
  const top = scrollY;
  drawContent(findScope());
  scrollTo(0, top);
}

let topOnScreen = 0;

function setPrinting(isPrinting) {
  if (isPrinting) topOnScreen = scrollY;
  place.isPrinting = isPrinting;
  drawContent(findScope());
  if (!isPrinting) scrollTo(0, topOnScreen);
}

history.scrollRestoration = "manual";
setUpControls();
setUpKeys();
navigate();
addEventListener("hashchange", navigate);
addEventListener("scroll", savePlaceSoon, { passive: true });
addEventListener("pagehide", savePlace);
addEventListener("beforeunload", savePlace);
addEventListener("click", savePlace, { capture: true });
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
narrowScreen.addEventListener("change", () => view.split && redrawContent());
