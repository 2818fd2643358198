"""The lab's processes and the files they share."""

import contextlib
import json
import os
import secrets
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from tools import conda
from tools.lab.base import HOST, Json, LabError, wait
from tools.lab.builds import DEFAULT_VERSION, Build, build_of
from tools.lab.mappings import Mappings

SCRIPT = conda.CHECKOUT / "tools/argocd-lab"
PROGRAMS = ("argocd", "kube-apiserver", "kubectl", "etcd", "helm", "kustomize", "redis-server", "openssl")
PORTS = ("gateway", "etcd", "peer", "kube", "redis", "repo", "commit", "server")
# Command lines in start order. {name} is a port; a metrics port of 0 lets the kernel choose.
SERVICES = {
    "gateway": "{self} _gateway",
    "etcd": """etcd --data-dir=etcd --listen-client-urls=http://{host}:{etcd}
        --advertise-client-urls=http://{host}:{etcd} --listen-peer-urls=http://{host}:{peer}
        --initial-advertise-peer-urls=http://{host}:{peer} --initial-cluster=default=http://{host}:{peer}""",
    "redis": "redis-server --bind {host} --port {redis} --save ''",
    "kube-apiserver": """kube-apiserver --etcd-servers=http://{host}:{etcd} --bind-address={host}
        --secure-port={kube} --advertise-address={host} --endpoint-reconciler-type=none
        --tls-cert-file={host}.pem --tls-private-key-file={host}.key --token-auth-file=tokens.csv
        --authorization-mode=RBAC --service-cluster-ip-range=10.96.0.0/16
        --service-account-issuer=argocd-lab --service-account-key-file={host}.pem
        --service-account-signing-key-file={host}.key
        --disable-admission-plugins=ServiceAccount,MutatingAdmissionWebhook,ValidatingAdmissionWebhook""",
    "argocd-repo-server": """argocd --address={host} --port={repo} --metrics-address={host} --metrics-port=0
        --redis={host}:{redis}""",
    "argocd-commit-server": "argocd --address={host} --port={commit} --metrics-address={host} --metrics-port=0",
    "argocd-server": """argocd --address={host} --port={server} --metrics-address={host} --metrics-port=0
        --insecure --disable-auth --redis={host}:{redis} --repo-server={host}:{repo} --hydrator-enabled={hydrator}
        --dex-server=http://{host}:{gateway} --appset-enable-scm-providers=false --application-namespaces=*""",
    "argocd-application-controller": """{self} _confine -- argocd --redis={host}:{redis}
        --hydrator-enabled={hydrator} --repo-server={host}:{repo} --commit-server={host}:{commit}
        --application-namespaces=*""",
}
CONTROLLER = "argocd-application-controller"
SET_CONTROLLER = "argocd-applicationset-controller"
PLUGIN_SERVER = "argocd-cmp-server"
ON_DEMAND = {
    SET_CONTROLLER: """argocd --metrics-addr={host}:0 --probe-addr={host}:0 --webhook-addr={host}:0
        --argocd-repo-server={host}:{repo} --enable-scm-providers=false --namespace=argocd""",
}
HYDRATOR_FLAGS = ("--hydrator-enabled", "--commit-server")
# The repo server dials even a plugin's socket through the proxy, unless its path reads as a host in `no_proxy`.
SOCKETS = "p.sockets.invalid:1"


def birth(pid: int) -> str | None:
    """Start time of a live process; tells a recorded pid from a reused one."""
    with contextlib.suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return None if fields[0] == "Z" else fields[19]
    return None


def install_programs(version: str = DEFAULT_VERSION) -> Path:
    chosen = os.environ.get("ARGOCD_LAB_BIN")
    try:
        folder = Path(chosen).resolve() if chosen else conda.install(*build_of(version).packages)
    except conda.InstallError as problem:
        raise LabError(f"{problem}\nSet ARGOCD_LAB_BIN to a folder with {', '.join(PROGRAMS)}") from None
    if missing := [name for name in PROGRAMS if not (folder / name).exists()]:
        raise LabError(f"{folder} lacks {', '.join(missing)}")
    return folder


