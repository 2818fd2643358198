// The words of a search. A plain word narrows the apps if any app has it, and else looks in the lines.
import { report } from "./report.js";

const FACTS = ["name", "label", "namespace", "cluster"];
const WORD = /(-(?=[^\s-]))?(?:(name|label|namespace|cluster|project|text):)?(?:"([^"]*)"?|(\S*))/g;

function valuesOf(app, fact) {
  return fact === "label" ? app.labels : [app[fact]];
}

// Where an app has a word, as pairs of a fact and its value.
function factsWith(app, word) {
  return (word.scope ? [word.scope] : FACTS).flatMap((fact) =>
    valuesOf(app, fact)
      .filter((value) => value.toLowerCase().includes(word.text))
      .map((value) => [fact, value]),
  );
}

function patternFor(words) {
  const texts = words.map((word) => word.text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return texts.length ? new RegExp(texts.join("|"), "gi") : null;
}

export function parseSearch(query) {
  const words = [...query.toLowerCase().matchAll(WORD)]
    .map(([written, minus, scope, quoted, plain]) => ({ written, isExcluded: !!minus, scope, text: quoted ?? plain }))
    .filter((word) => word.text);
  const isAboutApps = (word) =>
    word.scope ? word.scope !== "text" : report.apps.some((app) => factsWith(app, word).length);
  const ofApps = words.filter(isAboutApps);
  const ofLines = words.filter((word) => !ofApps.includes(word));
  const wanted = (some) => some.filter((word) => !word.isExcluded);
  const ambiguous = wanted(ofApps).filter((word) => !word.scope);
  return {
    hasLineWords: ofLines.length > 0,
    appPattern: patternFor(wanted(ofApps)),
    linePattern: patternFor(wanted(ofLines)),
    // The same search with its plain words looked for in the lines, if that is another.
    inLines: ambiguous.length
      ? words.map((word) => (ambiguous.includes(word) ? `text:${word.written}` : word.written)).join(" ")
      : "",
    matchesApp: (app) => ofApps.every((word) => factsWith(app, word).length > 0 !== word.isExcluded),
    matchesText: (lower) => ofLines.every((word) => lower.includes(word.text) !== word.isExcluded),
    // Why an app matches, where its name does not tell.
    reasons: (app) =>
      wanted(ofApps)
        .map((word) => factsWith(app, word)[0])
        .filter((found) => found && found[0] !== "name"),
  };
}
