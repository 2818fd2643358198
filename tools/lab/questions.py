"""What undry's tests ask the real Argo CD."""

import contextlib
import copy
import json
import re
from collections.abc import Iterator
from pathlib import Path

from tools.conda import locked
from tools.lab.base import IN_CLUSTER, Json, LabError, RefusedError, find, wait
from tools.lab.cluster import collection
from tools.lab.controllers import Controllers, Created
from tools.lab.services import CONTROLLER

REFRESH = "argocd.argoproj.io/refresh"


class Lab(Controllers):
    def map(self, url: str, folder: Path) -> None:
        """Answer requests for `url` from a git repository or a folder of files."""
        self.mappings.add(url, Path(folder))

    def load(self, files: list[Path], kind: str) -> list[Json]:
        """The objects of one kind in YAML or JSON files, parsed by kubectl."""
        self.require("kube-apiserver", "argocd-server")
        flags = [f"--filename={file.resolve()}" for file in files]
        text = self.kubectl("create", "--dry-run=client", "--validate=false", "-ojson", *flags)
        objects = json.loads("[" + text.replace("\n}\n{", "\n},{") + "]")
        if not objects or any(obj["kind"] != kind or "spec" not in obj for obj in objects):
            raise LabError(f"expected only {kind} objects, each with a spec")
        return list(objects)

    def admit(self, application: Json) -> Json:
        """A copy that is aimed at the lab's cluster, whose namespace and project now exist."""
        app = copy.deepcopy(application)
        for url in find([app["spec"].get(key) for key in ("source", "sources", "sourceHydrator")], "repoURL"):
            self.mappings.require(str(url))
        kept = ("name", "namespace", "labels", "annotations")
        app["metadata"] = {"namespace": "argocd"} | {k: v for k, v in app["metadata"].items() if k in kept}
        app.pop("status", None)
        destination = app["spec"].get("destination") or {}
        app["spec"]["destination"] = {"server": IN_CLUSTER, "namespace": destination.get("namespace", "")}
        self.ensure("Namespace", app["metadata"]["namespace"])
        self.ensure_project(app["spec"].get("project") or "default")
        return app

    @contextlib.contextmanager
    def visiting(self, app: Json) -> Iterator[str]:
        """Keep an admitted Application in the cluster for a while. Gives a template for its API paths."""
        name, namespace = app["metadata"]["name"], app["metadata"]["namespace"]
        with locked(self.run / "locks" / f"{namespace}_{name}"):
            old, new = self.put(app)
            try:
                listing = f"v1/applications?name={name}&appNamespace={namespace}"
                version = int(new["metadata"]["resourceVersion"])
                wait(name, lambda: any(int(v) >= version for v in find(self.api(listing)["items"], "resourceVersion")))
                yield f"v1/applications/{name}/{{}}?noCache=true&appNamespace={namespace}"
            finally:
                if old:
                    self.put(old)
                else:
                    self.delete("Application", name, namespace)

    def manifests(self, application: Json) -> list[Json]:
        """What the repo server renders, with tracking annotations and masked Secrets."""
        app = self.admit(application)
        meta = app["metadata"]
        meta["annotations"] = (meta.get("annotations") or {}) | {"argocd.argoproj.io/skip-reconcile": "true"}
        with self.visiting(app) as path:
            return [json.loads(text) for text in self.api(path.format("manifests")).get("manifests") or []]

    def refresh(self, name: str, namespace: str = "argocd") -> Json:
        """Have the controller compare an Application anew, and give it as it then is."""
        patch = {"metadata": {"annotations": {REFRESH: "hard"}}}
        self.kube("PATCH", f"{collection('Application', namespace)}/{name}", patch)
        wait(name, lambda: REFRESH not in self.get("Application", name, namespace)["metadata"].get("annotations", {}))
        return self.get("Application", name, namespace)

    def targets(self, application: Json) -> list[Json]:
        """What the controller would apply: normalized, deduplicated, with namespaces, and in no order."""
        app = self.admit(application)
        app["spec"].pop("syncPolicy", None)
        name, namespace = app["metadata"]["name"], app["metadata"]["namespace"]
        with locked(self.root / "controller.lock"), self.visiting(app) as path:
            self.require(CONTROLLER)
            # The controller normalizes the spec only after its first comparison, so the second is the lasting one.
            self.refresh(name, namespace)
            conditions = self.refresh(name, namespace)["status"].get("conditions", [])
            if errors := [entry["message"] for entry in conditions if entry["type"].endswith("Error")]:
                raise RefusedError("\n".join(errors))
            items = self.api(path.format("managed-resources")).get("items") or []
            return [target for item in items if (target := json.loads(item["targetState"]))]

    def admit_set(self, application_set: Json) -> Json:
        """A copy in a namespace, whose generators stay on this machine."""
        appset = copy.deepcopy(application_set)
        appset["metadata"].setdefault("namespace", "argocd")
        for url in find(list(find(appset["spec"].get("generators"), "git")), "repoURL"):
            if not re.match(r"https?://.*\{\{", str(url)):  # the gateway judges templated http(s) URLs
                self.mappings.require(str(url))
        return appset

    def create(self, application_set: Json) -> Created:
        """The Applications that the controller creates, which validates each, and its complaint about the others."""
        return self.reconcile(self.admit_set(application_set))

    def generate(self, application_set: Json) -> list[Json]:
        if not self.build.has_generate:
            created = self.create(application_set)
            if created.error:
                raise RefusedError(created.error)
            return created.applications
        appset = self.admit_set(application_set)
        meta, generators = appset["metadata"], appset["spec"].get("generators") or []
        spec = appset["spec"].get("template", {}).get("spec", {})
        if "{{" in spec.get("project", ""):  # the API rejects this, but not in a generator's own template
            for body in (body for entry in generators for key, body in entry.items() if key != "selector"):
                body.setdefault("template", {}).setdefault("spec", {}).setdefault("project", spec["project"])
            spec["project"] = "default"
        self.ensure_project(spec.get("project") or "default")
        meta["annotations"] = (meta.get("annotations") or {}) | {"argocd.argoproj.io/application-set-refresh": "true"}
        apps = self.api("v1/applicationsets/generate", {"applicationSet": appset}).get("applications") or []
        head = {"apiVersion": appset["apiVersion"], "kind": "Application"}
        return [head | {"metadata": app["metadata"], "spec": app["spec"]} for app in apps]

    def child(self, parent: Json, name: str) -> Json:
        """An Application as it is in the cluster once `parent` has synced it. It is taken out again."""
        app = self.admit(parent)
        app["operation"] = {"sync": {"syncOptions": app["spec"].get("syncPolicy", {}).get("syncOptions", [])}}

        def outcome() -> Json:
            status = self.get("Application", app["metadata"]["name"]).get("status", {})
            return dict(status.get("operationState", {}))

        with locked(self.root / "controller.lock"), self.visiting(app):
            wait("the sync", lambda: outcome().get("finishedAt") or self.require(CONTROLLER))
            if outcome()["phase"] != "Succeeded":
                raise RefusedError(outcome()["message"])
            found = self.get("Application", name)
            self.delete("Application", name)
            return found

    def hydrate(self, applications: list[Json]) -> list[Json]:
        """Run the source hydrator. Gives each Application's `name`, `drySHA` and `hydratedSHA`."""
        if not all(app["spec"].get("sourceHydrator") for app in applications):
            raise LabError("every Application needs spec.sourceHydrator")
        apps = [self.admit(app) for app in applications]
        results: dict[str, Json] = {}

        def finished(meta: Json) -> bool:
            status = self.get("Application", meta["name"], meta["namespace"]).get("status", {})
            operation = results[meta["name"]] = status.get("sourceHydrator", {}).get("currentOperation", {})
            return operation.get("phase") in ("Hydrated", "Failed")

        with locked(self.root / "controller.lock"):
            self.require(CONTROLLER)
            # A branch is hydrated once per dry commit, so the controller has to meet all the apps together.
            self.stop(CONTROLLER)
            try:
                for app in apps:
                    self.put(app)
            finally:
                self.start(CONTROLLER)
            for meta in (app["metadata"] for app in apps):
                wait("the hydrator", lambda meta=meta: finished(meta) or self.require(CONTROLLER), 600)
        if failed := [f"{name}: {op['message']}" for name, op in results.items() if op["phase"] == "Failed"]:
            raise RefusedError("\n".join(failed))
        return [
            {"name": name, "drySHA": op["drySHA"], "hydratedSHA": op["hydratedSHA"]} for name, op in results.items()
        ]
