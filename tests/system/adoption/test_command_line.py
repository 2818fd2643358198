"""undry as a citizen of the shell."""

import contextlib
import os
import re
import shlex
import signal
import socket
import subprocess
from pathlib import Path

import click
import pytest

from tests.support.charts import chart_files
from tests.support.documents import application, config_map
from tests.support.programs import program
from tests.support.repos import make_repo
from tests.system.adoption.setups import colour, gitops, with_undry
from tools.lab import wait
from tools.lab.services import install_programs
from undry.cli.group import undry as group
from undry.version import VERSION

COMMANDS = group.list_commands(click.Context(group))
ENDLESS = "{{ range until 9999 }}{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}{{ end }}"


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo", gitops())


def test_it_is_a_plugin_of_the_real_argocd(undry, repo):
    def argocd(*args):
        command = [install_programs() / "argocd", "undry", *args]
        return subprocess.run(command, cwd=repo, env=with_undry(undry.env), capture_output=True, text=True)

    assert argocd("render", "-o", "json").stdout == undry("render", "-o", "json", cwd=repo).ok().stdout
    assert "Usage: argocd undry diff" in argocd("diff", "--help").stdout
    repo.write(colour("teal"))
    assert [argocd(*args).returncode for args in (["diff"], ["render", "missing.yaml"])] == [1, 2]


def test_version_names_the_tools(undry):
    lines = undry("--version").ok().stdout.splitlines()
    assert lines[0] == f"undry {VERSION}"
    for start in ("helm 3.19.0 (", "kustomize 5.8.1 (", "git 2."):
        assert any(line.startswith(start) for line in lines), lines


def test_help_lists_the_common_options_and_help_all_those_that_matter(undry):
    short, long, push = (
        undry(*args).ok().stdout for args in (("render", "--help"), ("render", "--help-all"), ("push", "--help-all"))
    )
    assert "--app " in short and "--helm" not in short and len(short.splitlines()) < 40
    assert "--helm" in long and "--helm" not in push and "--repo-map" in push
    assert "No such option" not in undry("push", "none.bundle", "--helm", "helm").stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_whose_options_exist(undry, name):
    text = undry(name, "--help").ok().stdout
    examples = re.findall(rf"\bundry {name}\b([^|>#\n]*)", text.partition("Example")[2].partition("Options:")[0])
    assert examples
    command = group.get_command(click.Context(group), name)
    known = {spelling for parameter in command.params for spelling in parameter.opts + parameter.secondary_opts}
    for words in map(shlex.split, examples):
        assert {word.partition("=")[0] for word in words if re.match(r"--?\w", word)} <= known


@pytest.mark.parametrize(
    ("line", "expected"),
    [("undry hyd", "hydrate"), ("undry diff --exit-z", "--exit-zero"), ("undry diff -o mark", "markdown")],
)
def test_bash_completes(undry, line, expected):
    script = f"""
        eval "$(_UNDRY_COMPLETE=bash_source undry)"
        COMP_WORDS=({line}) COMP_CWORD={line.count(" ")}
        $(complete -p undry | awk '{{print $(NF-1)}}') undry
        echo "${{COMPREPLY[@]}}"
    """
    done = subprocess.run(["bash", "-c", script], env=with_undry(undry.env), capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (expected, "")


def test_fish_completes(undry):
    script = "_UNDRY_COMPLETE=fish_source undry | source; complete --do-complete 'undry hyd'"
    done = subprocess.run([program("fish"), "-c", script], env=with_undry(undry.env), capture_output=True, text=True)
    assert done.stdout.startswith("hydrate"), done.stderr


def test_zsh_is_offered_completions(undry):
    assert "#compdef undry" in undry(env={"_UNDRY_COMPLETE": "zsh_source"}).ok().stdout
    words = {"_UNDRY_COMPLETE": "zsh_complete", "COMP_WORDS": "undry hyd", "COMP_CWORD": "1"}
    assert undry(env=words).ok().stdout.splitlines()[1] == "hydrate"


@pytest.mark.parametrize(
    "args", ["--help", "--version", "schema", "apps", "compile apps", "diff", "check --list-rules"]
)
def test_a_closed_pipe_is_quiet(undry, repo, tmp_path, args):
    (tmp_path / "tmp").mkdir()
    reading, writing = os.pipe()
    os.close(reading)
    pipes = {"stdout": writing, "stderr": subprocess.PIPE}
    with undry.start(*args.split(), cwd=repo, env={"TMPDIR": tmp_path / "tmp"}, **pipes) as child:
        os.close(writing)
        assert (child.stderr.read(), child.wait()) == (b"", 128 + signal.SIGPIPE)
    assert list((tmp_path / "tmp").iterdir()) == []


def children_of(pid: int) -> dict[int, str]:
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            start, _, rest = stat.read_text().rpartition(")")
            if int(rest.split()[1]) == pid:
                found[int(stat.parent.name)] = start.partition("(")[2]
    return found


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def stop(undry, repo, number, is_busy, *args):
    scratch = repo.path.with_name("tmp")
    scratch.mkdir()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A job in the background inherits an ignored SIGINT, which undry respects.
    restore = {"preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    with undry.start(*args, cwd=repo, env={"TMPDIR": scratch}, **pipes, **restore) as child:
        try:
            wait("undry to be busy", lambda: is_busy(child))
            started = children_of(child.pid)
            assert list(scratch.iterdir())
            child.send_signal(number)
            assert (child.communicate(timeout=30)[1], child.returncode) == (b"", 128 + number)
        finally:
            child.terminate()
    wait("its children to end", lambda: not any(map(is_running, started)), 10)
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(("number", "command"), [(signal.SIGINT, "render"), (signal.SIGTERM, "diff")])
def test_a_signal_during_a_render_leaves_nothing_behind(undry, repo, number, command):
    undry("--version").ok()
    # Releases of one chart would share a process.
    for name in (f"slow-{n}" for n in range(4)):
        repo.write(chart_files(name, folder=name) | {f"{name}/templates/map.yaml": ENDLESS})
        repo.write({f"apps/{name}.yaml": application(name, name)})
    stop(undry, repo, number, lambda child: list(children_of(child.pid).values()).count("helm") >= 2, command, "-j2")


@pytest.mark.parametrize("source", [{"chart": "web", "targetRevision": "1.0.0"}, {}], ids=["download", "git"])
def test_ctrl_c_does_not_wait_for_a_silent_server(undry, tmp_path, source):
    with socket.create_server(("127.0.0.1", 0)) as server, contextlib.ExitStack() as connections:
        server.settimeout(60)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/acme/web"
        files = {"app.yaml": application("web", ".", url=url, source=source), "map.yaml": config_map("web")}
        repo = make_repo(tmp_path / "repo", files)
        stop(undry, repo, signal.SIGINT, lambda _: connections.enter_context(server.accept()[0]), "render")
