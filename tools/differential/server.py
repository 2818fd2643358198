"""The API server's answers. A mutation is a dry run wherever that gives the same answer."""

import http.client
import json
import ssl
import time
from pathlib import Path
from urllib.parse import quote

import yaml

from tools.differential.mutations import Json
from tools.lab.base import HOST, LabError
from tools.lab.services import Services

GATE_CRD = Path(__file__).with_name("gate-crd.yaml")
_APPLY = "application/apply-patch+yaml"


class Server:
    """One open connection, since a handshake costs more than an answer."""

    def __init__(self, lab: Services, namespace: str) -> None:
        context = ssl.create_default_context(cafile=lab.run / "ca.pem")
        self._connection = http.client.HTTPSConnection(HOST, lab.state["kube"], context=context, timeout=60)
        self._token = (lab.run / "tokens.csv").read_text().partition(",")[0]
        self._resources: dict[tuple[str, str], Json] = {}
        self.namespace = namespace
        self.store({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
        self.store(yaml.safe_load(GATE_CRD.read_text()))

    def close(self) -> None:
        self._connection.close()

    def create(self, obj: Json) -> str:
        """Why the object cannot be created, or nothing."""
        status, answer = self._send("POST", f"{self._collection(obj)}?dryRun=All&fieldValidation=Strict", obj)
        if status < 300 and obj["kind"] == "Service":
            # A dry run does not allocate node ports, and so takes any.
            status, answer = self._send("POST", self._collection(obj), obj)
            if status < 300:
                self.remove(answer)
        if status < 300 and not obj.get("metadata", {}).get("name"):
            # The server makes up a name for a LimitRange.
            return "an object cannot be applied without a name"
        # That it exists is said only of a valid object.
        return "" if status < 300 or answer.get("reason") == "AlreadyExists" else answer["message"]

    def update(self, obj: Json) -> str:
        """Why the object cannot be applied on the server's side, or nothing."""
        status, answer = self._send("PATCH", self._apply_path(obj) + "&dryRun=All", obj, _APPLY)
        return "" if status < 300 else answer["message"]

    def store(self, obj: Json) -> None:
        status, answer = self._send("PATCH", self._apply_path(obj), obj, _APPLY)
        if status >= 300:
            raise LabError(answer["message"])
        if obj["kind"] == "PersistentVolumeClaim":
            # As a provisioner would. Only a bound claim can grow.
            bound = {"status": {"phase": "Bound", "capacity": obj["spec"]["resources"]["requests"]}}
            path = f"{self._collection(obj)}/{obj['metadata']['name']}/status"
            self._send("PATCH", path, bound, "application/merge-patch+json")

    def remove(self, obj: Json) -> None:
        path = f"{self._collection(obj)}/{quote(obj['metadata']['name'])}"
        self._send("DELETE", path, None)
        self._send("PATCH", path, {"metadata": {"finalizers": None}}, "application/merge-patch+json")

    def _apply_path(self, obj: Json) -> str:
        return f"{self._collection(obj)}/{quote(obj['metadata']['name'])}?fieldManager=differential&force=true"

    def _collection(self, obj: Json) -> str:
        version, kind = obj["apiVersion"], obj["kind"]
        root = f"/apis/{version}" if "/" in version else f"/api/{version}"
        # A new CRD takes a moment to be served.
        for _ in range(50):
            if resource := self._resources.get((version, kind)):
                scope = f"/namespaces/{self.namespace}" if resource["namespaced"] else ""
                return f"{root}{scope}/{resource['name']}"
            listed = self._send("GET", root, None)[1].get("resources", [])
            self._resources |= {(version, it["kind"]): it for it in listed if "/" not in it["name"]}
            time.sleep(0 if (version, kind) in self._resources else 0.2)
        raise LabError(f"the server has no {version} {kind}")

    def _send(self, method: str, path: str, body: Json | None, media: str = "application/json") -> tuple[int, Json]:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media}
        self._connection.request(method, path, json.dumps(body) if body else None, headers)
        try:
            reply = self._connection.getresponse()
        except http.client.RemoteDisconnected:
            # A few invalid objects make its handler panic.
            self._connection.close()
            return 500, {"message": "the server hung up"}
        text = reply.read()
        return reply.status, json.loads(text) if text.startswith(b"{") else {"message": text.decode()}
