"""Starting the lab, and talking to its two APIs."""

import contextlib
import json
import ssl
from pathlib import Path
from urllib import error, request

from tools.conda import locked
from tools.lab.base import HOST, Json, RefusedError
from tools.lab.builds import DEFAULT_VERSION, build_of
from tools.lab.crds import SHORT_NAMES, find_crds, find_crds_of, schemaless_crd
from tools.lab.services import CONTROLLER, SERVICES, Services


def send(query: request.Request, context: ssl.SSLContext | None = None) -> Json:
    opener = request.build_opener(request.ProxyHandler({}), request.HTTPSHandler(context=context))
    try:
        with opener.open(query, timeout=300) as reply:
            return dict(json.load(reply))
    except error.HTTPError as failure:
        with failure:
            message = failure.read().decode(errors="replace")
        with contextlib.suppress(ValueError, KeyError):
            message = json.loads(message)["message"]
        raise RefusedError(message, failure.code) from None


def collection(kind: str, namespace: str = "argocd") -> str:
    """The API path of one of Argo CD's kinds, or of a core kind."""
    group = "apis/argoproj.io/v1alpha1" if kind in SHORT_NAMES else "api/v1"
    return "api/v1/namespaces" if kind == "Namespace" else f"{group}/namespaces/{namespace}/{kind.lower()}s"


class Cluster(Services):
    def up(
        self,
        *,
        controller: bool = True,
        hydrator: bool = True,
        crds: Path | None = None,
        version: str = DEFAULT_VERSION,
    ) -> None:
        """Start with an empty cluster, unless already running this way."""
        hydrator &= build_of(version).has_hydrator
        unwanted = {CONTROLLER: not controller, "argocd-commit-server": not hydrator}
        names = [name for name in SERVICES if not unwanted.get(name)]
        with locked(self.root / "controller.lock"):
            if all(map(self.pid, names)) and (self.state["hydrator"], self.version) == (hydrator, version):
                return
            definitions = find_crds(crds) if crds or version == DEFAULT_VERSION else find_crds_of(version)
            self.down()
            self.prepare(hydrator, version)
            try:
                for name in names:
                    if name == "argocd-server":
                        self.bootstrap(definitions)
                    self.start(name)
                self.await_ready("argocd-server", lambda: self.api("v1/applications"))
                self.require(*names)
            except BaseException:
                self.down()
                raise

    def bootstrap(self, crds: Path | None) -> None:
        self.await_api_server()
        if crds:
            self.kubectl("create", "-f", str(crds))
        else:
            self.apply(*map(schemaless_crd, SHORT_NAMES))
        self.await_ready("kube-apiserver", lambda: [self.kube("GET", collection(kind)) for kind in SHORT_NAMES])
        self.ensure("Namespace", "argocd")
        self.ensure("ConfigMap", "argocd-cm")
        self.ensure("Secret", "argocd-secret")
        self.ensure_project("default")

    def await_api_server(self) -> None:
        self.await_ready("kube-apiserver", lambda: self.kube("GET", "api/v1/namespaces/default"))
        self.await_ready("kube-apiserver", lambda: self.kubectl("get", "--raw=/readyz"))

    def restart_api_server(self) -> None:
        """Break every connection to Kubernetes. It returns on the same port, with the same objects."""
        self.stop("kube-apiserver")
        self.start("kube-apiserver")
        self.await_api_server()

    def kubectl(self, *args: str, stdin: str = "") -> str:
        return self.call("kubectl", *args, stdin=stdin)

    def argocd(self, *args: str) -> str:
        return self.call("argocd", *args)

    def apply(self, *objects: Json) -> None:
        self.kubectl("apply", "--server-side", "--force-conflicts", "-f-", stdin="\n".join(map(json.dumps, objects)))

    def api(self, path: str, body: Json | None = None) -> Json:
        """Ask Argo CD's API server."""
        url = f"http://{HOST}:{self.state['server']}/api/{path}"
        data = json.dumps(body).encode() if body else None
        return send(request.Request(url, data, {"Content-Type": "application/json"}))

    def kube(self, method: str, path: str, body: Json | None = None) -> Json:
        """Ask Kubernetes directly, which is far cheaper than starting kubectl."""
        token = (self.run / "tokens.csv").read_text().partition(",")[0]
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {token}", "Content-Type": media}
        data = json.dumps(body).encode() if body else None
        query = request.Request(f"https://{HOST}:{self.state['kube']}/{path}", data, headers, method=method)
        return send(query, ssl.create_default_context(cafile=self.run / "ca.pem"))

    def get(self, kind: str, name: str, namespace: str = "argocd") -> Json:
        """One object of any kind that kubectl knows; empty if there is none."""
        if kind not in (*SHORT_NAMES, "Namespace", "ConfigMap", "Secret"):
            return dict(
                json.loads(self.kubectl("get", kind, name, "-n", namespace, "--ignore-not-found", "-ojson") or "{}")
            )
        try:
            return self.kube("GET", f"{collection(kind, namespace)}/{name}")
        except RefusedError as failure:
            if failure.status != 404:
                raise
            return {}

    def ensure(self, kind: str, name: str, **fields: Json) -> None:
        version = "argoproj.io/v1alpha1" if kind in SHORT_NAMES else "v1"
        metadata = {"name": name, "labels": {"app.kubernetes.io/part-of": "argocd"}}
        try:
            self.kube("POST", collection(kind), {"apiVersion": version, "kind": kind, "metadata": metadata, **fields})
        except RefusedError as failure:
            if failure.status != 409:
                raise

    def ensure_project(self, name: str) -> None:
        spec: Json = {"sourceRepos": ["*", "!git://**"], "sourceNamespaces": ["*"]}
        spec["destinations"] = [{"server": "*", "namespace": "*"}]
        spec["clusterResourceWhitelist"] = [{"group": "*", "kind": "*"}]
        self.ensure("AppProject", name, spec=spec)

    def put(self, app: Json) -> tuple[Json, Json]:
        """Create or overwrite an Application, status included; returns it as it was and as it is."""
        meta = {key: value for key, value in app["metadata"].items() if key != "resourceVersion"}
        path = collection("Application", meta["namespace"])
        # An older CRD drops the fields that came later, and what Argo CD then renders is the question.
        strictness = "fieldValidation=" + ("Strict" if self.version == DEFAULT_VERSION else "Ignore")
        while old := self.get("Application", meta["name"], meta["namespace"]):
            update = app | {"metadata": meta | {"resourceVersion": old["metadata"]["resourceVersion"]}}
            try:
                return old, self.kube("PUT", f"{path}/{meta['name']}?{strictness}", update)
            except RefusedError as failure:
                if failure.status != 409:  # the controller wrote in between
                    raise
        return {}, self.kube("POST", f"{path}?{strictness}", app | {"metadata": meta})

    def delete(self, kind: str, name: str, namespace: str = "argocd") -> None:
        self.kube("DELETE", f"{collection(kind, namespace)}/{name}")
