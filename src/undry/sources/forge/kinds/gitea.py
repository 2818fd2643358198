"""Gitea and Forgejo, whose API follows GitHub's: https://docs.gitea.com/api."""

from collections.abc import Iterator
from typing import Any, ClassVar

from undry.model.objects import Object, dig
from undry.sources.forge.client import ApiClient, Query, number_in
from undry.sources.forge.interface import Forge
from undry.sources.forge.kinds.github import GitHub
from undry.sources.web.http import Response


class Gitea(GitHub):
    kind, title = "gitea", "Gitea"
    default_api, api_path, token_scheme = "", "/api/v1", "token"
    hosts, request_page, probe = r"gitea\.com|codeberg\.org", r"/pulls/(\d+)", "version"
    first_page: ClassVar[Query] = {"limit": 50, "page": 1}
    # Gitea sets no limit of its own.
    comment_limit = description_limit = 1_000_000

    def merged_requests(self, project: str, branch: str) -> Iterator[Object]:
        return Forge.merged_requests(self, project, branch)

    def _between(self, project: str, source: str, target: str) -> Query:
        return {}

    def _is_machine(self, user: object) -> bool:
        # Built-in users have negative ids. -1 stands for any deleted user.
        number = dig(user, "id")
        return isinstance(number, int) and number < -1

    def _api_at(self, address: str) -> str:
        return ApiClient._api_at(self, address)

    def _next_page(self, response: Response, body: Any, page: int, seen: int) -> Query | None:
        # Some listings have a total but no Link header, and the server may cap the size of a page.
        if seen < (number_in(response, "x-total-count") or 0):
            return {"page": page + 1}
        return super()._next_page(response, body, page, seen)
