"""One comment on each kind of forge that cannot run here, and the pull request that each CI service names."""

import json

import pytest

from tests.diff.manifests import deployment
from tests.sources.forge.places import KINDS, PLACES
from tests.support.forges.azure_devops import JOB_TOKEN, AzureDevOps
from tests.support.forges.bitbucket_cloud import EMAIL, BitbucketCloud
from tests.support.forges.github import GitHub
from tests.support.forges.hosting import OTHER_MACHINE, STRANGER, TOKEN, Note, Pull
from undry.diff.formats.markdown import format_markdown
from undry.diff.summary import compare_outputs
from undry.model.problems import InputError, MissingInputError, TemporaryError
from undry.sources.forge.comments import NamedComment

# Large enough for every kind of folded section.
REPORT = compare_outputs({f"shop-{n}": ([deployment()], [deployment(image=f"shop:2.{n}")]) for n in range(40)})


@pytest.fixture
def comment_on(finder_for):
    def start(name, mock=None, **options):
        place = PLACES[name]
        finder = finder_for(mock or place.mock(Pull(7)), place.host, **options)
        comment = NamedComment(*finder.pull_request(place.page + "/files?tab=1#top"), "default")
        comment.service = finder.service
        return comment, finder.service.answer.pull(7).notes

    return start


@pytest.mark.parametrize("name", PLACES)
def test_one_comment_is_kept_up_to_date(comment_on, name):
    comment, notes = comment_on(name)
    assert [comment.publish(text) for text in ("one\n", "two\n", "three\n", "three\n")] == [
        "created",
        "updated",
        "updated",
        "unchanged",
    ]
    assert [note.text.split()[-1] for note in notes] == ["three"]


@pytest.mark.parametrize("name", KINDS)
def test_ours_is_found_among_pages_of_imitations(comment_on, name):
    comment, notes = comment_on(name)
    comment.publish("one")
    [ours], imitation = notes, notes[0].text
    notes[:] = [
        *(Note(imitation, STRANGER) for _ in range(120)),
        ours,
        *(Note(imitation, STRANGER) for _ in range(120)),
    ]
    assert comment.publish("two") == "updated"
    assert [note for note in notes if note.text != imitation] == [ours]


@pytest.mark.parametrize("name", KINDS)
def test_a_deleted_comment_is_posted_again(comment_on, name):
    comment, notes = comment_on(name)
    comment.publish("one")
    notes[0].is_deleted = True
    assert comment.publish("one") == "created"


@pytest.mark.parametrize("name", KINDS)
def test_the_longest_comment_is_accepted(comment_on, name):
    comment, _ = comment_on(name)
    assert comment.publish("x" * comment.room) == "created"


@pytest.mark.parametrize("name", KINDS)
def test_a_wrong_token_is_told_and_not_repeated(comment_on, name):
    with pytest.raises(MissingInputError, match="HTTP 401") as failure:
        comment_on(name, token="wrong-token")[0].publish("one")
    assert "wrong-token" not in str(failure.value)


@pytest.mark.parametrize("name", KINDS)
def test_a_rate_limit_is_waited_out_only_if_it_is_short(comment_on, name):
    comment, _ = comment_on(name)
    comment.service.interruptions.append((429, {"retry-after": 0}, b"Rate limit exceeded"))
    assert comment.publish("one") == "created"
    comment.service.interruptions.append((429, {}, b"Rate limit exceeded"))
    with pytest.raises(TemporaryError, match="rate limit"):
        comment.publish("two")


@pytest.mark.parametrize("name", ["bitbucket", "bitbucket-server"])
def test_bitbucket_gets_no_html_but_what_is_quoted(comment_on, name):
    comment, notes = comment_on(name)
    quoted = "````text\n```\n</details>\n<details><summary>x</summary>\n````\n"
    comment.publish(format_markdown(REPORT) + "\n" + quoted)
    assert notes[0].text.endswith(quoted) and "shop:2" in notes[0].text
    assert "<" not in notes[0].text.removesuffix(quoted)


def test_a_workflows_token_takes_only_a_machines_comment_for_its_own(comment_on):
    comment, notes = comment_on("github", GitHub(Pull(7), permissions={TOKEN: {"pull-requests": "write"}}))
    comment.publish("one")
    notes.append(Note(notes[0].text, STRANGER))
    comment.publish("two")
    assert [note.text.split()[-1] for note in notes] == ["two", "one"]


def test_a_workflow_that_may_only_read_is_told_so(comment_on):
    with pytest.raises(MissingInputError, match="`permissions`"):
        comment_on("github", GitHub(Pull(7), permissions={TOKEN: {"pull-requests": "read"}}))[0].publish("one")


def test_a_new_access_token_on_bitbucket_starts_one_new_comment(comment_on):
    comment, notes = comment_on("bitbucket")
    comment.publish("one")
    notes[0].author = OTHER_MACHINE
    assert [comment.publish(text) for text in ("two", "three")] == ["created", "updated"]


def test_a_persons_api_token_on_bitbucket(comment_on):
    mock = BitbucketCloud(Pull(7), is_person=True)
    comment, _ = comment_on("bitbucket", mock, token=f"{EMAIL}:{TOKEN}")
    assert [comment.publish(text) for text in ("one", "two")] == ["created", "updated"]
    mock.may_read_user = False
    with pytest.raises(MissingInputError, match="read:user:bitbucket"):
        comment.publish("three")


