"""`--config FILE`, and the folders that `init` passes over."""

import pytest

from tests.support.documents import application, config_map
from tests.support.repos import make_repo

APPS = {
    **{f"argocd/{name}.yaml": application(name, name) for name in ("shop", "cart")},
    **{f"{name}/all.yaml": config_map(name) for name in ("shop", "cart")},
}


@pytest.fixture
def trial(tmp_path_factory):
    file = tmp_path_factory.mktemp("elsewhere") / "trial.yaml"
    file.write_text("roots: [argocd/shop.yaml]\n")
    return file


def test_it_stands_for_undry_yaml_on_both_sides(undry, tmp_path, trial):
    repo = make_repo(tmp_path, APPS | {"undry.yaml": "roots: [argocd]\n"})
    repo.commit({f"{name}/all.yaml": config_map(name, size="2") for name in ("shop", "cart")})
    report = undry("diff", "HEAD~1", "--rev", "HEAD", "--config", trial, "-o", "json", cwd=repo).json()
    assert [(app["name"], app["change"]) for app in report["apps"]] == [("shop", "modified")]


@pytest.mark.parametrize("text", ["version: 1\nrots: []\n", "version: 1\nroots: [nowhere.yaml]\n"])
def test_a_mistake_names_that_file(undry, tmp_path, trial, text):
    trial.write_text(text)
    result = undry("apps", "--config", trial, cwd=make_repo(tmp_path, APPS))
    assert result.code == 2
    assert "trial.yaml:2" in result.stderr


def test_nothing_is_hydrated_from_a_configuration_outside_git(undry, tmp_path, trial):
    result = undry("hydrate", "--offline", "--config", trial, cwd=make_repo(tmp_path, APPS))
    assert result.code == 2
    assert "--config" in result.stderr


def init(undry, tmp_path, files):
    return undry("init", "--offline", "-o", "json", cwd=make_repo(tmp_path, files)).ok().json()


def test_init_passes_over_backups_and_examples(undry, tmp_path):
    leftovers = {
        "argocd-backup-2024/shop.yaml": application("shop", "cart"),
        "docs/examples/demo.yaml": application("demo", "nowhere"),
    }
    result = init(undry, tmp_path, APPS | leftovers)
    assert result["passedOver"] == ["argocd-backup-2024", "docs/examples"]
    assert {app["name"]: app["status"] for app in result["apps"]} == {"cart": "ok", "shop": "ok"}
    assert "demo" not in undry("apps", cwd=tmp_path).ok().stdout
    assert "Passed over docs/examples/" in undry("init", "--force", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    "others",
    [{}, {"root.yaml": application("root", "examples/apps"), "examples/apps/shop.yaml": application("shop", "shop")}],
    ids=["there-is-nothing-else", "a-root-reaches-it"],
)
def test_init_keeps_a_folder_that_is_in_use(undry, tmp_path, others):
    files = {"examples/demo.yaml": application("demo", "shop"), "shop/all.yaml": config_map("shop")}
    result = init(undry, tmp_path, files | others)
    assert result["passedOver"] == []
    assert "demo" in [app["name"] for app in result["apps"]]
