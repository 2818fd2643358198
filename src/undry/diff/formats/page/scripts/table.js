// The lines of one resource as a table, in one column or side by side, with buttons for the lines in between.
import { go, view } from "./address.js";
import { button, el, marked, plural, set } from "./dom.js";
import { changedRange, linesOf } from "./lines.js";
import { place, remember } from "./memory.js";
import { paged } from "./paging.js";

const EXPANDED_LINES = 20;
const FIRST_ROWS = 300;
const DEEPEST_INDENT = 28;
const LINE_CLASSES = { "+": "plus", "-": "minus", " ": "same" };

export const narrowScreen = matchMedia("screen and (max-width: 900px)");

function lineName(line) {
  return line.sign === "-" ? `L${line.before}` : `R${line.after}`;
}

function numberCell(line, side) {
  if (!line) return el("td.number.blank");
  const cell = el(`td.number.${side}.${LINE_CLASSES[line.sign]}`, line[side] && String(line[side]));
  if (line[side]) cell.dataset.line = lineName(line);
  return cell;
}

function codeCell(line, pattern) {
  if (!line) return el("td.blank");
  const indent = line.text.search(/[^ ]|$/);
  const changed = changedRange(line).map((offset) => Math.max(0, offset - indent));
  const text = el(
    "div",
    el("span.indent", line.text.slice(0, indent)),
    marked(line.text.slice(indent), pattern, changed),
  );
  text.style.setProperty("--indent", Math.min(indent, DEEPEST_INDENT));
  return el(`td.code.${LINE_CLASSES[line.sign]}`, text);
}

// Each row is a title, a line, or the range of some lines that are not shown.
function rowsOf(lines, isShown, isSplit) {
  const rows = [];
  lines.forEach((line, index) => {
    const last = rows.at(-1);
    if (!isShown(line, index)) {
      if (last?.gap) last.gap[1] = index + 1;
      else rows.push({ gap: [index, index + 1] });
      return;
    }
    if (line.title && last?.gap) last.title = line.title;
    else if (line.title && !(index > 0 && (line.before || line.after))) rows.push({ title: line.title });
    if (!(isSplit && line.sign === "+" && line.partner)) rows.push({ line });
  });
  return rows;
}

function gapButtons([from, to], lines, expand) {
  const changed = lines.slice(from, to).filter((line) => line.sign !== " ").length;
  const part = (sign, where, range) =>
    set(
      button("button", () => expand(range), sign),
      { "aria-label": `Show ${EXPANDED_LINES} more lines ${where}` },
    );
  const isLong = to - from > EXPANDED_LINES;
  return [
    isLong && from > 0 && part(`↓ ${EXPANDED_LINES}`, "below", [from, from + EXPANDED_LINES]),
    isLong && to < lines.length && part(`↑ ${EXPANDED_LINES}`, "above", [to - EXPANDED_LINES, to]),
    changed
      ? button("button", () => expand([from, to, "hunks"]), el("span.verb", "Show "), plural(changed, "folded line"))
      : button("button", () => expand([from, to]), el("span.verb", "Show "), plural(to - from, "unchanged line")),
  ];
}

export function hasHiddenLines(resource, scope) {
  return linesOf(resource).lines.some((line) => !isShownAtFirst(resource, scope, line));
}

function isShownAtFirst(resource, scope, line) {
  return line.hunk !== undefined && (!scope.folds || !resource.brief || resource.brief.hunks.includes(line.hunk));
}

// `redraw` is called when more lines are to be shown.
export function drawTable(resource, scope, redraw) {
  const { lines } = linesOf(resource);
  const isSplit = view.split && resource.change === "modified" && !narrowScreen.matches;
  const key = `lines:${resource.key}`;
  const target = view.at === resource.key ? lines.findIndex((line) => lineName(line) === view.line) : -1;
  const opened = place.opened[key] ?? [];
  const isLinkedFar = target >= 0 && !isShownAtFirst(resource, scope, lines[target]);
  const ranges = isLinkedFar ? [...opened, [target - EXPANDED_LINES, target + EXPANDED_LINES]] : opened;
  const isShown = (line, index) =>
    place.opened[`whole:${resource.key}`] ||
    isShownAtFirst(resource, scope, line) ||
    ranges.some(([from, to, onlyHunks]) => from <= index && index < to && !(onlyHunks && line.hunk === undefined));
  function expand(range) {
    remember(key, [...opened, range]);
    redraw();
  }

  const { linePattern } = scope.search;
  function drawRow({ line, gap, title }) {
    if (!line) {
      const words = el("div", gap && gapButtons(gap, lines, expand), title && el("span", marked(title, linePattern)));
      return el("tr.hunk", set(el("td", words), { colspan: isSplit ? 4 : 3 }));
    }
    const [left, right] = { "-": [line, line.partner], "+": [null, line], " ": [line, line] }[line.sign];
    const cells = isSplit
      ? [
          numberCell(left, "before"),
          codeCell(left, linePattern),
          numberCell(right, "after"),
          codeCell(right, linePattern),
        ]
      : [numberCell(line, "before"), numberCell(line, "after"), codeCell(line, linePattern)];
    return el(isTarget(line) ? "tr.target" : "tr", cells);
  }
  const isTarget = (line) =>
    target >= 0 && line && (line === lines[target] || (isSplit && line.partner === lines[target]));
  const isHit = (line) => linePattern && line?.text.search(linePattern) >= 0;

  const rows = rowsOf(lines, isShown, isSplit);
  const needed = Math.max(
    rows.findIndex(({ line }) => isTarget(line)),
    rows.findIndex(({ line }) => isHit(line) || isHit(line?.partner)),
  );
  const sizes = { first: Math.max(FIRST_ROWS, needed + EXPANDED_LINES), step: 2000, noun: "line" };
  const [body, more] = paged(`rows:${resource.key}`, el("tbody"), rows, drawRow, sizes);
  const columns = isSplit ? ["number", "code", "number", "code"] : ["number", "number", "code"];
  const table = el(
    "table",
    el(
      "colgroup",
      columns.map((name) => el(`col.${name}`)),
    ),
    body,
  );
  table.onclick = ({ target: cell }) => cell.dataset.line && go({ at: resource.key, line: cell.dataset.line }, true);
  return [table, more];
}
