"""Seeded trials of `explain`: pick a field, edit the line that is named for it, and see whether the field changes.

    python -m tests.explain.trials [--fields 200] [--seed 0] [--repository FOLDER]

The edits here share no code with undry's own. They are made on the disk, and judged by a plain render.
"""

import argparse
import difflib
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import msgspec

import undry
from tests.support.repos import make_repo
from undry.model.fields import Item, align, format_path

ROOT = Path(__file__).parents[2]
OPPOSITES = {"true": "false", "false": "true"}


def repositories(folder: Path) -> list[Path]:
    """The benchmark's fleet, with each of its source types, and the example."""
    subprocess.run([sys.executable, ROOT / "tools/make-fleet", folder / "fleet", "--apps", "40"], check=True)
    shutil.copytree(ROOT / "examples/shop", folder / "shop")
    return [folder / "fleet", make_repo(folder / "shop", {}, url="https://git.example.com/acme/shop.git").path]


def fields(value, path=()):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from fields(item, (*path, key))
    elif isinstance(value, list):
        for step, item, _ in align(value, value):
            yield from fields(item, (*path, step))
    else:
        yield path, value


def can_be_edited(obj, path) -> bool:
    """undry refuses one of Argo CD's resources with another kind as a typo, so no render could show that edit."""
    return path not in (("kind",), ("apiVersion",)) or not obj["apiVersion"].startswith("argoproj.io/")


def edits_of(line: str, value):
    """What a person might change: a word that the line shares with the value, else the line's last word."""
    if value == "" and '""' in line:
        yield '""', '"x"', line.index('""')
    words, text = list(re.finditer(r"[A-Za-z0-9]+", line.partition(" #")[0])), str(value).lower()
    for word in [it for it in reversed(words) if it[0].lower() in text] or words[-1:]:
        old = word[0]
        yield old, str(int(old) + 1) if old.isdigit() else OPPOSITES.get(old, f"{old}x"), word.start()


class Trial:
    def __init__(self, options, app, position, path, value, names):
        self.options, self.app, self.path, self.value, self.names = options, app, path, value, names
        self.obj = app.objects[position]
        self.question = (app.name, f"{self.obj['kind']}/{self.obj['metadata']['name']}", format_path(path))

    def run(self) -> str:
        report = undry.explain_app(*self.question, options=self.options)
        if not report["origins"]:
            return "unknown"
        first = report["origins"][0]
        if first["external"]:
            return "in another repository"
        together = first["role"] == "sets-together"
        named = [it for it in report["origins"] if it["role"] == "sets-together"] if together else [first]
        files = {it["file"]: (self.options.directory / it["file"]).read_text() for it in named}
        line = files[first["file"]].split("\n")[first["line"] - 1]
        tries = [(": ", ": x", line.index(": "))] if first["role"] == "computes" else edits_of(line, self.value)
        for old, new, start in tries:
            try:
                for origin in named:
                    self._edit(origin, old, new, start if origin is first else 0)
                if self._has_changed():
                    return "right, with the lines that must match it" if together else "right"
            finally:
                for name, text in files.items():
                    (self.options.directory / name).write_text(text)
        return "wrong"

    def _edit(self, origin, old, new, start):
        file = self.options.directory / origin["file"]
        lines = file.read_text().split("\n")
        line = lines[origin["line"] - 1]
        lines[origin["line"] - 1] = line[:start] + line[start:].replace(old, new, 1)
        file.write_text("\n".join(lines))

    def _has_changed(self) -> bool:
        """A render that fails, or a field that is gone, is no change."""
        rendered = self._render(self.app.name)
        if not rendered:
            renamed = {app.name for app in undry.list_apps(options=self.options).apps} - self.names
            rendered = [
                app for name in difflib.get_close_matches(self.app.name, renamed, 1) for app in self._render(name)
            ]
        objects = rendered[0].objects if rendered else None
        if not objects or len(objects) != len(self.app.objects):
            return False
        found = max(objects, key=lambda obj: len(set(map(repr, fields(obj))) & set(map(repr, fields(self.obj)))))
        try:
            for step in self.path:
                found = found[step.position if isinstance(step, Item) else step]
        except (LookupError, TypeError):
            return False
        return found != self.value

    def _render(self, name):
        return undry.render_apps(options=msgspec.structs.replace(self.options, apps=(name,))).apps


def run(folders: list[Path], count: int, seed: int) -> dict[tuple[str, ...], str]:
    """The outcome of each question. Every repository gets the same share of them."""
    chooser, outcomes = random.Random(seed), {}
    for folder in folders:
        options = undry.Options(directory=folder, offline=True)
        apps = undry.render_apps(options=options).apps
        names = {app.name for app in apps}
        found = [(app, at, *it) for app in apps for at, obj in enumerate(app.objects or ()) for it in fields(obj)]
        found = [it for it in found if can_be_edited(it[0].objects[it[1]], it[2])]
        for chosen in chooser.sample(found, count // len(folders)):
            trial = Trial(options, *chosen, names)
            outcomes[trial.question] = trial.run()
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fields", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repository", type=Path, help="a scratch clone, whose files are edited and put back")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = run([args.repository] if args.repository else repositories(Path(scratch)), args.fields, args.seed)
    for question, outcome in outcomes.items():
        if outcome != "right":
            print(f"{outcome}: {' '.join(question)}")
    print(dict(Counter(outcomes.values())))
    return int("wrong" in outcomes.values())


if __name__ == "__main__":
    sys.exit(main())
