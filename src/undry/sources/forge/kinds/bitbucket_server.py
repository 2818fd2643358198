"""Bitbucket Data Center, formerly Bitbucket Server: https://developer.atlassian.com/server/bitbucket/rest."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar
from urllib.parse import unquote

from undry.model.objects import Object, dig, text_at
from undry.sources.forge.client import Query, segment
from undry.sources.forge.interface import Address, Comment, Forge, Location, OpenRequest, Proposal
from undry.sources.git.revisions import HEADS
from undry.sources.web.http import Response


class BitbucketServer(Forge):
    kind, title = "bitbucket-server", "Bitbucket Data Center"
    api_path, takes_password = "/rest/api/1.0", True
    request_page, probe = r"/pull-requests/(\d+)", "application-properties"
    first_page: ClassVar[Query] = {"limit": 100}
    items_key = "values"
    comment_limit = description_limit = 32_768
    renders_html = False

    @classmethod
    def locations(cls, address: Address, server: str) -> list[Location]:
        match address.steps:
            case (*prefix, "projects", key, "repos", slug) | (*prefix, "scm", key, slug):
                pass
            case (*prefix, "users", user, "repos", slug):
                key = f"~{user}"
            case (key, slug) if address.is_ssh or server:
                prefix = []
            case _:
                return []
        return [Location("/".join([address.origin, *prefix]), f"{key}/{slug}")]

    def answers_probe(self, response: Response) -> bool:
        # It refuses a wrong token even where none is needed.
        return bool(dig(response.json(), "errors" if response.status == 401 else "buildNumber"))

    def comments(self, project: str, number: int) -> Iterator[Comment]:
        # The list of comments has only those on one file. Activities are listed newest first.
        activities = list(self.pages(f"{_requests(project)}/{number}/activities"))
        added = (item["comment"] for item in reversed(activities) if item.get("commentAction") == "ADDED")
        return (Comment(text_at(item, "text"), item) for item in added)

    def own_comments(self, project: str, comments: Sequence[Comment]) -> list[Comment]:
        # No resource names the caller, but a header of every answer does.
        response = self.require(self.request("GET", _requests(project), query={"limit": 1}))
        own = unquote(response.headers.get("x-ausername", ""))
        return [comment for comment in comments if dig(comment.fields, "author", "name") == own]

    def add_comment(self, project: str, number: int, text: str) -> None:
        self.call("POST", f"{_requests(project)}/{number}/comments", json={"text": text})

    def edit_comment(self, project: str, number: int, comment: Comment, text: str) -> None:
        path = f"{_requests(project)}/{number}/comments/{segment(comment.fields['id'])}"
        self.call("PUT", path, json={"text": text, "version": comment.fields.get("version")})

    def find_request(self, project: str, source: str, target: str) -> OpenRequest | None:
        for item in self.pages(_requests(project), {"state": "OPEN", "direction": "OUTGOING", "at": HEADS + source}):
            is_local = dig(item, "fromRef", "repository", "id") == dig(item, "toRef", "repository", "id")
            if is_local and dig(item, "toRef", "id") == HEADS + target:
                return _request(item)
        return None

    def open_request(self, project: str, proposal: Proposal) -> OpenRequest:
        key, _, slug = project.partition("/")
        repository = {"slug": slug, "project": {"key": key}}
        ends = {"fromRef": proposal.source, "toRef": proposal.target}
        refs = {end: {"id": HEADS + branch, "repository": repository} for end, branch in ends.items()}
        fields = {"title": proposal.title, "description": proposal.body}
        return _request(self.call("POST", _requests(project), json=fields | refs))

    def update_request(self, project: str, request: OpenRequest, proposal: Proposal) -> None:
        # An update that names no reviewers removes them.
        reviewers = [{"user": {"name": dig(it, "user", "name")}} for it in request.fields.get("reviewers") or ()]
        kept = {"version": request.fields.get("version"), "reviewers": reviewers}
        fields = {"title": proposal.title, "description": proposal.body}
        self.call("PUT", f"{_requests(project)}/{segment(request.fields['id'])}", json=fields | kept)

    def _api_at(self, address: str) -> str:
        # Argo CD's generators give the address with `/rest`.
        return super()._api_at(address.removesuffix("/api/latest").removesuffix("/rest"))

    def _next_page(self, response: Response, body: Any, page: int, seen: int) -> Query | None:
        return None if body.get("isLastPage", True) else {"start": body.get("nextPageStart")}


def _requests(project: str) -> str:
    key, _, slug = project.partition("/")
    return f"projects/{segment(key)}/repos/{segment(slug)}/pull-requests"


def _request(item: Object) -> OpenRequest:
    [link, *_] = dig(item, "links", "self") or [{}]
    return OpenRequest(text_at(link, "href"), text_at(item, "title"), text_at(item, "description"), item)
