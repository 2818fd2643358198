"""Making sure that kyverno loads every policy. Left alone, it skips what it cannot read and reports success."""

import re
from collections.abc import Iterator
from pathlib import Path

# kyverno's own choice of files, less those that often lie among policies and are none.
_SUFFIXES = (".yaml", ".yml", ".json")
_OTHER_FILES = re.compile(r"kustomization|kyverno-test|chainsaw-test|artifacthub-.*")
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_COMPLAINT = re.compile(r"(?m)^\S+ (?:ERR \S+ > |.* > (?=skipping invalid YAML))(.*?)(?: logger=.*)?$")
_RULE_COUNT = re.compile(r"Applying (\d+) policy rule")
# No policy is for this kind, so a run on it only loads them.
NO_RESOURCE = "apiVersion: undry.dev/v1\nkind: Nothing\nmetadata: {name: nothing}\n"


def policy_files(path: Path) -> Iterator[Path]:
    """Named one by one, since one file that is no policy makes kyverno drop its whole folder."""
    if not path.is_dir():
        yield path
        return
    for entry in sorted(path.iterdir()):
        is_policy = entry.suffix in _SUFFIXES and not _OTHER_FILES.fullmatch(entry.stem)
        if not entry.name.startswith(".") and (is_policy or (entry.is_dir() and not entry.is_symlink())):
            yield from policy_files(entry)


def loading_faults(output: str) -> list[str]:
    """From all that `kyverno apply -v 3` printed."""
    plain = _COLOURS.sub("", output)
    if complaints := _COMPLAINT.findall(plain):
        return list(dict.fromkeys(complaints))
    count = _RULE_COUNT.search(plain)
    return [] if count and int(count[1]) else ["they have no rule" if count else plain.strip()]
