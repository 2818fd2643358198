"""One open pull request from a branch to another, kept up to date."""

from undry.sources.forge.client import ConflictError, NotFoundError, UnprocessableError
from undry.sources.forge.finder import Project
from undry.sources.forge.interface import Proposal
from undry.sources.forge.markup import for_forge
from undry.sources.retry import FORGE_CATCHING_UP, retry


class Promotion:
    def __init__(self, project: Project, source: str, target: str) -> None:
        self._forge, self._project, self._source, self._target = project.forge, project.name, source, target
        self._forge.require_token("opening a pull request", "--push-token")
        self.room = self._forge.description_limit
        """The bytes that a body may have."""

    def publish(self, title: str, body: str) -> str:
        """Open or update the request, and return its address."""
        proposal = Proposal(self._source, self._target, title, for_forge(self._forge, body))
        # Besides a push that the forge has yet to learn of, another run may have opened or changed the request.
        passing = (NotFoundError, UnprocessableError, ConflictError)
        return retry(lambda: self._publish(proposal), FORGE_CATCHING_UP, on=lambda error: isinstance(error, passing))

    def _publish(self, proposal: Proposal) -> str:
        request = self._forge.find_request(self._project, proposal.source, proposal.target)
        if not request:
            return self._forge.open_request(self._project, proposal).url
        if (request.title, request.body.strip()) != (proposal.title, proposal.body.strip()):
            self._forge.update_request(self._project, request, proposal)
        return request.url