class Services:
    """Everything is kept on disk, so any process can drive a lab that another one started."""

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.run = self.root / "lab-run"
        self.kubeconfig = self.run / "kubeconfig"
        self.mappings = Mappings(self.root / "mappings.json")

    @property
    def state(self) -> Json:
        return dict(json.loads((self.run / "state.json").read_text()))

    @property
    def version(self) -> str:
        """Argo CD's, such as "3.4"."""
        return str(self.state.get("version", DEFAULT_VERSION))

    @property
    def build(self) -> Build:
        return build_of(self.version)

    @property
    def environ(self) -> dict[str, str]:
        """The whole environment of lab programs: of the user's own, only PATH gets in."""
        run, gateway = self.run, f"{HOST}:{self.state['gateway']}"
        proxies = {"http_proxy": f"http://{gateway}", "https_proxy": f"http://{gateway}"}
        proxies |= {"all_proxy": f"socks5://{gateway}", "no_proxy": f"localhost,{HOST},::1,*.sockets.invalid"}
        return proxies | {
            "PATH": f"{self.state['bin']}:{conda.ENVIRON['PATH']}",
            "HOME": f"{run}/home",
            "TMPDIR": f"{run}/tmp",
            "KUBECONFIG": f"{run}/kubeconfig",
            "SSL_CERT_FILE": f"{run}/ca.pem",
            "GIT_SSL_CAINFO": f"{run}/ca.pem",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "file:http:https",
            "GRPC_ENABLE_TXT_SERVICE_CONFIG": "false",  # otherwise gRPC sends DNS queries
            "ARGOCD_SERVER": f"{HOST}:{self.state['server']}",
            "ARGOCD_OPTS": "--plaintext",
            "ARGOCD_FAKE_IN_CLUSTER": "true",
            "ARGOCD_GPG_ENABLED": "false",
            "ARGOCD_ASK_PASS_SOCK": "askpass.sock",
            "ARGOCD_PLUGINSOCKFILEPATH": f"{run}/{SOCKETS}",
        }

    def call(self, *argv: str, stdin: str = "") -> str:
        done = subprocess.run(argv, input=stdin, env=self.environ, cwd=self.run, capture_output=True, text=True)
        if done.returncode:
            raise LabError(done.stderr.strip() or f"{argv[0]} failed")
        return done.stdout

    def pid(self, name: str) -> int | None:
        with contextlib.suppress(FileNotFoundError):
            pid, born = (self.run / f"{name}.pid").read_text().split()
            return int(pid) if birth(int(pid)) == born else None
        return None

    def command(self, name: str) -> list[str]:
        me = shlex.join([sys.executable, str(SCRIPT), "--dir", str(self.root)])
        argv = shlex.split((SERVICES | ON_DEMAND)[name].format(self=me, host=HOST, **self.state))
        if not self.build.has_hydrator:
            argv = [word for word in argv if not word.startswith(HYDRATOR_FLAGS)]
        if not self.build.has_generate:
            argv = [word for word in argv if not word.startswith("--appset-")]
        return argv

    def start(self, name: str) -> None:
        self.spawn(name, self.command(name), {"ARGOCD_BINARY_NAME": name} if name.startswith("argocd") else {})

    def spawn(self, name: str, argv: list[str], variables: dict[str, str]) -> None:
        env = self.environ | variables
        with (self.run / f"{name}.log").open("a") as log:
            child = subprocess.Popen(
                argv, env=env, cwd=self.run, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        (self.run / f"{name}.pid").write_text(f"{child.pid} {birth(child.pid)}")
        threading.Thread(target=child.wait, daemon=True).start()  # a long-lived caller must reap it

    def stop(self, name: str) -> None:
        if pid := self.pid(name):
            os.killpg(pid, signal.SIGKILL)  # the group it leads; lab state is disposable
            wait(f"{name} to stop", lambda: not self.pid(name))
        (self.run / f"{name}.pid").unlink(missing_ok=True)

    def require(self, *names: str) -> None:
        for name in names:
            if not (self.run / f"{name}.pid").exists():
                raise LabError(f"{name} is not running; run `argocd-lab up`")
            if not self.pid(name):
                last = (self.run / f"{name}.log").read_text().strip().rpartition("\n")[2]
                raise LabError(f"{name} has stopped (see {self.run / name}.log): {last}")

    def await_ready(self, name: str, probe: Callable[[], object]) -> None:
        def ready() -> bool:
            self.require(name)
            with contextlib.suppress(LabError, OSError):
                probe()
                return True
            return False

        wait(name, ready)

    def certificate(self, name: str) -> None:
        """Write NAME.pem and NAME.key: the lab's own authority for "ca", else a certificate it signs."""
        line = f"""openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365
            -subj /CN={name[:64]} -keyout {name}.key -out {name}.pem"""
        if name != "ca":
            line += f""" -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE
                -addext subjectAltName={"IP" if name == HOST else "DNS"}:{name}"""
        if not (self.run / f"{name}.pem").exists():
            self.call(*line.split())

    def prepare(self, hydrator: bool, version: str) -> None:
        folder = install_programs(version)
        shutil.rmtree(self.run, ignore_errors=True)
        self.run.mkdir(mode=0o700, parents=True)
        for name in ("home", "tmp", SOCKETS):
            (self.run / name).mkdir()
        with contextlib.ExitStack() as held:
            ports = {name: held.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for name in PORTS}
        state = {"bin": str(folder), "version": version, "hydrator": hydrator, **ports}
        (self.run / "state.json").write_text(json.dumps(state))
        self.certificate("ca")
        self.certificate(HOST)
        token = secrets.token_hex(16)
        (self.run / "tokens.csv").write_text(f"{token},lab,lab,system:masters\n")
        cluster = {"server": f"https://{HOST}:{ports['kube']}", "certificate-authority": f"{self.run}/ca.pem"}
        config = {
            "current-context": "lab",
            "clusters": [{"name": "lab", "cluster": cluster}],
            "users": [{"name": "lab", "user": {"token": token}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab", "namespace": "argocd"}}],
        }
        self.kubeconfig.write_text(json.dumps({"apiVersion": "v1", "kind": "Config", **config}))

    def down(self) -> None:
        plugins = [file.stem for file in self.run.glob(f"{PLUGIN_SERVER}-*.pid")]
        for name in (*plugins, *ON_DEMAND, *reversed(SERVICES)):
            self.stop(name)