@pytest.mark.parametrize("name", KINDS)
def test_a_token_may_be_given_with_a_user_as_it_is_for_git(comment_on, name):
    mock, user = (
        (BitbucketCloud(Pull(7), is_person=True), EMAIL) if name == "bitbucket" else (None, "account1@example.com")
    )
    assert comment_on(name, mock, token=f"{user}:{TOKEN}")[0].publish("one") == "created"


def test_azures_sign_in_page_is_no_success(comment_on):
    with pytest.raises(MissingInputError, match="token is valid"):
        comment_on("azure", AzureDevOps(Pull(7), suppresses_sign_in=False), token="expired")[0].publish("one")


AZURE_PIPELINES = {"SYSTEM_COLLECTIONURI": "https://dev.azure.com/acme/", "SYSTEM_ACCESSTOKEN": JOB_TOKEN}
JOBS = {
    "github": {
        "GITHUB_SERVER_URL": "https://github.com",
        "GITHUB_API_URL": "https://api.github.com",
        "GITHUB_REPOSITORY": "acme/gitops",
        "GITHUB_REF": "refs/pull/7/merge",
        "GITHUB_TOKEN": TOKEN,
    },
    "gitlab-under-a-path": {
        "CI_SERVER_URL": "https://example.com/gitlab",
        "CI_API_V4_URL": "https://example.com/gitlab/api/v4",
        "CI_PROJECT_ID": "43",
        "CI_MERGE_REQUEST_PROJECT_ID": "42",
        "CI_MERGE_REQUEST_IID": "7",
        "GITLAB_TOKEN": TOKEN,
    },
    "bitbucket": {"BITBUCKET_REPO_FULL_NAME": "acme/gitops", "BITBUCKET_PR_ID": "7", "BITBUCKET_TOKEN": TOKEN},
    "bitbucket-server": {
        "CHANGE_URL": PLACES["bitbucket-server"].page + "/overview",
        "BITBUCKET_SERVER_URL": "https://stash.example.com",
        "BITBUCKET_TOKEN": TOKEN,
    },
    "azure": AZURE_PIPELINES
    | {
        "BUILD_REPOSITORY_PROVIDER": "TfsGit",
        "BUILD_REPOSITORY_URI": "https://acme@dev.azure.com/acme/Our%20Shop/_git/gitops",
        "SYSTEM_PULLREQUEST_PULLREQUESTID": "7",
    },
    "github from azure-pipelines": AZURE_PIPELINES
    | {
        "BUILD_REPOSITORY_PROVIDER": "GitHub",
        "BUILD_REPOSITORY_URI": "https://github.com/acme/gitops",
        "SYSTEM_PULLREQUEST_PULLREQUESTID": "1843321",
        "SYSTEM_PULLREQUEST_PULLREQUESTNUMBER": "7",
        "GITHUB_TOKEN": TOKEN,
    },
    "bitbucket from woodpecker": {
        "CI_FORGE_TYPE": "bitbucket",
        "CI_FORGE_URL": "https://bitbucket.org",
        "CI_REPO": "acme/gitops",
        "CI_COMMIT_PULL_REQUEST": "7",
        "BITBUCKET_TOKEN": TOKEN,
    },
}


@pytest.mark.parametrize("job", JOBS)
def test_a_ci_job_needs_no_option(finder_for, job):
    mock = PLACES[job.split()[0]].mock(Pull(7), Pull(8))
    for given in ("", "8"):
        assert NamedComment(*finder_for(mock, env=JOBS[job]).pull_request(given), "default").publish("x") == "created"
    assert [len(pull.notes) for pull in mock.pulls] == [1, 1]


def test_gitea_under_a_path_by_url(finder_for):
    (forge, name), number = finder_for(None).pull_request("https://tea.example.com/git/acme/gitops/pulls/7")
    assert (forge.api, name, number) == ("https://tea.example.com/git/api/v1", "acme/gitops", 7)


@pytest.mark.parametrize(
    "event",
    [
        {"pull_request": {"number": 7}},
        {"workflow_run": {"pull_requests": [{"number": 7}]}},
        {"issue": {"number": 7, "pull_request": {"url": "x"}}},
    ],
)
def test_pull_request_from_the_event(finder_for, tmp_path, event):
    (tmp_path / "event").write_text(json.dumps(event))
    env = JOBS["github"] | {"GITHUB_REF": "refs/heads/main", "GITHUB_EVENT_PATH": str(tmp_path / "event")}
    assert finder_for(None, env=env).pull_request()[1] == 7


@pytest.mark.parametrize(
    ("given", "env", "words"),
    [
        ("", JOBS["github"] | {"GITHUB_REF": "refs/heads/main"}, "--pr URL"),
        ("", {"BITBUCKET_REPO_FULL_NAME": "acme/gitops"}, "--pr URL"),
        ("7", {}, "--pr URL"),
        ("https://github.com/acme/gitops/issues/7", {}, "neither a number nor the URL"),
        ("https://github.com/pull/7", {}, "neither a number nor the URL"),
    ],
)
def test_no_pull_request(finder_for, given, env, words):
    with pytest.raises(InputError, match=words):
        finder_for(None, env=env).pull_request(given)
