"""Argo CD's optional parts: plugin servers, and the ApplicationSet controller."""

import contextlib
import json
from collections.abc import Iterator
from typing import NamedTuple

from tools.conda import locked
from tools.lab.base import Json, RefusedError, wait
from tools.lab.cluster import Cluster, collection
from tools.lab.services import PLUGIN_SERVER, SET_CONTROLLER, SOCKETS


class Created(NamedTuple):
    applications: list[Json]
    # Why some or all Applications are missing.
    error: str


class Controllers(Cluster):
    def start_plugin(self, definition: Json) -> str:
        """Run a sidecar for a ConfigManagementPlugin. From now on its `discover` rule is put to every app."""
        version = definition["spec"].get("version")
        name = definition["metadata"]["name"] + (f"-{version}" if version else "")
        self.stop_plugin(name)
        folder = self.run / "plugins" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "plugin.yaml").write_text(json.dumps(definition))
        process, argv = f"{PLUGIN_SERVER}-{name}", ["argocd", f"--config-dir-path={folder}"]
        self.spawn(process, argv, {"ARGOCD_BINARY_NAME": PLUGIN_SERVER, "ARGOCD_CMP_WORKDIR": str(folder)})
        self.await_ready(process, (self.run / SOCKETS / f"{name}.sock").stat)
        return name

    def stop_plugin(self, name: str) -> None:
        self.stop(f"{PLUGIN_SERVER}-{name}")
        (self.run / SOCKETS / f"{name}.sock").unlink(missing_ok=True)

    @contextlib.contextmanager
    def plugins(self, *definitions: Json) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for definition in definitions:
                stack.callback(self.stop_plugin, self.start_plugin(definition))
            yield

    def reconcile(self, application_set: Json) -> Created:
        """What the controller makes of an ApplicationSet. It starts on first use, and nothing stays in the cluster."""
        name = application_set["metadata"]["name"]

        def verdict() -> Json | None:
            if not self.pid(SET_CONTROLLER):
                raise RefusedError("the ApplicationSet controller crashed")
            conditions = self.get("ApplicationSet", name).get("status", {}).get("conditions", [])
            return next((entry for entry in conditions if entry["type"] == "ErrorOccurred"), None)

        def owned() -> list[Json]:
            apps = self.kube("GET", collection("Application"))["items"]
            return [app for app in apps if any(o["uid"] == uid for o in app["metadata"].get("ownerReferences", ()))]

        def finished() -> bool:
            # A refused Application is reported before the others are created.
            log = (self.run / f"{SET_CONTROLLER}.log").read_bytes()[start:]
            found = verdict()
            return bool(found) and (found["reason"] != "ApplicationValidationError" or b"end reconcile" in log)

        with locked(self.root / "sets.lock"):
            if not self.pid(SET_CONTROLLER):
                self.start(SET_CONTROLLER)
            start = (self.run / f"{SET_CONTROLLER}.log").stat().st_size
            uid = self.kube("POST", collection("ApplicationSet"), application_set)["metadata"]["uid"]
            try:
                wait("the ApplicationSet controller", finished, 60)
                outcome, apps = verdict() or {}, owned()
            finally:
                self.delete("ApplicationSet", name)
                # The lab has no garbage collector.
                for app in owned():
                    path = f"{collection('Application')}/{app['metadata']['name']}"
                    self.kube("PATCH", path, {"metadata": {"finalizers": None}})
                    self.kube("DELETE", path)
        kept = ("name", "namespace", "labels", "annotations", "finalizers")
        head = {"apiVersion": application_set["apiVersion"], "kind": "Application"}
        made = [
            head | {"metadata": {k: v for k, v in app["metadata"].items() if k in kept}, "spec": app["spec"]}
            for app in apps
        ]
        return Created(made, outcome["message"] if outcome["status"] == "True" else "")
