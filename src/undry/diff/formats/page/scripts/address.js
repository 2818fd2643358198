// The view is in the address, so that it can be sent, reloaded and gone back to.

export const FILTERS = ["q", "cluster", "namespace", "label", "kind", "status", "risks"];
const PARAMETERS = ["app", ...FILTERS, "split", "unfold", "at", "line"];

export const view = {};

export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, ""]));

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name of PARAMETERS) view[name] = given.get(name) ?? "";
}

// The address of this view with some changes. It names a resource or a line only if the changes do.
export function addressOf(changes) {
  const wanted = { ...view, at: "", line: "", ...changes };
  return `#${new URLSearchParams(PARAMETERS.filter((name) => wanted[name]).map((name) => [name, wanted[name]]))}`;
}

// With `replace`, Back passes over the view that is left.
export function go(changes, replace = false) {
  const target = new URL(addressOf(changes), location.href);
  if (replace) location.replace(target);
  else location.hash = target.hash || "#";
  // The next key may come before the event that redraws the page.
  readAddress();
}
