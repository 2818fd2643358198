"""Whatever happens on a sync branch, the next hydration leaves a staging branch that merges cleanly."""

import io

import pytest
from msgspec.structs import replace

from tests.hydrate.world import content, statuses
from tests.promote import by_hand
from tests.promote.by_hand import LIVE, STAGING
from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import Edit
from undry.hydrate.publishing.bundle import load_bundle, write_bundle

pytestmark = pytest.mark.slow


def rebase(world):
    clone = world.server.clone(world.folder / "rebase", "-b", STAGING)
    clone.git("rebase", "--quiet", "--force-rebase", f"origin/{LIVE}")
    clone.push("origin", f"HEAD:{LIVE}")


def merge_and_revert(world):
    by_hand.merge(world.server)
    by_hand.revert(world.server)


def edit(world):
    by_hand.edit(world.server, "cart/manifest.yaml", world.manifest("cart", LIVE).replace("two", "mended"))


def warnings(report):
    return " ".join(it["message"] for it in report["branches"][0]["warnings"])


@pytest.mark.parametrize(
    ("act", "named"),
    [
        pytest.param(lambda world: by_hand.squash(world.server), "", id="squash"),
        pytest.param(rebase, "", id="rebase"),
        pytest.param(lambda world: by_hand.copy_folder(world.server, "cart"), "", id="one-folder"),
        pytest.param(merge_and_revert, "cart, till", id="revert"),
        pytest.param(edit, "cart", id="edit"),
    ],
)
def test_the_next_merge_is_clean_and_a_difference_by_hand_is_named(live, act, named):
    live.ship("three")
    act(live)
    live.server.git("config", "receive.denyNonFastForwards", "true")
    assert ", ".join(name for name, it in live.status().items() if it["edited"]) == named
    assert warnings(live.ship("four")).partition(":")[0] == named
    assert live.run("verify", LIVE).code == (act is edit)
    assert by_hand.merged_tree(live.server) == live.server.sha(f"{STAGING}^{{tree}}")
    assert statuses(live.push()) == {STAGING: "current"}
    by_hand.merge(live.server)
    assert live.values() == ["four", "four"]


def test_merge_commits_leave_the_staging_branch_in_a_line(staged):
    for value in ("two", "three"):
        by_hand.merge(staged.server)
        staged.ship(value)
    assert staged.server.git("rev-list", "--merges", STAGING) == ""


def test_a_revert_on_a_branch_without_staging_is_named_when_it_is_undone(direct):
    direct.ship("two", apps=["cart"])
    by_hand.revert(direct.server)
    assert [it["causes"] for it in direct.ship("three")["branches"][0]["apps"]] == [
        ["the manifest on the branch was changed outside undry"],
        [],
    ]


def test_other_files_are_named_and_kept_also_through_a_bundle_that_cannot_forge_them(live):
    by_hand.edit(live.server, ".github/CODEOWNERS", "* @release-managers\n")
    live.merge(content("cart", "three"))
    bundle, forged = live.folder / "bundle", live.folder / "forged"
    assert ".github/CODEOWNERS: changed by hand" in live.run("hydrate", "--bundle", bundle).ok().stderr
    with Blobs() as blobs:
        plan = load_bundle(bundle, blobs)
        merge, *rest = plan.branches[0].commits
        merge = replace(
            merge, edits=(Edit(".github/CODEOWNERS", live.server.sha("main:apps/cart.yaml"), is_copy=True),)
        )
        plan = replace(plan, branches=(replace(plan.branches[0], commits=(merge, *rest)),))
        write_bundle(stream := io.BytesIO(), plan, blobs)
    forged.write_bytes(stream.getvalue())
    assert "what env/prod does not have" in live.run("push", forged).stderr
    live.run("push", bundle).ok()
    by_hand.squash(live.server)
    assert live.server.read(LIVE, ".github/CODEOWNERS") == "* @release-managers\n"
    assert live.values() == ["three", "two"]
