import pytest

from tests.controller.clusters import URL, app, picture_of, project, secret

OTHER = {"project": "other"}
ELSEWHERE = "https://git.example.com/acme/deployments.git"


def refused(*objects):
    branches = picture_of(project(), project("other"), *objects).branches.values()
    return {name: problem.message for branch in branches for (_, name), problem in branch.refused.items()}


@pytest.mark.parametrize(
    ("apps", "complaint"),
    [
        pytest.param([app("b", project="default")], "does not exist", id="not-even-default-is-assumed"),
        pytest.param([app("b", sync={"repoURL": ELSEWHERE})], f"{ELSEWHERE} is not permitted", id="target-repository"),
        pytest.param([app("a", year=2020), app("b", at="a", **OTHER)], "overlaps", id="the-older-app-wins"),
        pytest.param(
            [app("a", hydrated=True), app("b", at="a", year=2020, **OTHER)], "overlaps", id="unless-it-moves-in"
        ),
        pytest.param([app("a"), app("b", at="a/x/../y", **OTHER)], "overlaps", id="inside"),
        pytest.param([app("a", at="x/a"), app("b", at="x", **OTHER)], "overlaps", id="around"),
        pytest.param([app("a", staging="next"), app("b", at="a", **OTHER)], "overlaps", id="past-its-staging-branch"),
        pytest.param([app("a"), app("b", at="a", staging="next", **OTHER)], "overlaps", id="by-promotion"),
        pytest.param([app("a", revision="release"), app("b", "release")], "is a dry branch", id="anothers-dry-branch"),
    ],
)
def test_only_the_intruder_is_refused(apps, complaint):
    found = refused(*apps)

    assert found.keys() == {"b"}
    assert complaint in found["b"]


def test_a_namespace_pattern_that_would_never_finish_holds_up_no_other_app():
    quick, slow = app("quick", project="tenants"), app("slow", project="tenants")
    quick["metadata"]["namespace"], slow["metadata"]["namespace"] = "shop-prod", "a" * 63

    found = refused(project("tenants", sourceNamespaces=["/^(?!kube-)([a-z]+-?)*-prod$/"]), app("a"), quick, slow)

    assert found.keys() == {"slow"}
    assert "takes too long" in found["slow"]


@pytest.mark.parametrize(
    "objects",
    [
        pytest.param([app("a"), app("b", "env/prod", at="a", **OTHER)], id="the-same-path-on-another-branch"),
        pytest.param([app("a", at="x/a"), app("b", at="x/ab", **OTHER)], id="neighbours"),
        pytest.param([app("a", hydrated=True), app("b", "other", revision="env/dev")], id="reading-a-hydrated-branch"),
        pytest.param(
            [
                app("a", project="bare"),
                project("bare", sourceRepos=[]),
                secret("s", "repository", url=URL, project="bare"),
            ],
            id="a-scoped-secret-permits-its-repository",
        ),
    ],
)
def test_admitted(objects):
    assert refused(*objects) == {}


def test_only_what_can_change_the_output_counts_as_an_edit():
    def inputs(*objects):
        (branch,) = picture_of(project(), *objects).branches.values()
        return branch.inputs

    plain = inputs(app("a"))

    assert inputs(app("a", syncPolicy={"automated": {}}, hydrated=True), secret("s", "repository", url=URL)) == plain
    assert inputs(app("a", destination={"namespace": "new"})) != plain
