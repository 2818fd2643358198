"""All that one run reaches outside the checkout with."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from undry.model.options import Options
from undry.model.problems import InputError, Problem
from undry.sources.auth.credentials import Credentials
from undry.sources.auth.github_app import AppTokens, TokenTrade
from undry.sources.git.remote import Mirrors
from undry.sources.memo import Memo
from undry.sources.tools.finder import Tools
from undry.sources.web.downloads import Downloads
from undry.sources.web.http import Http
from undry.sources.workspace import Workspace

if TYPE_CHECKING:
    from undry.sources.charts.repositories import ChartRepositories
    from undry.sources.kube.clusters import Clusters


class Services(Workspace):
    """Made once for each run. Making it starts nothing and reads nothing."""

    def __init__(
        self,
        options: Options | None = None,
        report: Callable[[Problem], None] | None = None,
        *,
        logins: Iterable[Mapping[str, str]] = (),
        trade: TokenTrade | None = None,
        parent: "Services | None" = None,
    ) -> None:
        """`logins` are the entries of repository Secrets that come from no file.

        With `parent`, the credentials and the cache are its own, and the tools and the secrets to hide are shared.
        """
        super().__init__(options, report)
        self.secrets = parent.secrets if parent else self.secrets
        self.tools: Tools = parent.tools if parent else Tools(self)
        self.http = Http(offline=self.options.offline, largest=self.limits.archive_bytes)
        self.app_tokens = AppTokens(self.http, trade)
        self.credentials = Credentials(self.options, self.scratch, self.app_tokens, logins)
        self.downloads = Downloads(self)
        self.mirrors = Mirrors(self, self.credentials)
        # By pin. Both sides of a diff must see the same answer.
        self.fetched: Memo[Any] = Memo()
        self._lazy: Memo[Any] = Memo()
        self.cleanup.callback(self.http.close)

    @cached_property
    def trial_config(self) -> tuple[str, bytes] | None:
        """The name and text of `--config`. It is read once, since it may be a pipe."""
        if not (file := self.options.config):
            return None
        try:
            return str(file), (self.options.directory / file).read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror}", hint="check the path") from None

    @cached_property
    def charts(self) -> "ChartRepositories":
        from undry.sources.charts.repositories import ChartRepositories

        charts: ChartRepositories = self._lazy.get(
            "charts", lambda: ChartRepositories(self, self.http, self.credentials, self.downloads)
        )
        return charts

    @cached_property
    def clusters(self) -> "Clusters":
        from undry.sources.kube.clusters import Clusters

        clusters: Clusters = self._lazy.get("clusters", lambda: Clusters(self))
        return clusters
