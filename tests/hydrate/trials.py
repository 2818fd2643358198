"""Seeded trials of hydration under faults, against `git daemon`.

    python -m tests.hydrate.trials --trials 200 [--no-atomic]

Each trial changes the dry branch and hydrates under one kind of fault. Every branch and its note must then be wholly
old or wholly new, and one more run must converge. The disks are small tmpfs mounts in a namespace of the script's own.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import select
import shutil
import signal
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from tests.hydrate.world import NOTES, content, hydrated_app
from tests.support.cli import Undry
from tests.support.repos import make_repo
from tests.support.servers import free_port, serving
from tools.lab import wait
from undry.golang.yaml.reader import load_all

BRANCHES = ("env/a", "env/b")
PAGE = 4096


class Proxy(socketserver.ThreadingTCPServer):
    """Stands before the git server. `on_connect` may give a number of bytes, and what to do after that many."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), Relay)
        self.target, self.on_connect = port, lambda first_bytes: None


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target)) as server:
            other = {self.request: server, server: self.request}
            opening = self.request.recv(65536)
            left, action = self.server.on_connect(opening) or (sys.maxsize, None)
            server.sendall(opening)
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data[:left])
                if len(data) >= left:
                    if action() == "drop":
                        return
                    other[source].sendall(data[left:])
                    left = sys.maxsize
                left -= len(data)


