"""Time the HTML report of 1,000 changed apps in Chromium and Firefox, beside that of 10.

    python -m bench.page [--apps 1000] [--runs 5]

Each time ends when the browser has drawn a frame. It exits with 1 if a median misses its bound.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from tests.diff.formats.page import Page, fleet_report
from tests.support.browsers import BROWSERS, run_browser
from undry.diff.formats.html import format_html

FEW = 10
# In milliseconds. The second is the usual limit for an answer that feels immediate ("Interaction to Next Paint").
OPEN_BOUND, STEP_BOUND = 1000, 200
STEPS = {
    "Search that keeps every app": "set('q', 'shop', 'input')",
    "Search for `prod`": "set('q', 'prod', 'input')",
    "Search in the lines": "set('q', 'text:minReplicas', 'input')",
    "Clear the search": "set('q', '', 'input')",
    "Filter by kind": "set('kind', 'Deployment', 'change')",
    "Select an app": "document.querySelector('#tree [data-app]').click()",
}
TIMED = """
const done = arguments[0], start = performance.now();
const set = (id, value, event) => Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event(event));
const stop = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
addEventListener("hashchange", stop, { once: true });
"""
OPENED = "const done = arguments[0]; requestAnimationFrame(() => setTimeout(() => done(performance.now())))"


def measure(driver, file: Path) -> dict[str, float]:
    driver.get("about:blank")
    Page(driver, file)
    times = {"Open": driver.execute_async_script(OPENED)}
    return times | {name: driver.execute_async_script(TIMED + script) for name, script in STEPS.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--apps", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{count}.html") for count in (FEW, args.apps)]
        for file in files:
            file.write_text(format_html(fleet_report(int(file.stem))), encoding="utf-8")
        print(f"The page of {args.apps:,} apps has {files[1].stat().st_size / 1e6:.1f} MB.")
        for browser in BROWSERS:
            with run_browser(browser) as driver:
                print(f"\n| {browser} {driver.capabilities['browserVersion']} | ms | × {FEW} apps | Bound, ms |")
                print("|---|---|---|---|")
                runs = [[measure(driver, file) for file in files] for _ in range(args.runs)]
            for name in runs[0][0]:
                few, many = (statistics.median(run[size][name] for run in runs) for size in (0, 1))
                bound = OPEN_BOUND if name == "Open" else STEP_BOUND
                print(f"| {name} | {many:.0f} | {many / few:.1f} | {bound:,} |")
                missed |= many > bound
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
