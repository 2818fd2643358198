"""The SCM provider and pull request generators: Gitea for real, and the other forges as mocks."""

import json
import time

import pytest

from tests.appset import services
from tests.appset.cases import application_set
from tests.support.forges.azure_devops import AzureDevOps
from tests.support.forges.bitbucket_cloud import BitbucketCloud
from tests.support.forges.bitbucket_server import BitbucketServer
from tests.support.forges.hosting import SHA, TOKEN
from tests.support.forges.server import serve
from tests.support.repos import make_repo
from tools.lab import wait
from undry.sources.forge.kinds.gitea import Gitea

WHERE = {
    "github": {"scmProvider": {"organization": "acme"}, "pullRequest": {"owner": "acme", "repo": "gitops"}},
    "gitlab": {
        "scmProvider": {"group": "acme"},
        "pullRequest": {"project": "acme/team/gitops", "pullRequestState": "opened"},
    },
}
NAMES = {"scmProvider": "{{ .repository }}-{{ .branchNormalized }}", "pullRequest": "{{ .number }}"}


@pytest.fixture
def run(expand_file, monkeypatch):
    def expand(kind, body, token=None, token_host=None, **options):
        if token:
            monkeypatch.setenv("FORGE_TOKEN", token)
            options["tokens"] = (f"{token_host}=FORGE_TOKEN",)
        spec = {"goTemplate": True, "generators": [{kind: body}], "template": {"metadata": {"name": NAMES[kind]}}}
        return expand_file(json.dumps(application_set(spec)), **options)

    return expand


@pytest.fixture(params=WHERE)
def forge(request, run):
    with serve(getattr(services, request.param)) as service:

        def expand(kind, provider=(), token=TOKEN, options=(), **body):
            block = {"api": service.url, **WHERE[request.param][kind], **dict(provider)}
            return run(kind, {request.param: block, **body}, token, **{"token_host": service.url, **dict(options)})

        service.expand, service.kind = expand, request.param
        yield service


def names(expansion):
    assert expansion.errors == []
    return [generated.document["metadata"]["name"] for generated in expansion.applications]


def test_repositories_come_from_every_page(forge):
    expansion = forge.expand("scmProvider", filters=[{"repositoryMatch": "^(shop|empty|library-119)$"}])
    assert names(expansion) == ["library-119-main", "shop-main"]
    assert expansion.applications[1].parameters == {
        "organization": "acme",
        "repository": "shop",
        "repository_id": 7,
        "url": "git@example.com:acme/shop.git",
        "branch": "main",
        "branchNormalized": "main",
        "sha": SHA,
        "short_sha": "01234567",
        "short_sha_7": "0123456",
        "labels": "web,prod",
    }
    assert {request.headers["authorization"] for request in forge.requests} == {f"Bearer {TOKEN}"}


@pytest.mark.parametrize(
    ("filters", "wanted"),
    [
        ([{"labelMatch": "^prod$"}, {"repositoryMatch": "doc"}], ["docs-main", "shop-feature-new-ui", "shop-main"]),
        ([{"labelMatch": "web"}, {"branchMatch": "^Feature/"}], ["shop-feature-new-ui"]),
        ([{"labelMatch": "web"}, {"pathsExist": ["deploy/"], "pathsDoNotExist": ["skip"]}], ["shop-main"]),
        ([{"labelMatch": "web"}, {"pathsDoNotExist": ["deploy/app.yaml"]}], ["docs-main"]),
    ],
)
def test_repository_filters(forge, filters, wanted):
    expansion = forge.expand("scmProvider", {"allBranches": True}, filters=filters, cloneProtocol="https")
    assert names(expansion) == wanted
    assert expansion.applications[0].parameters["url"].startswith("https://example.com/acme/")


def test_gitlab_gets_the_groups_settings(run):
    with serve(services.gitlab) as service:
        block = {"api": service.url, "group": "acme", "topic": "prod", "includeSubgroups": True}
        assert names(run("scmProvider", {"gitlab": block | {"includeSharedProjects": False}})) == ["shop-main"]
    assert service.requests[0].query.items() >= {"include_subgroups": "true", "with_shared": "false"}.items()


