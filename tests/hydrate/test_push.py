"""Races, rejections, signing and bundles."""

import io
import shlex
import subprocess

import pytest
from msgspec.structs import replace

from tests.hydrate.world import NOTES, World, chart, content, hydrated_app, plain, statuses
from tests.support.cli import COMMAND
from tests.support.programs import debian_program
from tests.support.repos import URL, make_repo, write_files
from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import Edit
from undry.hydrate.publishing.bundle import load_bundle, read_bundle, save_bundle
from undry.model.problems import InputError


def once_before_the_update(world, script):
    """Another writer gets in after our push has begun."""
    mark = world.folder / "raced"
    unset = "unset GIT_QUARANTINE_PATH GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES"
    world.hook("pre-receive", f"cat >/dev/null\n[ -e {mark} ] && exit 0\ntouch {mark}\n{unset}\n{script}")


def test_a_lost_race_starts_again_from_the_new_tip_and_keeps_the_other_note(make_world):
    world = make_world(plain("shop"))
    world.push()
    sha = world.merge(content("shop", "two"))
    theirs = "$(git commit-tree -m Theirs -p env/dev env/dev^{tree})"
    once_before_the_update(
        world, f"git update-ref refs/heads/env/dev {theirs}\ngit notes --ref={NOTES} add -m theirs main"
    )
    world.push()
    assert world.server.git("log", "-2", "--format=%s", "env/dev").splitlines() == [
        f"{sha[:7]}: Change files",
        "Theirs",
    ]
    assert world.note() == {"drySha": sha}
    assert world.server.git("notes", f"--ref={NOTES}", "show", "main") == "theirs"


@pytest.mark.parametrize("value", ["one", "three"], ids=["newer-run-moves-only-the-note", "newer-run-commits"])
def test_a_slow_run_never_replaces_a_newer_one(make_world, undry, value):
    world = make_world(plain("shop"))
    world.push()
    world.merge(content("shop", "two"))
    newer = world.work.commit(content("shop", value))

    overtake = f"unset GIT_DIR; cd {world.work}; git push -q {world.server} HEAD\n"
    once_before_the_update(world, overtake + shlex.join([*COMMAND, "hydrate", "--push", *world.flags]))
    assert statuses(world.push(code=2)) == {"env/dev": "stale"}
    assert world.note() == {"drySha": newer} and value in world.manifest("shop")


def test_a_hook_that_declines_one_branch_stops_no_other(make_world):
    world = make_world(plain("shop") | plain("bank", "env/prod"))
    world.hook("update", '[ "$1" != refs/heads/env/prod ] || { echo "frozen until Monday"; exit 1; }')
    result = world.run("hydrate", "--push")
    assert (
        result.code == 2 and "a hook on the server declined" in result.stderr and "frozen until Monday" in result.stderr
    )
    assert set(world.server.refs()) == {"refs/heads/main", "refs/heads/env/dev", NOTES}
    assert len(world.server.git("notes", f"--ref={NOTES}", "list").splitlines()) == 1


def test_a_declined_note_leaves_the_branch_too(make_world):
    world = make_world(plain("shop"))
    world.hook("update", f'[ "$1" != {NOTES} ]')
    assert statuses(world.push(code=2)) == {"env/dev": "failed"}
    assert list(world.server.refs()) == ["refs/heads/main"]


