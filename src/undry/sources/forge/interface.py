"""What undry asks of a forge. Each kind of forge implements it in a module of its own."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from undry.model.objects import Object
from undry.model.problems import InputError
from undry.sources.forge.client import ApiClient
from undry.sources.web.http import Response

# The CI recipes save a pull request's report in an artifact, or a job, whose name starts like this.
REPORT_PRODUCER = "undry-diff"
REPORT_FILE = "diff.json"


class Address(NamedTuple):
    """A repository's URL, in parts. `origin` is the web address of its host, also for an SSH URL."""

    origin: str
    steps: tuple[str, ...]
    is_ssh: bool = False

    def split(self, count: int) -> "Location":
        """With the first `count` steps taken for the path under which the server is installed."""
        return Location("/".join([self.origin, *self.steps[:count]]), "/".join(self.steps[count:]))


class Location(NamedTuple):
    """`server` is the address of the forge or of its API. `project` names a repository as that API does."""

    server: str
    project: str


class Comment(NamedTuple):
    text: str
    fields: Object
    """As the forge lists it."""


class Proposal(NamedTuple):
    """What a pull request is to say."""

    source: str
    target: str
    title: str
    body: str


class OpenRequest(NamedTuple):
    url: str
    title: str
    body: str
    fields: Object
    """As the forge lists it."""


class Forge(ApiClient, ABC):
    """The limits count characters, so as many bytes are safe."""

    hosts: ClassVar[str] = ""
    """A pattern for the hosts that are known to be of this kind."""
    request_page: ClassVar[str]
    """A pattern for what a pull request's page adds to the repository's URL. Its group is the number."""
    probe: ClassVar[str] = ""
    """A path that only this kind of server answers."""
    comment_limit: ClassVar[int]
    description_limit: ClassVar[int]
    renders_html: ClassVar[bool] = True

    @classmethod
    def locations(cls, address: Address, server: str) -> list[Location]:
        """The ways to read a repository's URL, likeliest first. `server` is the forge's address, if it is known."""
        return [address.split(len(address.steps) - 2)] if len(address.steps) >= 2 else []

    def answers_probe(self, response: Response) -> bool:
        return response.status == 200 and isinstance(response.json(), dict)

    @abstractmethod
    def comments(self, project: str, number: int) -> Iterator[Comment]:
        """Those on the pull request as a whole, oldest first."""

    @abstractmethod
    def own_comments(self, project: str, comments: Sequence[Comment]) -> list[Comment]:
        """Those that the token's account wrote."""

    @abstractmethod
    def add_comment(self, project: str, number: int, text: str) -> None: ...

    @abstractmethod
    def edit_comment(self, project: str, number: int, comment: Comment, text: str) -> None: ...

    @abstractmethod
    def find_request(self, project: str, source: str, target: str) -> OpenRequest | None:
        """The open pull request between two branches of the repository. A fork's branch of that name is not meant."""

    @abstractmethod
    def open_request(self, project: str, proposal: Proposal) -> OpenRequest: ...

    @abstractmethod
    def update_request(self, project: str, request: OpenRequest, proposal: Proposal) -> None:
        """Change the title and the description, and nothing else."""

    def merged_requests(self, project: str, branch: str) -> Iterator[Object]:
        """The pull requests that were merged into a branch, most recently updated first. Each has `merged_at`."""
        hint = "pass the reports with --expect instead; in the action, set `expect: false`"
        raise InputError(f"undry can fetch saved reports from GitHub and GitLab, but not {self.title}", hint=hint)

    def saved_reports(self, project: str, request: Object) -> Iterator[bytes]:
        """What the last preview of one of `merged_requests` saved. That is one report, or one for each shard."""
        return iter(())
