// Long lists are built a part at a time, except on paper.
import { button, el, fill, plural } from "./dom.js";
import { place, remember } from "./memory.js";

// Fills `list` with the first items, and returns it with a button for more. `key` names it within the view.
export function paged(key, list, items, build, { first, step = items.length, noun, onScroll = false }) {
  let shown = 0;
  const more = button("button.more", () => {
    const last = list.lastElementChild;
    grow();
    const next = last?.nextElementSibling;
    if (next) Object.assign(next, { tabIndex: -1 }).focus({ preventScroll: true });
  });
  function showUpTo(count) {
    fill(list, items.slice(shown, count).map(build));
    shown = Math.min(count, items.length);
    more.hidden = shown === items.length;
    const left = plural(items.length - shown, `more ${noun}`);
    more.textContent = step < items.length - shown ? `Show ${step} of ${left}` : `Show ${left}`;
  }
  function grow() {
    showUpTo(shown + step);
    remember(key, shown);
  }
  showUpTo(place.isPrinting ? items.length : Math.max(first, place.opened[key] ?? 0));
  if (onScroll && !more.hidden) {
    const observer = new IntersectionObserver(
      (sightings) => {
        if (!more.isConnected) observer.disconnect();
        else if (sightings.at(-1).isIntersecting) grow();
      },
      { rootMargin: "400px" },
    );
    observer.observe(more);
  }
  return [list, more];
}

// A disclosure whose content is built when it is first opened.
export function disclosure(key, title, build) {
  const node = el("details", el("summary", title));
  function complete() {
    if (node.open && node.children.length === 1) fill(node, [build()]);
  }
  node.open = place.isPrinting || Boolean(place.opened[key]);
  complete();
  node.ontoggle = () => {
    complete();
    if (!place.isPrinting && node.isConnected) remember(key, node.open);
  };
  return node;
}