def descendants(pid):
    found = []
    with contextlib.suppress(OSError):
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            found += map(int, file.read_text().split())
    return [it for child in found for it in (child, *descendants(child))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@contextlib.contextmanager
def tmpfs(folder):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextlib.contextmanager
def nearly_full(folder, free_pages):
    def resize(size):
        subprocess.run(["mount", "-o", f"remount,size={size}", "tmpfs", folder], check=True)

    resize(max(shutil.disk_usage(folder).used + free_pages * PAGE, PAGE))
    try:
        yield
    finally:
        resize("1g")


class Campaign:
    def __init__(self, root, server_disk, client_disk, proxy, daemon, is_atomic):
        self.server_disk, self.client_disk, self.proxy, self.daemon = server_disk, client_disk, proxy, daemon
        self.is_atomic, self.push_bytes = is_atomic, 5000 if is_atomic else 1500
        self.url = f"git://127.0.0.1:{proxy.server_address[1]}/gitops.git"
        self.work = make_repo(root / "work", {"README": "x"}, url=self.url)
        self.server = self.work.bare(server_disk / "gitops.git")
        self.server.git("config", "receive.advertiseAtomic", str(is_atomic))
        self.undry = Undry(root / "home")
        self.undry.env |= {"TMPDIR": str(client_disk), "UNDRY_CACHE_DIR": str(client_disk / "cache")}
        self.values = {"a0": "0", "b0": "0"}
        # Each dry commit, in order, with every app's value: the model that the branches are held to.
        self.history = {}
        self.change(random.Random(0))
        started = time.monotonic()
        self.converge()
        self.seconds = time.monotonic() - started

    def change(self, rng):
        removed = {}
        for name in rng.sample(["a0", "a1", "a2", "b0", "b1", "b2"], rng.randint(0, 3)):
            if name in self.values and not name.endswith("0") and rng.random() < 0.3:
                del self.values[name]
                removed[f"apps/{name}.yaml"] = None
            else:
                self.values[name] = "v" + rng.randbytes(rng.choice([4, 4, 3000])).hex()
        for name, value in self.values.items():
            app = hydrated_app(name, f"env/{name[0]}", url=self.url)
            self.work.write({f"apps/{name}.yaml": app} | content(name, value))
        self.history[self.work.commit(removed, f"Change {len(self.history)}")] = dict(self.values)
        self.work.push(self.server, "HEAD")

    def start(self):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return self.undry.start("hydrate", "--push", "--prune", cwd=self.work.path, text=True, **pipes)

    def finish(self, run, allowed=(0, 2)):
        output = run.communicate(timeout=300)[0]
        assert run.returncode in allowed, f"exit status {run.returncode}:\n{output}"
        assert "Traceback" not in output and "internal error" not in output, output
        return run.returncode

    def concurrent_runs(self, rng):
        runs = []
        for _ in range(rng.randint(2, 3)):
            runs.append(self.start())
            time.sleep(rng.choice([0, 0, rng.random() * self.seconds]))
            if rng.random() < 0.4:
                self.change(rng)
        return max(self.finish(run) for run in runs)

    def kill(self, rng):
        """At a random time, or at a random byte of the push; alone, or with the git processes that it started."""
        with_children, ended = rng.random() < 0.6, []

        def strike():
            run.send_signal(signal.SIGSTOP)
            ended.extend(descendants(run.pid) if run.returncode is None else ())
            run.kill()
            for pid in ended if with_children else ():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

        byte, delay = rng.randint(1, self.push_bytes), rng.random() * self.seconds
        by_byte, pushes = rng.random() < 0.6, itertools.count()
        # Without atomic pushes there is one that is turned down, one for the notes, and one for each branch.
        chosen = 0 if self.is_atomic else rng.randint(1, 3)

        def on_connect(opening):
            return (byte, strike) if by_byte and b"receive-pack" in opening and next(pushes) == chosen else None

        self.proxy.on_connect = on_connect
        run = self.start()
        if not by_byte:
            time.sleep(delay)
            strike()
        code = self.finish(run, (0, -signal.SIGKILL))
        wait("the killed run's git", lambda: not any(map(is_running, ended)))
        return code

    def dropped_connections(self, rng):
        chance, only_pushes = rng.choice([0.5, 1]), rng.random() < 0.6

        def on_connect(opening):
            if rng.random() < chance and (b"receive-pack" in opening or not only_pushes):
                return rng.randint(1, self.push_bytes), lambda: "drop"
            return None

        self.proxy.on_connect = on_connect
        return self.finish(self.start())

    def full_client_disk(self, rng):
        with nearly_full(self.client_disk, rng.randint(0, 30)):
            return self.finish(self.start())

    def full_server_disk(self, rng):
        with nearly_full(self.server_disk, rng.randint(0, 22)):
            code = self.finish(self.start())
            self.settle()
            return code

    def settle(self):
        self.proxy.on_connect = lambda opening: None
        wait("the git server", lambda: not any(map(is_running, descendants(self.daemon.pid))))

    def state(self):
        """Each branch's tip and dry commit, after checking that its files are exactly those of that dry commit."""
        found = {}
        for branch in BRANCHES:
            tip = self.server.sha(branch)
            dry = json.loads(self.server.git("notes", f"--ref={NOTES}", "show", tip))["drySha"]
            expected = {name: value for name, value in self.history[dry].items() if name[0] == branch[-1]}
            listing = (line.split() for line in self.server.git("ls-tree", "-r", tip).splitlines())
            blobs = {path[:2]: blob for _, _, blob, path in listing if path.endswith("/manifest.yaml")}
            actual = {
                name: load_all(self.server.read(tip, f"{name}/manifest.yaml"))[0]["data"]["value"] for name in blobs
            }
            assert actual == expected, f"{branch} is not what its note names"
            index = json.loads(self.server.read(tip, "undry.index"))["paths"]
            assert {name: entry["blob"] for name, entry in index.items()} == blobs, f"the index of {branch} is wrong"
            found[branch] = tip, dry
        return found

    def check_progress(self, before, after):
        order = list(self.history)
        for branch in BRANCHES:
            (old_tip, old_dry), (tip, dry) = before[branch], after[branch]
            self.server.git("merge-base", "--is-ancestor", old_tip, tip)
            subjects = self.server.git("log", "--reverse", "--format=%s", f"{old_tip}..{tip}").splitlines()
            steps = [order.index(old_dry), *map(self.position, subjects)]
            assert steps == sorted(set(steps)), f"{branch} has a duplicate or went back: {steps}"
            assert order.index(dry) >= steps[-1], f"the note of {branch} went back"

    def position(self, subject):
        """Of the dry commit with which a hydrated commit's subject starts."""
        return next(number for number, sha in enumerate(self.history) if sha.startswith(subject[:7]))

    def converge(self):
        self.finish(self.start(), (0,))
        state = self.state()
        assert {dry for _, dry in state.values()} == {self.work.sha()}
        return state

    def trial(self, seed, fault):
        rng, before = random.Random(seed), self.state()
        self.change(rng)
        code = getattr(self, fault)(rng)
        self.settle()
        after = self.state()
        self.check_progress(before, after)
        for leftover in self.client_disk.iterdir():
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
        self.check_progress(after, self.converge())
        return f"{'old' if after == before else 'new'}, {'killed' if code < 0 else f'exit {code}'}"


FAULTS = ("concurrent_runs", "kill", "dropped_connections", "full_client_disk", "full_server_disk")


def run_trials(seeds, is_atomic):
    outcomes = {fault: Counter() for fault in FAULTS}
    with contextlib.ExitStack() as stack:
        root, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        disks = [stack.enter_context(tmpfs(root / name)) for name in ("server", "client")]
        daemon = Path(subprocess.check_output(["git", "--exec-path"], text=True).strip(), "git-daemon")
        options = ["--listen=127.0.0.1", f"--port={port}", "--export-all", "--enable=receive-pack"]
        server = stack.enter_context(serving([daemon, *options, f"--base-path={disks[0]}"], port, root / "daemon.log"))
        proxy = stack.enter_context(Proxy(port))
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        stack.callback(proxy.shutdown)
        campaign = Campaign(root, *disks, proxy, server, is_atomic)
        for seed in seeds:
            fault = FAULTS[seed % len(FAULTS)]
            print(f"seed {seed}: {fault}", file=sys.stderr, flush=True)
            outcomes[fault][campaign.trial(seed, fault)] += 1
        campaign.server.git("fsck", "--strict")
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--no-atomic", dest="atomic", action="store_false", help="the server takes no atomic push")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not args.inside:
        command = ["unshare", "--map-root-user", "--mount", sys.executable, "-m", __spec__.name, "--inside"]
        os.execvp("unshare", [*command, *sys.argv[1:]])
    print(json.dumps(run_trials(range(args.seed, args.seed + args.trials), args.atomic), indent=2))


if __name__ == "__main__":
    main()
