"""The files that a source reads, as inputs."""

import contextlib
from collections.abc import Iterator

from undry.explain.inputs import InFile, Input, Rank, text_of
from undry.model.resources.source import Helm, Source
from undry.render.application import SourcePlan
from undry.render.helm.values import ValueFile, locate, value_files
from undry.render.kustomize.kustomization import KUSTOMIZATION_FILES
from undry.render.overrides import override_files
from undry.render.sandbox.closure import Closure
from undry.sources.repo_view import RepoView, Snapshot
from undry.sources.tree import Entry, Tree, read_all
from undry.sources.web.archives import DAMAGED, members
from undry.sources.web.urls import public_url

_NEVER_RENDERED = (".helmignore", "Chart.lock", "requirements.lock")


def named_value_files(source: SourcePlan) -> list[ValueFile]:
    """The value files and then the file parameters, in Helm's order."""
    if source.type != "helm":
        return []
    request, helm = source.request, source.request.source.helm or Helm()
    given = (locate(request, it.path, "fileParameters", index) for index, it in enumerate(helm.file_parameters))
    return [*value_files(request, helm), *given]


def source_inputs(source: SourcePlan) -> list[Input]:
    request = source.request
    view, tree = request.context.view, request.snapshot.tree
    found: dict[tuple[str, str, tuple[str, ...]], Input] = {}

    def add(*inputs: Input) -> None:
        for it in inputs:
            assert isinstance(it.place, InFile)
            found.setdefault((it.place.root, it.place.path, it.place.members), it)

    for position, file in reversed(list(enumerate(named_value_files(source)))):
        if file.entry:
            root = (file.snapshot.tree.id, file.path) if file.snapshot else (file.entry.id, "")
            name = file.path if file.snapshot else public_url(file.path)
            where = describe_snapshot(view, file.source, file.snapshot) if file.snapshot else "a download"
            text = text_of(file.entry.read())
            add(Input(InFile(*root, file.entry), text, Rank.VALUES + position, name, where, holds_values=True))
    where = describe_snapshot(view, request.source, request.snapshot)
    for path in override_files(request):
        add(*file_input(tree, path, Rank.APPLICATION + 1, where))
    add(*(it for it in closure_inputs(source) if not it.name.endswith(("NOTES.txt", "values.schema.json"))))
    return list(found.values())


def closure_inputs(source: SourcePlan) -> Iterator[Input]:
    """The files of its chart, kustomization or folder, also those inside archives."""
    request = source.request
    where = describe_snapshot(request.context.view, request.source, request.snapshot)
    return _closure_inputs(source, source.plan.inputs[0], where, "")


def file_input(tree: Tree, path: str, rank: int, external: str = "") -> list[Input]:
    """One input, or none if there is no such file."""
    real, entry = tree.resolve(path)
    if not entry or not entry.is_file:
        return []
    return [Input(InFile(tree.id, real, entry), text_of(entry.read()), rank, real, external)]


def describe_snapshot(view: RepoView, source: Source, snapshot: Snapshot) -> str:
    """Nothing for the revision that is being looked at."""
    if snapshot.tree.id == view.tree.id:
        return ""
    if source.chart:
        return f"the chart {source.chart} {snapshot.revision} of {public_url(source.repo_url)}"
    return f"{public_url(source.repo_url)} at {source.target_revision or 'HEAD'}"


def closure_files(closure: Closure) -> dict[str, Entry]:
    """By real path, without what is laid over the tree."""
    files: dict[str, Entry] = {}
    for top, found in closure.entries.items():
        below = closure.tree.walk(top) if found.is_folder else [(top, found)]
        files |= {path: entry for path, entry in below if entry.is_file}
    return files


def _closure_inputs(source: SourcePlan, closure: Closure, external: str, prefix: str) -> Iterator[Input]:
    files = closure_files(closure)
    contents = {entry.id: content for entry, content in read_all(files.values())}
    for path, entry in files.items():
        yield from _inputs(source, InFile(closure.tree.id, path, entry), prefix + path, contents[entry.id], external)
    for path, entry in closure.extra.items():
        if path.endswith(".tgz"):
            name = f"charts/{path.rpartition('/')[2]}"
            yield from _inputs(source, InFile(entry.id, "", entry), name, entry.read(), "a downloaded dependency")
    for top, graft in closure.grafts.items():
        is_chart = "Chart.yaml" in graft.tree.children("")
        where, start = ("a downloaded chart", f"{top}/") if is_chart else ("a remote base", "")
        yield from _closure_inputs(source, graft, where, start)


def _inputs(source: SourcePlan, place: InFile, name: str, content: bytes, external: str) -> Iterator[Input]:
    if name.endswith(".tgz"):
        with contextlib.suppress(*DAMAGED):
            for member, held in members(content, name, source.request.context.services.limits):
                inner = place._replace(members=(*place.members, member.name))
                yield from _inputs(source, inner, f"{name}/{member.name}", held, external or "a packed chart")
    elif not name.endswith(_NEVER_RENDERED) and "\0" not in (text := text_of(content)):
        rank, is_read = _rank(source, name)
        is_values = name.rpartition("/")[2].startswith("values") and source.plan.templated
        yield Input(place, text, rank, name, external, holds_values=is_values, is_read=is_read)


def _rank(source: SourcePlan, path: str) -> tuple[int, bool]:
    """The rank, and whether the tool is known to read the file."""
    folder, _, name = path.rpartition("/")
    own = source.request.folder
    if source.plan.templated and not {"templates", "crds"}.isdisjoint(folder.removeprefix(own).split("/")):
        return Rank.TEMPLATE, True
    if source.type == "helm":
        if name in ("values.yaml", "Chart.yaml"):
            return (Rank.DEFAULTS if folder == own and name == "values.yaml" else Rank.BASE), True
        return Rank.DEFAULTS, False
    if path in source.plan.manifests and name not in KUSTOMIZATION_FILES:
        return Rank.BASE, True
    return (Rank.VALUES if folder == own else Rank.DEFAULTS), True