@pytest.mark.parametrize("version", ["3.4", "3.5"])
def test_archived_repositories_can_be_chosen_since_3_5(forge, version):
    switch = {"excludeArchivedRepos" if forge.kind == "github" else "includeArchivedRepos": True}
    expansion = forge.expand(
        "scmProvider", switch, options={"argocd_version": version}, filters=[{"labelMatch": "web"}]
    )
    heeded = names(expansion) == ["shop-main"] or forge.requests[0].query.get("archived") == "true"
    assert (heeded, bool(expansion.warnings)) == (version == "3.5", version == "3.4")


def test_open_pull_requests_come_from_every_page(forge):
    assert sorted(map(int, names(forge.expand("pullRequest")))) == list(range(1, 132))


def test_pull_request_parameters(forge):
    (generated,) = forge.expand("pullRequest", {"labels": ["a", "preview"]}, values={"v": "{{ .author }}"}).applications
    assert generated.parameters == {
        "number": "131",
        "title": "Change 131",
        "author": "author",
        "branch": "Feature/Über_UI & more",
        "branch_slug": "feature-uber-ui-and-more",
        "target_branch": "release",
        "target_branch_slug": "release",
        "head_sha": SHA,
        "head_short_sha": "01234567",
        "head_short_sha_7": "0123456",
        "labels": ["preview", "a"],
        "values": {"v": "author"},
    }


@pytest.mark.parametrize(
    ("provider", "mock", "api", "block", "own"),
    [
        ("bitbucket", BitbucketCloud, "/2.0", {"owner": "acme"}, {"head_sha": SHA[:12], "labels": None}),
        ("bitbucketServer", BitbucketServer, "/rest", {"project": "ACME"}, {"head_sha": SHA, "labels": []}),
        (
            "azuredevops",
            AzureDevOps,
            "",
            {"organization": "acme", "project": "Our Shop"},
            {"head_sha": SHA, "labels": ["preview", "a"]},
        ),
    ],
)
def test_pull_requests_on_bitbucket_and_azure(run, provider, mock, api, block, own):
    """The fields are those that applicationset/services/pull_request reads for each."""
    with serve(mock(*services.PULLS)) as service:
        body = {provider: {"api": service.url + api, "repo": "gitops", "basicAuth": {"username": "argo"}} | block}
        expansion = run("pullRequest", body, TOKEN, service.url)
        assert run("pullRequest", body | {"continueOnRepoNotFoundError": True}).errors
    assert sorted(map(int, names(expansion))) == list(range(1, 132))
    [last] = (it.parameters for it in expansion.applications if it.parameters["number"] == "131")
    common = {"title": "Change 131", "author": "author", "branch": "Feature/Über_UI & more", "target_branch": "release"}
    assert last.items() >= (common | own).items()


def test_pull_request_filters(forge):
    filters = [{"branchMatch": "^fix_1.$", "titleMatch": "2$"}, {"targetBranchMatch": "rel"}]
    assert names(forge.expand("pullRequest", filters=filters)) == ["12", "131"]
    (error,) = forge.expand("pullRequest", filters=[{"branchMatch": "(?!main)"}]).errors
    assert "filters[0].branchMatch" in error.message


def test_an_absent_repository_is_an_error_unless_the_set_says_otherwise(forge):
    absent = {"repo": "absent"} if forge.kind == "github" else {"project": "acme/absent"}
    assert "HTTP 404" in forge.expand("pullRequest", absent).errors[0].message
    skipped = forge.expand("pullRequest", absent, continueOnRepoNotFoundError=True)
    assert names(skipped) == []
    assert "skipped" in skipped.warnings[0].message


def test_what_only_argocds_token_can_see_is_not_taken_for_absent(forge):
    private = {"tokenRef": {"secretName": "forge", "key": "token"}, "repo": "absent", "project": "absent"}
    for kind, more in ("scmProvider", {}), ("pullRequest", {"continueOnRepoNotFoundError": True}):
        (error,) = forge.expand(kind, private, token=None, **more).errors
        assert "--token" in error.hint


