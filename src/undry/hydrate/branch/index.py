"""`undry.index`: what undry owns on a branch and what each path was made from. See docs/formats.md."""

from functools import cached_property

import msgspec

from undry.hydrate.branch.paths import INDEX, Sha, is_clean_path
from undry.model.problems import InputError, Origin

# Version 2 adds holds. An index without any is written as version 1, which older releases can still work with.
INDEX_VERSION = 2


class Basis(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """Enough to load the same fleet again: the commit that defines the apps, and what each ref named."""

    commit: Sha
    refs: dict[str, Sha] = {}
    """By `repository@revision`. The repository is left out for the one that defines the apps."""
    roots: tuple[str, ...] = ()
    """The PATH arguments, relative to the repository."""


class AppHold(msgspec.Struct, frozen=True):
    since: str
    by: str = ""
    reason: str = ""

    def __str__(self) -> str:
        by, reason = self.by and f" by {self.by}", self.reason and f": {self.reason}"
        return f"held since {self.since[:10]}{by}{reason}"


class Entry(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    app: str
    """`instance/namespace/name` of the owner."""
    dry_sha: Sha
    """The dry commit at which the manifest last changed."""
    blob: Sha
    defined_in: str = ""
    """The repository that defines the app. Only a run from there may prune the path."""
    project: str = ""
    parent: str = ""
    ancestors: tuple[str, ...] = msgspec.field(default=(), name="forebears")
    """The apps above the parent, nearest first."""
    root_file: str = ""
    """The file that defines the topmost of these, or else the app, or the ApplicationSet that makes it."""
    file: str = ""
    """The file that defines the app itself."""
    clusters: tuple[str, ...] = ()
    """The clusters that had to be known for the app to be found."""
    key: str = ""
    dry_key: str = ""
    """A hash of the committed inputs alone, by which a change with no dry cause is known."""
    digest: str = ""
    """What `undry diff` reports as `before` or `after` for this output."""
    masked_digest: str | None = None
    """With generated values, the hash of the other masked ones. The manifest holds them all."""
    tools: dict[str, str] = {}
    revisions: dict[str, str] = {}
    """What each source outside the dry commit resolved to."""
    foreign_readme: bool = False
    """Someone else put a README there first, so it is neither written nor pruned."""
    basis: Basis | None = None
    """The revisions that this path was rendered from. Present only if a later commit skipped the path."""
    hold: AppHold | None = None
    """On the entry's own line, so that git cannot merge a change to the app past a hold that it does not know of."""


class Index(msgspec.Struct, frozen=True, rename="camel", dict=True):
    branch: str = ""
    """The branch this was written to. A copy that was promoted to a sync branch still names the staging branch."""
    basis: Basis | None = None
    mixed: bool = False
    """Whether some paths stand for another dry commit than the root metadata names."""
    paths: dict[str, Entry] = {}
    sync_branch: str = ""
    """The branch that Argo CD syncs these paths from. Older releases did not record it."""

    @cached_property
    def holds(self) -> dict[str, AppHold]:
        return {path: entry.hold for path, entry in self.paths.items() if entry.hold}


class _Version(msgspec.Struct):
    version: int


def encode_index(index: Index) -> bytes:
    """JSON with one line for each path, so that a commit's diff shows only the apps that changed."""

    def dump(value: object) -> bytes:
        return msgspec.json.encode(value, order="deterministic")

    lines = b",\n".join(b"    %s: %s" % (dump(path), dump(index.paths[path])) for path in sorted(index.paths))
    fields = {"version": INDEX_VERSION if index.holds else 1, "branch": index.branch, "syncBranch": index.sync_branch}
    fields |= {"basis": index.basis, "mixed": index.mixed}
    head = b"".join(b"  %s: %s,\n" % (dump(name), dump(value)) for name, value in fields.items())
    return b'{\n%s  "paths": {\n%s\n  }\n}\n' % (head, lines)


def parse_index(content: bytes, branch: str) -> Index:
    at = Origin(f"{branch}:{INDEX}")
    repair = f"restore {INDEX} from the branch's history, or delete it: the next hydration writes a new one"
    try:
        version = msgspec.json.decode(content, type=_Version).version
        if not 1 <= version <= INDEX_VERSION:
            message = f"the index has format version {version}, and this undry reads up to version {INDEX_VERSION}"
            raise InputError(message, at=at, hint="upgrade undry")
        index = msgspec.json.decode(content, type=Index)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"the index is damaged: {error}", at=at, hint=repair) from error
    for path in index.paths:
        if not is_clean_path(path):
            raise InputError(f"the index is damaged: {path!r} is not a folder on the branch", at=at, hint=repair)
    return index
