"""What `helm dependency build` does (Helm's pkg/downloader/manager.go), with the downloads made by us."""

from pathlib import Path
from typing import Any

import msgspec

from undry.golang.yaml.reader import YamlError, load
from undry.model.objects import dig, text_at
from undry.model.problems import Code, InputError, MissingInputError
from undry.model.resources.chart import Dependency, lock_digests, parse_dependencies
from undry.render.plan import Request
from undry.render.sandbox.closure import Closure
from undry.render.sandbox.run import run_tool
from undry.sources.tools.finder import Tool
from undry.sources.tree import Entry, clean, file_entry, join

_LOCKS = ("Chart.lock", "requirements.lock")
_STAGING = ".undry-dependencies"
_RENEW = "renew it with `helm dependency update`"


class Dependencies:
    """Those of one chart that has some missing from charts/. Making this adds all of them to `closure`."""

    def __init__(self, request: Request, closure: Closure, file: str) -> None:
        """`file` is the name of the one that declares them."""
        self._request, self._closure, self._file = request, closure, file
        self._at = request.origin(join(request.folder, file))
        self.warnings: list[tuple[str, str]] = []
        # The repositories that Helm insists on knowing by name before it builds from a lock.
        self.locked_repositories: list[str] = []
        declared = [self._with_url(it) for it in parse_dependencies(self._read(file), self._at)]
        chosen = self._locked(declared) or declared
        self._local = [it for it in chosen if not it.repository or it.repository.startswith("file://")]
        for dependency in self._local:
            self._add_local(dependency)
        self._archives = dict(self._download(it) for it in chosen if it not in self._local)
        # Kept aside, because Helm deletes the archives in charts/ that it did not make itself.
        closure.extra |= {f"{_STAGING}/{name}": entry for name, entry in self._archives.items()}

    def build(self, root: Path, helm: Tool) -> None:
        """Fill charts/ in an export of the closure."""
        chart = root / self._request.folder
        charts, waiting = chart / "charts", root.with_name(f"{root.name}-archives")
        if self._archives:
            (root / _STAGING).rename(waiting)
        if self._local:
            self._build_local(chart, helm)
        else:
            # Helm deletes the archives that it did not just download.
            for outdated in filter(Path.is_file, charts.glob("*.tgz")):
                outdated.unlink()
        try:
            charts.mkdir(exist_ok=True)
            for name in self._archives:
                (waiting / name).replace(charts / name)
        except OSError as error:
            raise InputError(f"cannot put dependencies in charts/: {error.strerror}", at=self._at) from None

    def _build_local(self, chart: Path, helm: Tool) -> None:
        """Helm packs the `file://` charts itself, shown a chart that depends on nothing else."""
        aside = {chart / name: chart / f".{name}.undry" for name in ("Chart.yaml", "requirements.yaml", *_LOCKS)}
        for path, hidden in aside.items():
            if path.exists():
                path.rename(hidden)
        # Nothing of the chart's own is kept, since Helm would also read `Dependencies`, which we have not checked.
        reduced = {"apiVersion": "v2", "name": "parent", "version": "1.0.0", "dependencies": self._local}
        (chart / "Chart.yaml").write_bytes(msgspec.json.encode(reduced))
        hint = f"correct the dependencies in {self._file}; if there is a lock, {_RENEW}"
        run_tool(self._closure.workspace, helm, ["dependency", "build", "--skip-refresh"], chart, hint=hint)
        for path, hidden in aside.items():
            path.unlink(missing_ok=True)
            if hidden.exists():
                hidden.rename(path)

    def _read(self, name: str) -> Any:
        path = join(self._request.folder, name)
        try:
            return load(self._closure.tree.read(path) or b"")
        except YamlError as error:
            at = self._request.origin(path, error.line)
            raise InputError(f"{name} is not valid YAML: {error.message}", at=at, hint=_RENEW) from None

    def _with_url(self, dependency: Dependency) -> Dependency:
        written = dependency.repository
        if not written or ("://" in written and not written.startswith(("@", "alias:"))):
            return dependency
        if not written.startswith(("@", "alias:")):
            message = f"the repository {written!r} of the dependency {dependency.name!r} is not a URL"
            raise InputError(message, at=self._at, hint="start it with https://, oci://, file:// or @")

        name = written.removeprefix("@").removeprefix("alias:")
        url = self._request.context.services.credentials.chart_repository_named(name) or self._url_in_git(name)
        if not url:
            hint = f"run `helm repo add {name} URL`, or pass its repository Secret with --repo-creds FILE"
            raise MissingInputError(
                f"the chart repository named {name!r} is not known",
                at=self._at,
                hint=hint,
                code=Code.MISSING_CREDENTIALS,
            )
        return msgspec.structs.replace(dependency, repository=url)

    def _url_in_git(self, name: str) -> str:
        """Only the URL is taken from a Secret in the repository, never a password."""
        from undry.model.resources.cluster import secret_fields

        secrets = map(secret_fields, self._request.context.catalog.of_kind("Secret"))
        return next((it.get("url", "") for it in secrets if it.get("name") == name and it.get("type") == "helm"), "")

    def _locked(self, declared: list[Dependency]) -> list[Dependency]:
        children = self._closure.tree.children(self._request.folder)
        if not (name := next((name for name in reversed(_LOCKS) if name in children), None)):
            return []
        lock, at = self._read(name), self._request.origin(join(self._request.folder, name))
        locked = parse_dependencies(lock, at)
        digest, helm_2_digest = lock_digests(declared, locked)
        is_old = text_at(self._read("Chart.yaml"), "apiVersion") in ("", "v1")
        if dig(lock, "digest") not in (digest, helm_2_digest if is_old else digest):
            raise InputError(f"{name} is out of sync with {self._file}", at=at, hint=_RENEW)
        self.locked_repositories = sorted({it.repository for it in locked if it.repository.startswith("http")})
        for url in self.locked_repositories:
            # getHelmDependencyRepos registers only the https repositories of Chart.yaml.
            if url.startswith("http://") or self._file != "Chart.yaml":
                hint = "use https and Chart.yaml, name the repository with @, or remove the lock"
                self.warnings.append((f"Argo CD may fail on {name} with 'no repository definition'", hint))
        return locked

    def _add_local(self, dependency: Dependency) -> None:
        path = dependency.repository.removeprefix("file://")
        if path.startswith("/"):
            message = f"the dependency {dependency.name!r} has an absolute path"
            raise InputError(message, at=self._at, hint="use file://../ and stay inside")
        if ".." in dependency.name.split("/"):
            raise InputError(f"the dependency {dependency.name!r} has a path for a name", at=self._at, hint="rename it")
        if dependency.repository:
            self._closure.add(clean(path, self._request.folder))

    def _download(self, dependency: Dependency) -> tuple[str, Entry]:
        from undry.sources.charts.published import published_chart

        if not dependency.version:
            raise InputError(f"the dependency {dependency.name!r} has no version", at=self._at, hint="set one")
        view = self._request.context.view
        chart = published_chart(view, dependency.repository, dependency.name, dependency.version)
        archive = view.edits.file(file_entry(chart.digest, chart.archive))
        return f"{dependency.name}-{chart.version}.tgz".replace("/", "-"), archive
