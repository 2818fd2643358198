"""GitHub, GitHub Enterprise Cloud and GitHub Enterprise Server: https://docs.github.com/rest."""

import io
import zipfile
from collections.abc import Iterator, Sequence

from undry.model.objects import Object, dig, text_at
from undry.model.problems import TemporaryError
from undry.sources.forge.client import Query, segment, segments
from undry.sources.forge.interface import REPORT_FILE, REPORT_PRODUCER, Comment, Forge, OpenRequest, Proposal
from undry.sources.web.urls import api_host_of, host_of


class GitHub(Forge):
    kind, title = "github", "GitHub"
    default_api, api_path = "https://api.github.com", "/api/v3"
    hosts, request_page, probe = r"((api|ssh)\.)?github\.com|.+\.ghe\.com", r"/pull/(\d+)", "meta"
    comment_limit = description_limit = 65_536

    def comments(self, project: str, number: int) -> Iterator[Comment]:
        listed = self.pages(f"repos/{segments(project)}/issues/{number}/comments")
        return (Comment(text_at(item, "body"), item) for item in listed)

    def own_comments(self, project: str, comments: Sequence[Comment]) -> list[Comment]:
        response = self.request("GET", "user")
        if response.status in (401, 403, 404):
            # The token of a workflow or an app cannot ask who it is.
            return [comment for comment in comments if self._is_machine(comment.fields.get("user"))]
        own = dig(self.require(response).json(), "id")
        return [comment for comment in comments if dig(comment.fields, "user", "id") == own]

    def add_comment(self, project: str, number: int, text: str) -> None:
        self.call("POST", f"repos/{segments(project)}/issues/{number}/comments", json={"body": text})

    def edit_comment(self, project: str, number: int, comment: Comment, text: str) -> None:
        path = f"repos/{segments(project)}/issues/comments/{segment(comment.fields['id'])}"
        self.call("PATCH", path, json={"body": text})

    def find_request(self, project: str, source: str, target: str) -> OpenRequest | None:
        query = {"state": "open", **self._between(project, source, target)}
        for item in self.pages(f"repos/{segments(project)}/pulls", query):
            is_local = dig(item, "head", "repo", "id") == dig(item, "base", "repo", "id")
            if is_local and (dig(item, "head", "ref"), dig(item, "base", "ref")) == (source, target):
                return _request(item)
        return None

    def open_request(self, project: str, proposal: Proposal) -> OpenRequest:
        fields = {"title": proposal.title, "body": proposal.body, "head": proposal.source, "base": proposal.target}
        return _request(self.call("POST", f"repos/{segments(project)}/pulls", json=fields))

    def update_request(self, project: str, request: OpenRequest, proposal: Proposal) -> None:
        path = f"repos/{segments(project)}/pulls/{segment(request.fields['number'])}"
        self.call("PATCH", path, json={"title": proposal.title, "body": proposal.body})

    def merged_requests(self, project: str, branch: str) -> Iterator[Object]:
        query = {"state": "closed", "base": branch, "sort": "updated", "direction": "desc"}
        return (item for item in self.pages(f"repos/{segments(project)}/pulls", query) if item.get("merged_at"))

    def saved_reports(self, project: str, request: Object) -> Iterator[bytes]:
        actions, head = f"repos/{segments(project)}/actions", request["head"]
        query = {"event": "pull_request", "head_sha": head["sha"], "branch": head["ref"]}
        names = set()
        # Newest first. Anyone can push the same commit to a fork, whose runs are not this pull request's.
        for run in self.pages(f"{actions}/runs", query, key="workflow_runs"):
            if head.get("repo") and dig(run, "head_repository", "id") != head["repo"]["id"]:
                continue
            for artifact in self.pages(f"{actions}/runs/{segment(run['id'])}/artifacts", key="artifacts"):
                name = text_at(artifact, "name")
                if name.startswith(REPORT_PRODUCER) and not artifact.get("expired") and name not in names:
                    names.add(name)
                    archive = self.require(self.request("GET", f"{actions}/artifacts/{segment(artifact['id'])}/zip"))
                    yield from _report_in(archive.body, name)

    def _between(self, project: str, source: str, target: str) -> Query:
        return {"head": f"{project.partition('/')[0]}:{source}", "base": target}

    def _is_machine(self, user: object) -> bool:
        return bool(dig(user, "type") == "Bot")

    def _api_at(self, address: str) -> str:
        host = host_of(address).removeprefix("ssh.")
        if api_host_of(host) != host:
            return f"https://{api_host_of(host)}"
        # go-github's WithEnterpriseURLs.
        return address if host.startswith("api.") or ".api." in host else super()._api_at(address)

    def _access_hint(self, reason: str) -> str:
        if "not permitted to create" in reason:
            return "let GitHub Actions create pull requests, under Settings > Actions > General, or use an app's token"
        if "not accessible by integration" in reason:
            return "add what is missing to the job's `permissions`; docs/ci.md lists them for each command"
        return super()._access_hint(reason)


def _request(item: Object) -> OpenRequest:
    return OpenRequest(text_at(item, "html_url"), text_at(item, "title"), text_at(item, "body"), item)


def _report_in(archive: bytes, name: str) -> list[bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as files:
            return [files.read(REPORT_FILE)] if REPORT_FILE in files.namelist() else []
    except zipfile.BadZipFile as error:
        raise TemporaryError(f"the artifact {name} is damaged: {error}") from error
