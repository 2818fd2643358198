"""One pull request on each kind of forge that cannot run here, from the repository's URL alone."""

import pytest

from tests.sources.forge.places import KINDS, PLACES
from tests.support.forges.github import GitHub
from tests.support.forges.gitlab import GitLab
from tests.support.forges.hosting import TOKEN, Pull
from undry.model.problems import InputError, MissingInputError
from undry.sources.forge.finder import ForgeChoice
from undry.sources.forge.promotions import Promotion

SOURCE, TARGET = 'env/prod-next/"café"&co', "env/prod"


@pytest.fixture
def promote(finder_for, monkeypatch):
    monkeypatch.setattr("undry.sources.forge.promotions.FORGE_CATCHING_UP", (0, 0))

    def start(name, mock, url=None, choice=(), **options):
        finder = finder_for(mock, PLACES[name].host, **options)
        promotion = Promotion(finder.project(url or PLACES[name].clone_urls[0], ForgeChoice(*choice)), SOURCE, TARGET)
        promotion.service = finder.service
        return promotion

    return start


@pytest.mark.parametrize(("name", "url"), [(name, url) for name, place in PLACES.items() for url in place.clone_urls])
def test_it_is_opened_on_the_right_host(promote, name, url):
    mock = PLACES[name].mock(Pull(6))
    assert promote(name, mock, url).publish("Promote", "Text") == PLACES[name].page
    assert (mock.pull(7).source, mock.pull(7).target, mock.pull(7).body) == (SOURCE, TARGET, "Text")


@pytest.mark.parametrize("name", KINDS)
def test_only_our_own_open_request_is_updated_and_it_keeps_its_reviewers(promote, name):
    others = [Pull(number, SOURCE, TARGET, is_fork=True) for number in range(1, 120)]
    others += [Pull(120, SOURCE, TARGET, state="merged"), Pull(121, SOURCE, "env/test"), Pull(122, "other", TARGET)]
    mock = PLACES[name].mock(*others)
    promotion, longest = promote(name, mock), "x" * promote(name, mock).room
    address = promotion.publish("First", "One")
    mock.pull(123).reviewers = ["ada"]
    assert [promotion.publish(title, longest) for title in ("Second", "Third")] == [address] * 2
    assert [(it.title, it.body, it.reviewers) for it in mock.pulls if it.body] == [("Third", longest, ["ada"])]

    promotion.service.requests.clear()
    promotion.publish("Third", longest)
    assert {request.method for request in promotion.service.requests} == {"GET"}


@pytest.mark.parametrize("name", KINDS)
def test_a_request_that_another_run_opens_meanwhile_is_taken_over(promote, name):
    mock = PLACES[name].mock()
    promotion = promote(name, mock)

    def racing(request):
        if request.method == "POST":
            mock.open(SOURCE, TARGET, "Theirs", "")
        return mock(request)

    promotion.service.answer = racing
    promotion.publish("Ours", "Text")
    assert [pull.title for pull in mock.pulls] == ["Ours"]


def test_a_forge_that_has_yet_to_learn_of_the_push_is_asked_again(promote):
    promotion = promote("github", mock := GitHub())
    promotion.service.interruptions += [(404, {}, {}), (200, {}, []), (422, {}, {"message": "Validation Failed"})]
    promotion.publish("Promote", "Text")
    assert len(mock.pulls) == 1


@pytest.mark.parametrize(
    ("url", "choice", "env"),
    [
        ("https://example.com/a/b/c/acme/team/gitops.git", ("gitlab", "https://example.com/a/b/c"), {}),
        ("https://example.com/a/b/c/acme/team/gitops.git", ("", "https://example.com/a/b/c/api/v4/"), {}),
        ("https://example.com/a/b/c/acme/team/gitops.git", (), {"CI_SERVER_URL": "https://example.com/a/b/c"}),
        ("git@example.com:acme/team/gitops.git", (), {"CI_SERVER_URL": "https://example.com/a/b/c"}),
        ("git@ssh.example.com:acme/team/gitops.git", ("gitlab", "https://example.com/a/b/c"), {}),
    ],
)
def test_gitlab_under_a_path_that_the_caller_names(promote, url, choice, env):
    promotion = promote("gitlab-under-a-path", GitLab(prefix="/a/b/c"), url, choice, env=env)
    assert promotion.publish("Promote", "Text") == "https://example.com/a/b/c/acme/team/gitops/-/merge_requests/1"


def test_a_token_that_is_named_for_github_beats_the_workflows(promote):
    promote("github", GitHub(), env={"GITHUB_TOKEN": "read-only"}).publish("Promote", "Text")


@pytest.mark.parametrize(
    ("name", "mock", "words"),
    [
        ("github", GitHub(permissions={TOKEN: {"pull-requests": "write"}}, may_open=False), "Settings > Actions"),
        ("gitlab", GitLab(scope="write_repository"), "scope `api`"),
    ],
)
def test_the_setting_that_is_in_the_way_is_named(promote, name, mock, words):
    with pytest.raises(MissingInputError, match=words):
        promote(name, mock).publish("Promote", "Text")


@pytest.mark.parametrize("host", ["api.example.com", "github.com.example.com", "bitbucket.org"])
def test_a_token_for_another_host_is_not_used(finder_for, host):
    project = finder_for(GitHub(), host).project("https://github.com/acme/gitops", ForgeChoice())
    with pytest.raises(MissingInputError, match="--push-token"):
        Promotion(project, SOURCE, TARGET)


@pytest.mark.parametrize(
    ("url", "kind", "words"),
    [
        ("https://user:hunter2@git.example.com/acme/gitops", "", "cannot tell what kind of server"),
        ("https://user:hunter2@git.example.com/acme/gitops", "azure-devops", "not the URL of a repository on Azure"),
        ("/srv/git/gitops.git", "", "not on a server"),
    ],
)
def test_a_server_that_is_not_understood(finder_for, url, kind, words):
    with pytest.raises(InputError, match=words) as failure:
        finder_for(lambda request: (200, {}, b"<html>Sign in</html>")).project(url, ForgeChoice(kind))
    assert "hunter2" not in str(failure.value)
