"""Azure DevOps Services and Server: https://learn.microsoft.com/rest/api/azure/devops/git.

The API's address is that of the organization or collection, and a project is `PROJECT/REPOSITORY`.
"""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from undry.model.objects import Object, dig, text_at
from undry.sources.auth.credentials import basic_auth
from undry.sources.auth.stores import Login
from undry.sources.forge.client import Query, segment
from undry.sources.forge.interface import Address, Comment, Forge, Location, OpenRequest, Proposal
from undry.sources.git.revisions import HEADS
from undry.sources.web.http import Response
from undry.sources.web.urls import host_of

# Served by Azure DevOps Server 2020 and everything since.
API_VERSION = {"api-version": "6.0"}
_NO_PROJECT: tuple[list[str], ...] = ([], ["DefaultCollection"])


class AzureDevOps(Forge):
    kind, title = "azure-devops", "Azure DevOps"
    default_api, api_path = "https://dev.azure.com", ""
    hosts, request_page = r"(ssh\.)?dev\.azure\.com|.+\.visualstudio\.com", r"/pullrequest/(\d+)"
    # Without this header, a wrong token leads to a sign-in page.
    headers: ClassVar[dict[str, str]] = {"accept": "application/json", "x-tfs-fedauthredirect": "Suppress"}
    first_page: ClassVar[Query] = {"$top": 100}
    items_key = "value"
    comment_limit, description_limit = 150_000, 4_000

    @classmethod
    def locations(cls, address: Address, server: str) -> list[Location]:
        host = host_of(address.origin)
        match address.steps:
            case ("v3", organization, project, name) if address.is_ssh:
                site = "dev.azure.com/{}" if host == "ssh.dev.azure.com" else "{}.visualstudio.com"
                return [Location(f"https://{site.format(organization)}", f"{project}/{name}")]
            case (*before, "_git", name):
                # The project is left out where the repository has its name.
                is_named = len(before) > 1 or (host.endswith(".visualstudio.com") and before not in _NO_PROJECT)
                collection, project = (before[:-1], before[-1]) if is_named else (before, name)
                return [Location("/".join([address.origin, *collection]), f"{project}/{name}")]
        return []

    def comments(self, project: str, number: int) -> Iterator[Comment]:
        # Threads come all at once.
        for thread in dig(self.get(f"{_requests(project)}/{number}/threads", API_VERSION), "value") or ():
            for first in (thread.get("comments") or ())[:1]:
                if not first.get("isDeleted"):
                    yield Comment(text_at(first, "content"), first | {"thread": thread.get("id")})

    def own_comments(self, project: str, comments: Sequence[Comment]) -> list[Comment]:
        own = dig(self.get("_apis/connectionData"), "authenticatedUser", "id")
        return [comment for comment in comments if dig(comment.fields, "author", "id") == own]

    def add_comment(self, project: str, number: int, text: str) -> None:
        # With no status, so that a policy on resolving comments does not wait for this one.
        thread = {"comments": [{"parentCommentId": 0, "content": text, "commentType": "text"}]}
        self.call("POST", f"{_requests(project)}/{number}/threads", query=API_VERSION, json=thread)

    def edit_comment(self, project: str, number: int, comment: Comment, text: str) -> None:
        thread = f"{_requests(project)}/{number}/threads/{segment(comment.fields['thread'])}"
        self.call(
            "PATCH", f"{thread}/comments/{segment(comment.fields['id'])}", query=API_VERSION, json={"content": text}
        )

    def find_request(self, project: str, source: str, target: str) -> OpenRequest | None:
        criteria = {"status": "active", "sourceRefName": HEADS + source, "targetRefName": HEADS + target}
        query = {f"searchCriteria.{name}": value for name, value in criteria.items()}
        for item in self.pages(_requests(project), query | API_VERSION):
            if not item.get("forkSource"):
                # The listing cuts descriptions short.
                whole = self.get(f"{_requests(project)}/{segment(item['pullRequestId'])}", API_VERSION)
                return self._request(project, whole)
        return None

    def open_request(self, project: str, proposal: Proposal) -> OpenRequest:
        fields = {"title": proposal.title, "description": proposal.body}
        ends = {"sourceRefName": HEADS + proposal.source, "targetRefName": HEADS + proposal.target}
        return self._request(project, self.call("POST", _requests(project), query=API_VERSION, json=fields | ends))

    def update_request(self, project: str, request: OpenRequest, proposal: Proposal) -> None:
        path = f"{_requests(project)}/{segment(request.fields['pullRequestId'])}"
        self.call("PATCH", path, query=API_VERSION, json={"title": proposal.title, "description": proposal.body})

    def require(self, response: Response) -> Response:
        # A sign-in page comes with the status 203.
        return super().require(replace(response, status=401) if response.status == 203 else response)

    def _request(self, project: str, item: Object) -> OpenRequest:
        owner, _, name = project.partition("/")
        url = f"{self.api}/{segment(owner)}/_git/{segment(name)}/pullrequest/{item.get('pullRequestId')}"
        return OpenRequest(url, text_at(item, "title"), text_at(item, "description"), item)

    def _authorization(self) -> dict[str, str]:
        # A pipeline's token and Entra's are JSON web tokens. A personal access token is a password.
        return super()._authorization() if self._token.count(".") == 2 else basic_auth(Login(password=self._token))

    def _next_page(self, response: Response, body: Any, page: int, seen: int) -> Query | None:
        return {"$skip": seen} if len(body["value"]) == self.first_page["$top"] else None


def _requests(project: str) -> str:
    owner, _, name = project.partition("/")
    return f"{segment(owner)}/_apis/git/repositories/{segment(name)}/pullRequests"
