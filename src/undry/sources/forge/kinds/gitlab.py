"""GitLab: https://docs.gitlab.com/api."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from undry.model.objects import Object, dig, text_at
from undry.sources.forge.client import NotFoundError, segment
from undry.sources.forge.interface import (
    REPORT_FILE,
    REPORT_PRODUCER,
    Address,
    Comment,
    Forge,
    Location,
    OpenRequest,
    Proposal,
)
from undry.sources.web.http import Response

_DEEPEST_PREFIX = 2
_PIPELINES_TRIED = 5


class GitLab(Forge):
    kind, title = "gitlab", "GitLab"
    default_api, api_path = "https://gitlab.com", "/api/v4"
    hosts, request_page, probe = r"(altssh\.)?gitlab\.com", r"/-/merge_requests/(\d+)", "version"
    comment_limit = description_limit = 1_000_000

    @classmethod
    def locations(cls, address: Address, server: str) -> list[Location]:
        """Groups nest, so a URL does not show where the server's own path ends. SSH URLs never have that path."""
        if address.origin.endswith(("//gitlab.com", "//altssh.gitlab.com")):
            return [Location(cls.default_api, "/".join(address.steps))]
        if address.is_ssh:
            return [address.split(0)]
        if server:
            prefix = tuple(filter(None, urlsplit(server.rstrip("/").removesuffix(cls.api_path)).path.split("/")))
            return [address.split(len(prefix) if address.steps[: len(prefix)] == prefix else 0)]
        return [address.split(count) for count in range(min(len(address.steps) - 2, _DEEPEST_PREFIX) + 1)]

    def answers_probe(self, response: Response) -> bool:
        # It asks who is calling first.
        return response.status in (200, 401, 403) and isinstance(response.json(), dict)

    def comments(self, project: str, number: int) -> Iterator[Comment]:
        listed = self.pages(f"{_requests(project)}/{number}/notes", {"sort": "asc"})
        return (Comment(text_at(item, "body"), item) for item in listed)

    def own_comments(self, project: str, comments: Sequence[Comment]) -> list[Comment]:
        own = dig(self.get("user"), "id")
        return [comment for comment in comments if dig(comment.fields, "author", "id") == own]

    def add_comment(self, project: str, number: int, text: str) -> None:
        self.call("POST", f"{_requests(project)}/{number}/notes", json={"body": text})

    def edit_comment(self, project: str, number: int, comment: Comment, text: str) -> None:
        self.call("PUT", f"{_requests(project)}/{number}/notes/{segment(comment.fields['id'])}", json={"body": text})

    def find_request(self, project: str, source: str, target: str) -> OpenRequest | None:
        branches = {"source_branch": source, "target_branch": target}
        for item in self.pages(_requests(project), {"state": "opened", **branches}):
            if item.get("source_project_id") == item.get("target_project_id") and branches.items() <= item.items():
                return _request(item)
        return None

    def open_request(self, project: str, proposal: Proposal) -> OpenRequest:
        fields = {"title": proposal.title, "description": proposal.body}
        branches = {"source_branch": proposal.source, "target_branch": proposal.target}
        # Projects delete the source branch and may squash by default, and the next promotion needs its history.
        merging = {"remove_source_branch": False, "squash": False}
        return _request(self.call("POST", _requests(project), json=fields | branches | merging))

    def update_request(self, project: str, request: OpenRequest, proposal: Proposal) -> None:
        fields = {"title": proposal.title, "description": proposal.body}
        self.call("PUT", f"{_requests(project)}/{segment(request.fields['iid'])}", json=fields)

    def merged_requests(self, project: str, branch: str) -> Iterator[Object]:
        return self.pages(_requests(project), {"state": "merged", "target_branch": branch, "order_by": "updated_at"})

    def saved_reports(self, project: str, request: Object) -> Iterator[bytes]:
        pipelines = self.pages(f"{_requests(project)}/{segment(request['iid'])}/pipelines")
        for pipeline in sorted(pipelines, key=lambda it: it["id"], reverse=True)[:_PIPELINES_TRIED]:
            # A fork's pipelines run in the fork, which may be private or deleted. Artifacts expire, too.
            home = f"projects/{segment(pipeline.get('project_id') or project)}"
            try:
                listed = self.pages(f"{home}/pipelines/{segment(pipeline['id'])}/jobs")
                jobs = [job for job in listed if text_at(job, "name").startswith(REPORT_PRODUCER)]
                for job in jobs:
                    path = f"{home}/jobs/{segment(job['id'])}/artifacts/undry-results/{REPORT_FILE}"
                    yield self.require(self.request("GET", path)).body
            except NotFoundError:
                return
            if jobs:
                return

    def _access_hint(self, reason: str) -> str:
        if "insufficient_scope" in reason:
            return "give the token the scope `api`, or `read_api` if it only reads"
        return super()._access_hint(reason)


def _requests(project: str) -> str:
    return f"projects/{segment(project)}/merge_requests"


def _request(item: Object) -> OpenRequest:
    return OpenRequest(text_at(item, "web_url"), text_at(item, "title"), text_at(item, "description"), item)
