"""Turn a case into repositories and documents, the same for Argo CD and for undry."""

import json
import re
from pathlib import Path

from tests.support.documents import application, config_map
from tests.support.repos import Repo, Symlink, make_repo, write_files
from tests.system.parity.cases import Case

MAIN = "repo"
CHILD = "children/app.yaml"
PLACEHOLDER = re.compile(r"<(url|sha|short)(?::([^>]+))?>")


class Scene:
    def __init__(self, case: Case, root: Path) -> None:
        self.case, self.root = case, root
        self.folders: dict[str, Path] = {}
        for name, fields in case.get("repos", {}).items():
            self.build(name, fields)
        child = {CHILD: json.dumps(self.document())} if "parent" in case.fields else {}
        self.repo = self.build(MAIN, case.fields | {"files": case.get("files") | child})

    def url(self, name: str = MAIN) -> str:
        # Argo CD caches by URL, so each version of each case gets its own.
        return f"https://git.example.com/{self.case.digest}/{name}.git"

    def fill(self, text: str) -> str:
        def value(match: re.Match) -> str:
            if match[1] == "url":
                return self.url(match[2] or MAIN)
            name, _, revision = (match[2] or "HEAD").rpartition(":")
            return Repo(self.root / (name or MAIN)).sha(f"{revision}^{{commit}}")[: 40 if match[1] == "sha" else 8]

        return PLACEHOLDER.sub(value, text)

    def content(self, entry):
        match entry:
            case str():
                return self.fill(entry).encode()
            case {"symlink": target}:
                return Symlink(target)
            case {"configMap": name}:
                return config_map(name)
            case {"text": text}:
                text = self.fill(text).replace("\n", entry.get("newline", "\n")) * entry.get("repeat", 1)
                return text.encode(entry.get("encoding", "utf-8"))
        return entry

    def contents(self, fields: dict) -> dict:
        return {path: self.content(entry) for path, entry in fields.get("files", {}).items()}

    def build(self, name: str, fields: dict) -> Repo:
        folder = self.folders[self.url(name)] = self.root / name
        repo = make_repo(folder, url=self.url(name))
        write_files(folder, self.contents(fields))
        for path, other in fields.get("repos", {}).items():
            if at := other.get("submodule"):
                repo.git("clone", "--quiet", self.root / path, at)
                repo.git("submodule", "--quiet", "add", self.url(path), at)
        repo.commit(message="Initial commit")
        for step in fields.get("history", []):
            if branch := step.get("branch"):
                repo.git("switch", "--quiet", *([] if f"refs/heads/{branch}" in repo.refs() else ["--create"]), branch)
            if "files" in step:
                repo.commit(self.contents(step))
            if tag := step.get("tag"):
                repo.tag(tag, annotated=step.get("annotated", False))
        if fields.get("history"):
            repo.switch("main")
        return repo

    def document(self) -> dict:
        """The Application or ApplicationSet under test."""
        case, here = self.case, {"repoURL": "<url>"}
        document = application(case.name)
        document["metadata"] |= case.get("metadata", {})
        document["spec"]["destination"]["namespace"] = "target"
        if "source" in case.fields:
            document["spec"]["source"] = here | case.get("source")
        if "sources" in case.fields:
            document["spec"]["sources"] = [here | source for source in case.get("sources")]
        document["spec"] |= case.get("spec", {})
        if "appset" in case.fields:
            document |= {"kind": "ApplicationSet", "spec": case.get("appset")}
        return json.loads(self.fill(json.dumps(document)))

    def parent(self) -> dict:
        """The app that applies the one under test."""
        parent = application(f"parent-{self.case.digest}")
        parent["spec"]["source"] = {"repoURL": self.url(), "path": "children"}
        parent["spec"]["syncPolicy"] = {"syncOptions": self.case.get("parent")}
        return parent

    def plugins(self) -> list[dict]:
        head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ConfigManagementPlugin"}
        return [
            head
            | {
                "metadata": {"name": name},
                "spec": spec | {key: {"command": ["sh", "-c", spec[key]]} for key in {"init", "generate"} & set(spec)},
            }
            for name, spec in self.case.get("plugins", {}).items()
        ]

    def surroundings(self) -> list[dict]:
        """Argo CD's settings, and whatever else the case has in the cluster."""
        resources = json.loads(self.fill(json.dumps(self.case.get("resources", []))))
        if settings := self.case.get("settings"):
            labels = {"app.kubernetes.io/part-of": "argocd"}
            metadata = {"name": "argocd-cm", "namespace": "argocd", "labels": labels}
            resources.append(config_map("argocd-cm") | {"metadata": metadata, "data": settings})
        return resources
