"""One comment on a pull request, kept up to date."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from undry.model.objects import Object, dig
from undry.model.problems import InputError, MissingInputError
from undry.sources.auth.credentials import Credentials
from undry.sources.forge.client import FORGES, Forge, segment
from undry.sources.web.http import Http

# The hosts count characters, so bytes are a safe measure. Gitea sets no limit of its own.
SIZE_LIMITS = {"github": 65_536, "gitlab": 1_000_000, "gitea": 1_000_000}
_ADDRESSES = {
    "gitlab": re.compile(r"(https?://[^/]+)/(.+)/-/merge_requests/(\d+)(?:[/?#].*)?"),
    "github": re.compile(r"(https?://[^/]+)/([^/]+/[^/]+)/pull/(\d+)(?:[/?#].*)?"),
    "gitea": re.compile(r"(https?://.+)/([^/]+/[^/]+)/pulls/(\d+)(?:[/?#].*)?"),
}
_HINT = "run this in a pull request's CI job, or name it with --pr URL"


class PullRequest(NamedTuple):
    """`server` is the address of the forge or of its API. `project` is `owner/name`, or GitLab's number."""

    kind: str
    server: str
    project: str
    number: int


def find_pull_request(env: Mapping[str, str], given: str = "") -> PullRequest:
    """The pull request that `given` names by URL or number, or else the one that CI is running for."""
    for kind, pattern in _ADDRESSES.items():
        if match := pattern.fullmatch(given):
            return PullRequest(kind, match[1], unquote(match[2]), int(match[3]))
    if given and not _is_number(given):
        raise InputError("--pr is neither a number nor the URL of a pull request", hint="copy it from the browser")
    kind, server, project, number = _from_ci(env)
    if not (kind and server and project and _is_number(given or number)):
        raise InputError("found no pull request to comment on", hint=_HINT)
    return PullRequest(kind, server, project, int(given or number))


class Comment:
    """The comment with a given name. Jobs that use different names keep a comment each."""

    def __init__(self, http: Http, credentials: Credentials, request: PullRequest, name: str) -> None:
        if not re.fullmatch(r"[\w.]+(-[\w.]+)*", name):
            raise InputError(f"{name!r} cannot name a comment", hint="use letters, digits, dots and single hyphens")
        self._forge: Forge = FORGES[request.kind](http, credentials, request.server)
        if not self._forge.has_token:
            raise MissingInputError("commenting needs a token", hint=self._forge.token_hint)
        self._marker = f"<!-- undry diff: {name} -->"
        if request.kind == "gitlab":
            self._list = f"projects/{segment(request.project)}/merge_requests/{request.number}/notes"
            self._edit = ("PUT", self._list)
        else:
            issues = f"repos/{'/'.join(map(segment, request.project.split('/')))}/issues"
            self._list, self._edit = f"{issues}/{request.number}/comments", ("PATCH", f"{issues}/comments")

    @property
    def room(self) -> int:
        """The bytes that a body may have."""
        return SIZE_LIMITS[self._forge.kind] - len(self._marker.encode()) - 2

    def publish(self, body: str) -> str:
        """Returns what was done: `created`, `updated` or `unchanged`."""
        text = f"{self._marker}\n\n{body}"
        existing = self._find()
        if existing is None:
            self._forge.call("POST", self._list, json={"body": text})
            return "created"
        if str(existing["body"]).strip() == text.strip():
            return "unchanged"
        method, path = self._edit
        self._forge.call(method, f"{path}/{segment(str(existing.get('id')))}", json={"body": text})
        return "updated"

    def _find(self) -> Object | None:
        comments = self._forge.pages(self._list)
        marked = [comment for comment in comments if str(comment.get("body")).startswith(self._marker)]
        if not marked:
            return None
        # Anyone can copy the marker, and could rewrite the report afterwards if we put it in their comment.
        response = self._forge.request("GET", "user")
        if response.status in (401, 403, 404):
            # A CI job's token cannot ask who it is.
            return next((comment for comment in marked if _is_by_ci(comment)), None)
        own = dig(self._forge.require(response).json(), "id")
        return next((comment for comment in marked if dig(_author(comment), "id") == own), None)


def _author(comment: Object) -> Any:
    return comment.get("user") or comment.get("author")


def _is_by_ci(comment: Object) -> bool:
    # Gitea's built-in users have negative ids.
    author_id = dig(_author(comment), "id")
    return dig(_author(comment), "type") == "Bot" or (isinstance(author_id, int) and author_id < -1)


def _from_ci(env: Mapping[str, str]) -> tuple[str, str, str, str]:
    if env.get("CI_API_V4_URL"):
        project = env.get("CI_MERGE_REQUEST_PROJECT_ID") or env.get("CI_PROJECT_ID", "")
        return "gitlab", env["CI_API_V4_URL"], project, env.get("CI_MERGE_REQUEST_IID", "")
    if env.get("CI_FORGE_TYPE"):
        # Woodpecker.
        kind = env["CI_FORGE_TYPE"].replace("forgejo", "gitea")
        place = (env.get(name, "") for name in ("CI_FORGE_URL", "CI_REPO", "CI_COMMIT_PULL_REQUEST"))
        return kind if kind in FORGES else "", next(place), next(place), next(place)
    # Gitea Actions sets GitHub's variables too.
    server = env.get("GITHUB_API_URL") or env.get("GITHUB_SERVER_URL", "")
    is_gitea = env.get("GITEA_ACTIONS") or env.get("FORGEJO_ACTIONS") or server.rstrip("/").endswith("/api/v1")
    server = server or ("" if is_gitea else FORGES["github"].default_api)
    return "gitea" if is_gitea else "github", server, env.get("GITHUB_REPOSITORY", ""), _actions_number(env)


def _actions_number(env: Mapping[str, str]) -> str:
    if match := re.fullmatch(r"refs/pull/(\d+)/\w+", env.get("GITHUB_REF", "")):
        return match[1]
    try:
        event = json.loads(Path(env.get("GITHUB_EVENT_PATH", "")).read_bytes())
    except (OSError, ValueError):
        return ""
    of_run = dig(event, "workflow_run", "pull_requests")
    places = [dig(event, "pull_request"), *(of_run if isinstance(of_run, list) else [])]
    if dig(event, "issue", "pull_request"):
        places.append(event["issue"])
    return next((str(dig(place, "number")) for place in places if dig(place, "number")), "")


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,18}", text))
