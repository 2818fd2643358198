// The report, as page_data.py wrote it.
import { byId } from "./dom.js";

export const report = JSON.parse(byId("data").textContent);
export const appsByName = new Map(report.apps.map((app) => [app.name, app]));

for (const owner of [...report.apps, null]) {
  for (const resource of owner ? owner.resources : report.configuration) {
    resource.app = owner;
    resource.key = `${owner?.name ?? ""}/${resource.label}`;
  }
}

for (const topic of report.topics) {
  for (const entry of topic.entries) {
    entry.apps = entry.apps.map((number) => report.apps[number]);
    if (topic.key !== "risks") continue;
    // High risks are listed first.
    for (const app of entry.apps) app.risk ??= entry.tag;
  }
}
