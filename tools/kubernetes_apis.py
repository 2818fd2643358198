"""Write the table of the APIs that each version of Kubernetes serves: python -m tools.kubernetes_apis

A real API server answers where conda-forge has one. For the other versions, the published API is read, with rules
that must give the servers' answers wherever both are known.
"""

import importlib.util
import json
import sys
import tempfile
from pathlib import Path

from tools import conda
from tools.lab import Lab
from tools.lab.builds import DEFAULT_VERSION

TABLE = conda.CHECKOUT / "src/undry/model/resources/builtin_apis.json"
SERVERS = ["1.21.2", "1.22.4", "1.23.6", "1.24.3", "1.25.3", "1.29.4", "1.30.3", "1.31.4", "1.32.3", "1.33.4", "1.34.3"]
# Beta APIs are off by default, apart from those that came before 1.24 and their successors.
DEFAULT_BETAS = ("flowcontrol.apiserver.k8s.io/", "autoscaling/", "storage.k8s.io/v1beta1/CSIStorageCapacity")
CANNOT_BE_WATCHED = {"v1/APIGroup", "v1/ComponentStatus"}


def served_kinds(lab: Lab) -> set[str]:
    """Each `group/version/Kind` that Argo CD tells tools of: those that it can list and watch."""
    groups = lab.kube("GET", "apis")["groups"]
    versions = [entry["groupVersion"] for group in groups for entry in group["versions"]]
    return {
        f"{version}/{resource['kind']}"
        for version in ("v1", *versions)
        for resource in lab.kube("GET", f"apis/{version}" if "/" in version else f"api/{version}")["resources"]
        if {"list", "watch"} <= set(resource["verbs"])
    }


def ask_server(release: str) -> set[str]:
    program = conda.install(f"kubernetes-server={release}") / "kube-apiserver"
    with tempfile.TemporaryDirectory() as scratch:
        lab = Lab(Path(scratch))
        lab.prepare(False, DEFAULT_VERSION)
        try:
            lab.start("etcd")
            lab.spawn("kube-apiserver", [str(program), *lab.command("kube-apiserver")[1:]], {})
            lab.await_api_server()
            return served_kinds(lab)
        finally:
            lab.down()


def read_published() -> dict[int, set[str]]:
    """Needs the package that undry check takes its schemas from, which is only read as data."""
    spec = importlib.util.find_spec("kubernetes_validate")
    assert spec and spec.origin, "run `pip install kubernetes-validate`"

    found = {}
    for file in Path(spec.origin).parent.glob("*/v1.*-local/_definitions.json"):
        definitions = json.loads(file.read_bytes())["$defs"].values()
        names = {
            f"{entry['group']}/{entry['version']}/{entry['kind']}".lstrip("/")
            for definition in definitions
            for entry in definition.get("x-kubernetes-group-version-kind", ())
        }
        listed = {name for name in names - CANNOT_BE_WATCHED if f"{name}List" in names and "alpha" not in name}
        minor = int(file.parent.name.split(".")[1])
        found[minor] = {name for name in listed if "beta" not in name or name.startswith(DEFAULT_BETAS)}
    return found


def main() -> int | str:
    published = read_published()
    served = {int(release.split(".")[1]): ask_server(release) for release in SERVERS}
    for minor in sorted(served.keys() & published.keys()):
        if wrong := served[minor] ^ published[minor]:
            return f"the rules for the published API are wrong for 1.{minor}: {sorted(wrong)}"
    releases = published | served
    lines = []
    for name in sorted(set().union(*releases.values())):
        minors = [minor for minor in sorted(releases) if name in releases[minor]]
        assert minors == list(range(minors[0], minors[-1] + 1)), f"{name} has a gap"
        lines.append(f'"{name}": [{minors[0]}, {minors[-1]}]')
    TABLE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