def test_a_token_goes_only_to_its_own_host(forge, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    monkeypatch.setenv("GITLAB_TOKEN", TOKEN)
    assert names(forge.expand("pullRequest", options={"token_host": "forge.example.com"}))
    assert TOKEN not in repr(forge.requests)


def test_a_short_rate_limit_is_waited_out(forge):
    forge.interruptions.append((403, {"retry-after": 0}, {"message": "You have exceeded a secondary rate limit."}))
    assert len(names(forge.expand("pullRequest"))) == 131


def test_a_long_rate_limit_fails_the_whole_set_for_now(forge):
    prefix = "x-ratelimit" if forge.kind == "github" else "ratelimit"
    first_page = (200, {"link": '<next>; rel="next"'}, [{"number": 1, "iid": 1}])
    limited = (403, {f"{prefix}-remaining": 0, f"{prefix}-reset": int(time.time()) + 3600}, {})
    forge.interruptions += [first_page, limited]
    expansion = forge.expand("pullRequest")
    assert expansion.applications == []
    assert expansion.errors[0].temporary
    assert "rate limit" in expansion.errors[0].message


@pytest.mark.parametrize("answer", [(401, {}, {"message": f"Bad credentials: {TOKEN}"}), (200, {}, {"not": "a list"})])
def test_a_refusal_says_what_to_do_and_keeps_the_token_back(forge, answer):
    forge.interruptions.append(answer)
    (error,) = forge.expand("pullRequest").errors
    assert "--generator-results fleet:pullRequest=FILE" in error.hint
    assert TOKEN not in str(error)


@pytest.mark.parametrize("options", [{"offline": True}, {"allow_repos": ("https://git.example.com/*",)}])
def test_the_caller_can_forbid_the_call(forge, options):
    (error,) = forge.expand("scmProvider", token=None, options=options).errors
    assert "--generator-results" in error.hint
    assert forge.requests == []


@pytest.mark.slow
def test_gitea(gitea, run, tmp_path, monkeypatch):
    # So that every listing has several pages.
    monkeypatch.setattr(Gitea, "first_page", {"limit": 1, "page": 1})
    owner = gitea.create_org()
    repo = make_repo(tmp_path / "shop", {"README": "shop"})
    repo.git("checkout", "-b", "Feature/New_UI")
    repo.commit({"deploy/app.yaml": "{}"}, "Deploy")
    for number in range(2):
        repo.git("branch", f"topic-{number:02}")
    repo.git("checkout", "main")
    url = gitea.create_repo("shop", push=repo, org=owner, private=True)
    gitea.create_repo("empty", org=owner)
    base = f"repos/{owner}/shop"
    wait("Gitea to index the push", lambda: len(gitea.api("GET", f"{base}/branches") or ()) == 4)
    wait("Gitea to index the push", lambda: not gitea.api("GET", base)["empty"])
    gitea.api("POST", f"{base}/labels", {"name": "bug", "color": "#ff0000"})
    gitea.api("PATCH", base, {"default_branch": "main"})
    label = gitea.api("POST", f"{base}/labels", {"name": "preview", "color": "#00ff00"})["id"]
    for head, labels in ("Feature/New_UI", [label]), ("topic-00", []), ("topic-01", [label]):
        gitea.api("POST", f"{base}/pulls", {"title": f"Add {head}", "head": head, "base": "main", "labels": labels})
    gitea.api("PATCH", f"{base}/pulls/3", {"state": "closed"})

    def expand(kind, provider=(), token=gitea.token, **body):
        return run(kind, {"gitea": {"api": gitea.url, "owner": owner, **dict(provider)}, **body}, token, gitea.url)

    assert "empty lacks its default branch" in expand("scmProvider").errors[0].message
    (main,) = expand("scmProvider", filters=[{"labelMatch": "preview"}], cloneProtocol="https").applications
    wanted = {"organization": owner, "url": url.removesuffix(".git"), "sha": repo.sha("main"), "labels": "bug,preview"}
    assert main.parameters.items() >= wanted.items()
    assert len(names(expand("scmProvider", {"allBranches": True}))) == 4
    for path in "deploy", "deploy/app.yaml":
        filters = [{"branchMatch": "^(main|Feature)", "pathsExist": [path]}]
        assert names(expand("scmProvider", {"allBranches": True}, filters=filters)) == ["shop-feature-new-ui"]

    assert names(expand("pullRequest", {"repo": "shop"})) == ["1", "2"]
    (pull,) = expand("pullRequest", {"repo": "shop", "labels": ["preview"]}).applications
    wanted = {"branch_slug": "feature-new-ui", "head_sha": repo.sha("topic-00"), "author": gitea.user}
    assert pull.parameters.items() >= (wanted | {"target_branch": "main", "labels": ["preview"]}).items()
    assert "--token" in expand("pullRequest", {"repo": "shop"}, token=None).errors[0].hint