def test_commits_are_signed_when_git_is_set_up_to(make_world, tmp_path):
    world = make_world(plain("shop", staging="next"))
    keygen = debian_program("ssh-keygen", "openssh-client")
    subprocess.run([keygen, "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    settings = {
        "commit.gpgSign": "true",
        "gpg.format": "ssh",
        "gpg.ssh.program": keygen,
        "user.signingKey": "../missing",
    }
    for key, value in settings.items():
        world.work.git("config", key, value)
    assert "could not sign" in world.run("hydrate", "--push").stderr
    world.work.git("config", "user.signingKey", "../key")
    world.push()
    (tmp_path / "signers").write_text(f"user@example.com {(tmp_path / 'key.pub').read_text()}")
    trust = ("-c", f"gpg.ssh.allowedSignersFile={tmp_path / 'signers'}", "-c", f"gpg.ssh.program={keygen}")
    assert world.server.git(*trust, "log", "--format=%G?", "next").split() == ["G", "G"]
    assert world.note("next") == {"drySha": world.work.sha()}


def test_a_fork_is_not_hydrated_into_its_upstream(undry, tmp_path):
    upstream = World(undry, tmp_path, plain("shop"))
    fork = upstream.server.bare(tmp_path / "fork.git").clone(tmp_path / "fork")
    fork.git("remote", "add", "upstream", URL)
    fork.git("update-ref", "refs/remotes/upstream/main", "HEAD")
    result = upstream.run("hydrate", "--push", cwd=fork.path)
    assert result.code == 2 and "--remote upstream" in result.stderr
    assert statuses(upstream.push("--remote", "upstream", cwd=fork.path)) == {"env/dev": "pushed"}


def test_an_application_file_is_hydrated_from_outside_any_repository(make_world, tmp_path):
    world = make_world(content("shop", "one"))
    write_files(tmp_path / "loose", {"shop.yaml": hydrated_app("shop")})
    world.push("shop.yaml", cwd=tmp_path / "loose")
    assert world.note() == {"drySha": world.work.sha()}
    world.run("verify", "env/dev", "shop.yaml", cwd=tmp_path / "loose").ok()


def test_a_bundle_is_pushed_elsewhere_with_no_renderer_and_only_while_current(make_world, tmp_path):
    world = make_world(chart("shop"))
    bundle, elsewhere = tmp_path / "b.bundle", {"cwd": tmp_path}
    world.run("hydrate", "--bundle", bundle).ok()
    assert list(world.server.refs()) == ["refs/heads/main"]
    push = ("push", bundle, "-o", "json", "--offline", "--helm", "/nonexistent")
    assert statuses(world.run(*push, **elsewhere).ok().json()) == {"env/dev": "pushed"}
    assert statuses(world.run(*push, **elsewhere).ok().json()) == {"env/dev": "current"}

    world.merge({"src/shop/values.yaml": "colour: red"})
    world.run("hydrate", "--bundle", bundle).ok()
    world.edit("env/dev", {"OWNERS": "ops"})
    assert statuses(world.run(*push).json()) == {"env/dev": "moved"}
    world.run("hydrate", "--bundle", bundle).ok()
    world.merge({"src/shop/values.yaml": "colour: blue"})
    result = world.run(*push)
    assert (result.code, statuses(result.json())) == (2, {"env/dev": "stale"})
    assert "grey" in world.manifest("shop")


def test_a_forged_bundle_reaches_nothing_but_hydrated_files_on_hydrated_branches(make_world, tmp_path):
    world = make_world(plain("shop"))
    world.push()
    world.edit("env/dev", {"docs/README.md": "ours"})
    world.server.git("branch", "develop", "main")
    world.merge(content("shop", "two"))
    world.run("hydrate", "--bundle", tmp_path / "good").ok()
    refs = world.server.refs()
    with Blobs() as blobs:
        plan = load_bundle(tmp_path / "good", blobs)
        [good] = plan.branches

        def onto(name):
            tip = world.server.sha(name)
            return replace(good, branch=name, sync_branch=name, tip=tip, base=tip, base_note=None)

        def editing(*edits):
            return replace(good, commits=(replace(good.commits[0], edits=edits),))

        forgeries = [
            (onto("main"), "dry branch"),
            (onto("develop"), "not a hydrated branch"),
            (replace(good, dry_refs=()), "names no dry commit"),
            (replace(good, branch="refs/tags/v1"), "not a branch name"),
            (editing(Edit(".github/workflows/x.yml", blobs.put(b"x"))), "which hydration never does"),
            (editing(Edit("docs/README.md")), "does not own"),
            (editing(Edit("docs/README.md/manifest.yaml", blobs.put(b"x"))), "would remove other files"),
        ]
        for branch, words in forgeries:
            save_bundle(tmp_path / "forged", replace(plan, branches=(branch,)), blobs)
            result = world.run("push", tmp_path / "forged")
            assert result.code == 2 and words in result.stderr
        assert "--branch does not allow env/dev" in world.run("push", tmp_path / "good", "--branch", "x/*").stderr
        assert world.server.refs() == refs

    whole = (tmp_path / "good").read_bytes()
    damaged = [
        whole[: len(whole) // 2],
        whole[:-1],
        whole.replace(b"value: two", b"value: six"),
        b"undry-bundle 2\n",
        b"",
    ]
    for data in damaged:
        with Blobs() as blobs, pytest.raises(InputError):
            read_bundle(io.BytesIO(data), blobs)


def test_offline_plans_from_the_last_fetch_and_pushes_nothing(undry, tmp_path):
    clone = make_repo(tmp_path / "origin", plain("shop")).clone(tmp_path / "clone", url=URL)
    result = undry("hydrate", "--offline", cwd=clone.path).ok()
    assert "would push 1 commit" in result.stdout and "last fetched" in result.stderr
    result = undry("hydrate", "--offline", "--push", cwd=clone.path)
    assert result.code == 2 and "needs the network" in result.stderr
