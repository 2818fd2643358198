"""Bitbucket Cloud: https://developer.atlassian.com/cloud/bitbucket/rest."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlsplit

from undry.model.objects import Object, dig, text_at
from undry.model.problems import MissingInputError
from undry.sources.forge.client import Query, segment, segments
from undry.sources.forge.interface import Comment, Forge, OpenRequest, Proposal
from undry.sources.web.http import Response
from undry.sources.web.urls import host_of


class BitbucketCloud(Forge):
    kind, title = "bitbucket", "Bitbucket Cloud"
    default_api, api_path, takes_password = "https://api.bitbucket.org", "/2.0", True
    hosts, request_page = r"((api|altssh)\.)?bitbucket\.org", r"/pull-requests/(\d+)"
    # Pull requests are listed 50 at a time at most.
    first_page: ClassVar[Query] = {"pagelen": 50}
    items_key = "values"
    # No limit is documented. This is that of Data Center.
    comment_limit = description_limit = 32_768
    renders_html = False

    def comments(self, project: str, number: int) -> Iterator[Comment]:
        listed = self.pages(f"{_requests(project)}/{number}/comments")
        return (Comment(text_at(item, "content", "raw"), item) for item in listed if not item.get("deleted"))

    def own_comments(self, project: str, comments: Sequence[Comment]) -> list[Comment]:
        response = self.request("GET", "user")
        if response.status not in (401, 403):
            own = dig(self.require(response).json(), "uuid")
            return [comment for comment in comments if dig(comment.fields, "user", "uuid") == own]
        if self._user:
            hint = "give the API token the scope read:user:bitbucket"
            raise MissingInputError("the token may not ask whose it is, so its comment cannot be found", hint=hint)
        # The access token of a repository, project or workspace is no user, and writes as an app.
        return [comment for comment in comments if dig(comment.fields, "user", "type") == "app_user"]

    def add_comment(self, project: str, number: int, text: str) -> None:
        self.call("POST", f"{_requests(project)}/{number}/comments", json={"content": {"raw": text}})

    def edit_comment(self, project: str, number: int, comment: Comment, text: str) -> None:
        path = f"{_requests(project)}/{number}/comments/{segment(comment.fields['id'])}"
        self.call("PUT", path, json={"content": {"raw": text}})

    def find_request(self, project: str, source: str, target: str) -> OpenRequest | None:
        terms = {"state": "OPEN", "source.branch.name": source, "destination.branch.name": target}
        query = " AND ".join(f"{field} = {json.dumps(value, ensure_ascii=False)}" for field, value in terms.items())
        for item in self.pages(_requests(project), {"q": query}):
            if dig(item, "source", "repository", "uuid") == dig(item, "destination", "repository", "uuid"):
                # The listing leaves out the reviewers.
                return _request(self.get(f"{_requests(project)}/{segment(item['id'])}"))
        return None

    def open_request(self, project: str, proposal: Proposal) -> OpenRequest:
        fields = {"title": proposal.title, "description": proposal.body, "close_source_branch": False}
        ends = {"source": {"branch": {"name": proposal.source}}, "destination": {"branch": {"name": proposal.target}}}
        return _request(self.call("POST", _requests(project), json=fields | ends))

    def update_request(self, project: str, request: OpenRequest, proposal: Proposal) -> None:
        # An update that names no reviewers removes them.
        reviewers = [{"uuid": user.get("uuid")} for user in request.fields.get("reviewers") or ()]
        fields = {"title": proposal.title, "description": proposal.body, "reviewers": reviewers}
        self.call("PUT", f"{_requests(project)}/{segment(request.fields['id'])}", json=fields)

    def _api_at(self, address: str) -> str:
        is_site = host_of(address) in ("bitbucket.org", "altssh.bitbucket.org")
        return super()._api_at(self.default_api if is_site else address)

    def _next_page(self, response: Response, body: Any, page: int, seen: int) -> Query | None:
        # A page's name is opaque. Only the link's query is used, so that the token stays with this host.
        return dict(parse_qsl(urlsplit(text_at(body, "next")).query)) or None


def _requests(project: str) -> str:
    return f"repositories/{segments(project)}/pullrequests"


def _request(item: Object) -> OpenRequest:
    url = text_at(item, "links", "html", "href")
    return OpenRequest(url, text_at(item, "title"), text_at(item, "description"), item)
