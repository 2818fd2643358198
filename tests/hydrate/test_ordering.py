"""How branches and notes reach servers that lack atomic pushes, or limit their webhooks."""

import shlex

import pytest

from tests.hydrate.world import NOTES, content, plain, statuses
from tests.support.cli import COMMAND

# As CodeCommit is said to.
ONE_REF_AT_A_TIME = '[ "$(wc -l)" = 1 ] || { echo "multi-ref pushes are not supported"; exit 1; }'


@pytest.fixture
def stepwise(make_world):
    def make(files):
        world = make_world(files)
        world.server.git("config", "receive.advertiseAtomic", "false")
        return world

    return make


def refusing(world, ref):
    world.hook("update", f'[ "$1" != {ref} ]')


def test_every_kind_of_update_arrives_one_ref_at_a_time(stepwise):
    world = stepwise(plain("shop", staging="next-a") | plain("cart", staging="next-b") | plain("bank", "env/prod"))
    world.hook("pre-receive", ONE_REF_AT_A_TIME)
    assert set(statuses(world.push()).values()) == {"pushed"}
    assert world.server.git("merge-base", "next-a", "next-b") == world.server.sha("env/dev")

    before, sha = world.server.sha("next-a"), world.merge(content("bank", "two"))
    assert set(statuses(world.push()).values()) == {"pushed"}
    assert [world.note(branch) for branch in ("next-a", "next-b", "env/prod")] == [{"drySha": sha}] * 3
    assert world.server.sha("next-a") == before and "two" in world.manifest("bank", "env/prod")
    assert set(statuses(world.push()).values()) == {"current"}
    world.run("verify", "env/prod").ok()


@pytest.mark.parametrize("ref", [NOTES, "refs/heads/env/dev"])
def test_a_push_that_stops_at_either_step_shows_the_old_state_until_the_next_run(stepwise, ref):
    world = stepwise(plain("shop"))
    world.push()
    old, new = world.work.sha(), world.merge(content("shop", "two"))
    refusing(world, ref)
    assert statuses(world.push(code=2)) == {"env/dev": "failed"}
    assert world.note() == {"drySha": old} and "one" in world.manifest("shop")
    refusing(world, "nothing")
    world.push()
    assert world.note() == {"drySha": new} and "two" in world.manifest("shop")


def test_one_refused_branch_stops_no_other(stepwise):
    world = stepwise(plain("bank", "env/a") | plain("shop", "env/b"))
    refusing(world, "refs/heads/env/a")
    assert statuses(world.push(code=2)) == {"env/a": "failed", "env/b": "pushed"}


@pytest.mark.parametrize("value", ["one", "three"], ids=["newer-run-changes-no-manifest", "newer-run-commits"])
@pytest.mark.parametrize("ref", [NOTES, "refs/heads/env/dev"], ids=["before-its-notes", "between-its-steps"])
def test_a_slow_run_never_replaces_a_newer_one(stepwise, ref, value):
    world = stepwise(plain("shop"))
    world.push()
    world.merge(content("shop", "two"))
    newer, mark = world.work.commit(content("shop", value)), world.folder / "raced"
    steps = [
        f"grep -q {ref} && [ ! -e {mark} ] || exit 0; touch {mark}",
        "unset GIT_DIR GIT_QUARANTINE_PATH GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES",
        f"cd {world.work}; git push -q {world.server} HEAD",
        shlex.join([*COMMAND, "hydrate", "--push", *world.flags]),
    ]
    world.hook("pre-receive", "\n".join(steps))
    assert statuses(world.push(code=2)) == {"env/dev": "stale"}
    assert world.note() == {"drySha": newer} and value in world.manifest("shop")
    world.run("verify", "env/dev").ok()


def test_git_can_go_on_adding_notes(stepwise):
    world = stepwise(plain("shop"))
    world.push()
    world.server.git("notes", f"--ref={NOTES}", "add", "-m", "theirs", "main")
    assert len(world.server.git("notes", f"--ref={NOTES}", "list").splitlines()) == 2
    world.server.git("fsck", "--strict")


def test_no_push_moves_more_than_three_branches_and_each_comes_with_its_note(make_world):
    """GitLab fires no webhook for a larger one. New sync branches count too, and one is shared across two pushes."""
    files = {path: it for n in range(4) for path, it in plain(f"app{n}", staging=f"next-{n}").items()}
    world = make_world(files | plain("bank", "env/prod") | plain("shop", "env/test"))
    noted = f'git notes --ref={NOTES} show "$new" >/dev/null 2>&1 && echo noted || echo "$ref"'
    world.hook("post-receive", f"echo $(grep refs/heads/ | while read -r old new ref; do {noted}; done) >> pushes")
    world.run("hydrate", "--bundle", world.folder / "bundle").ok()
    world.run("push", world.folder / "bundle").ok()
    pushes = [line.split() for line in (world.server / "pushes").read_text().splitlines()]
    assert max(map(len, pushes)) == 3
    assert sorted(word for push in pushes for word in push) == ["noted"] * 6 + ["refs/heads/env/dev"]

    world.merge({"README": "Only the notes change"})
    (world.server / "pushes").unlink()
    world.push()
    assert (world.server / "pushes").read_text() == "\n"
