"""Topic files: cases above the marker, written by us, and Argo CD's answers below it."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import yaml

FOLDER = Path(__file__).parent / "cases"
MARKER = "--- # Argo CD's answers, written by `python -m tests.system.parity.record`\n"
INPUT_KEYS = {"files", "history", "repos", "metadata", "source", "sources", "spec", "appset"}
INPUT_KEYS |= {"settings", "resources", "applied", "plugins", "parent", "created"}
JUDGING_KEYS = {"fails", "warns", "unordered", "args"}


@dataclass(frozen=True)
class Case:
    topic: str
    name: str
    fields: dict
    answer: dict | None

    def __str__(self) -> str:
        return f"{self.topic}/{self.name}"

    def get(self, key: str, default=None):
        return self.fields.get(key, default)

    @cached_property
    def digest(self) -> str:
        """Names the question, so that an edit without a new recording is noticed."""
        inputs = {key: value for key, value in self.fields.items() if key in INPUT_KEYS}
        return hashlib.sha256(json.dumps([self.name, inputs], sort_keys=True, default=repr).encode()).hexdigest()[:10]

    @property
    def changes_lab(self) -> bool:
        return not self.fields.keys().isdisjoint({"settings", "resources", "plugins", "created"})


def read_topic(file: Path) -> list[Case]:
    questions, _, recorded = file.read_text(encoding="utf-8").partition(MARKER)
    topic, answers = yaml.load(questions, yaml.CSafeLoader), json.loads(recorded or "{}")
    cases = []
    for name, own in topic["cases"].items():
        assert not (unknown := own.keys() - INPUT_KEYS - JUDGING_KEYS), f"{file.stem}/{name}: unknown {unknown}"
        fields = topic.get("defaults", {}) | own | {"files": topic.get("files", {}) | own.get("files", {})}
        cases.append(Case(file.stem, name, fields, answers.get(name)))
    return cases


def all_cases() -> list[Case]:
    return [case for file in sorted(FOLDER.glob("*.yaml")) for case in read_topic(file)]


def format_answer(name: str, answer: dict) -> str:
    """One object a line, so that a change in Argo CD's answer makes a readable diff."""
    parts = [f'"question": "{answer["question"]}"']
    if "error" in answer:
        parts.append(f'"error":\n  {json.dumps(answer["error"])}')
    if "objects" in answer:
        lines = ",".join(f"\n  {json.dumps(obj, sort_keys=True)}" for obj in answer["objects"])
        parts.append(f'"objects": [{lines}]')
    return f"{json.dumps(name)}: {{{', '.join(parts)}}}"


def write_answers(file: Path, fresh: dict[str, dict]) -> None:
    entries = []
    for case in read_topic(file):
        if answer := fresh.get(case.name, case.answer):
            entries.append(format_answer(case.name, answer))
    questions = re.sub(r"\n*\Z", "\n\n", file.read_text(encoding="utf-8").partition(MARKER)[0], count=1)
    file.write_text(questions + MARKER + "{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")
