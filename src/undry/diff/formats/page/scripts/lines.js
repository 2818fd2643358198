// A resource's change as numbered lines: its hunks, and the unchanged lines around them.
import { report } from "./report.js";

const NEAR_LINES = 50;

function splitLines(text) {
  return text.split("\n").slice(0, -1);
}

function hunksOf(resource) {
  const hunks = [];
  for (const line of splitLines(report.texts[resource.diff])) {
    if (line.startsWith("@@") || !hunks.length) hunks.push({ title: line.replace(/^@@ | @@$/g, ""), lines: [] });
    else hunks.at(-1).lines.push({ sign: line[0], text: line.slice(1), hunk: hunks.length - 1 });
  }
  return hunks;
}

function keyOf(line) {
  return line.text.split(":", 1)[0];
}

// An added line is set against the next removed line with its key, or else simply the next.
function pairLines(lines) {
  let removed = [];
  let taken = 0;
  lines.forEach((line, index) => {
    if (line.sign === "-") {
      if (lines[index - 1]?.sign !== "-") [removed, taken] = [[], 0];
      removed.push(line);
    } else if (line.sign !== "+") {
      removed = [];
    } else if (taken < removed.length) {
      const near = removed.slice(taken, taken + NEAR_LINES);
      taken += Math.max(
        0,
        near.findIndex((other) => keyOf(other) === keyOf(line)),
      );
      line.partner = removed[taken++];
      line.partner.partner = line;
    }
  });
}

function numberLines(lines) {
  let [before, after] = [0, 0];
  for (const line of lines) {
    if (line.sign !== "+") line.before = ++before;
    if (line.sign !== "-") line.after = ++after;
  }
}

// A line of a hunk has its number in `hunk`, and the first has its `title`. A hunk without lines is a notice.
export function linesOf(resource) {
  if (resource.parsed) return resource.parsed;
  const all = hunksOf(resource);
  const hunks = all.filter((hunk) => hunk.lines.length);
  const gap = (index) => splitLines(report.texts[resource.context[index]] ?? "").map((text) => ({ sign: " ", text }));
  const lines = [...hunks.flatMap((hunk, index) => gap(index).concat(hunk.lines)), ...gap(hunks.length)];
  if (resource.change === "modified") for (const hunk of hunks) hunk.lines[0].title = hunk.title;
  pairLines(lines);
  if (resource.context.length || resource.change !== "modified") numberLines(lines);
  resource.parsed = { lines, notices: all.filter((hunk) => !hunk.lines.length).map((hunk) => hunk.title) };
  return resource.parsed;
}

// The range of a line that differs from its partner, in whole words. It is empty if they have nothing in common.
export function changedRange({ text, partner }) {
  if (!partner) return [0, 0];
  const [own, other] = [text, partner.text].map((it) => it.match(/\w+|\s+|./gu) ?? []);
  const shortest = Math.min(own.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shortest && own[head] === other[head]) head++;
  while (tail < shortest - head && own.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const [start, end] = [own.slice(0, head).join(""), own.slice(own.length - tail).join("")];
  return /\w/.test(start + end) ? [start.length, text.length - end.length] : [0, 0];
}
