// Text from the report only ever becomes text nodes and attribute values.

export function byId(id) {
  return document.getElementById(id);
}

// `name` is a tag with its classes, as in "span.badge.high". Empty children are left out.
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, children);
}

export function fill(node, children) {
  for (const child of children.flat(3)) if (child) node.append(child);
  return node;
}

export function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

export function link(href, ...children) {
  return set(el("a", children), { href });
}

export function button(name, onclick, ...children) {
  return Object.assign(el(name, children), { type: "button", onclick });
}

export function badge(word) {
  return el(`span.badge.${word}`, word);
}

const NUMBERS = new Intl.NumberFormat("en");

export function plural(count, noun, nouns = `${noun}s`) {
  return `${NUMBERS.format(count)} ${count === 1 ? noun : nouns}`;
}

// The text in pieces, with each hit of `pattern` marked, and the range `changed` stressed.
export function marked(text, pattern, changed = [0, 0]) {
  const hits = pattern ? [...text.matchAll(pattern)].map((hit) => [hit.index, hit.index + hit[0].length]) : [];
  const cuts = [...new Set([0, text.length, ...changed, ...hits.flat()])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const isIn = ([from, to]) => from <= cuts[index] && end <= to;
    const piece = text.slice(cuts[index], end);
    const node = hits.some(isIn) ? el("mark", piece) : piece;
    return isIn(changed) ? el("span.word", node) : node;
  });
}
