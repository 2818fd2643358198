"""Running a plan, or finding that it has been run."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import msgspec

from undry.fleet.execution.cache import RenderCache
from undry.fleet.execution.schedule import tools_at_once
from undry.model.secrets.inline import may_hold_secrets
from undry.render.application import SourcePlan
from undry.render.plan import Rendered
from undry.sources.memo import Memo
from undry.sources.workspace import Workspace

Turn = Callable[[], AbstractContextManager[object]]
_DECODER = msgspec.json.Decoder(Rendered)


class Renderer:
    def __init__(self, workspace: Workspace, turn: Turn | None = None) -> None:
        self._options, self._turn = workspace.options, turn or nullcontext
        self._caches: Memo[RenderCache] = Memo()
        # What discovery rendered, encoded to keep it small. It is needed again, and must be the same then.
        self._kept: Memo[bytes] = Memo()
        # Several pools of threads may ask at once.
        self._running = threading.Semaphore(tools_at_once(workspace))

    def render(self, source: SourcePlan, *, fresh: bool, keep: bool, sensitive: bool) -> tuple[Rendered, bool]:
        """The result, and whether it was reused. `fresh` trusts no earlier result."""
        if fresh:
            return self._run(source), False
        if not keep:
            return self._through_cache(source, sensitive)
        reused = True

        def first_time() -> bytes:
            nonlocal reused
            rendered, reused = self._through_cache(source, sensitive)
            return msgspec.json.encode(rendered)

        # With --no-skip, a second revision must not profit from an equal key.
        scope = None if self._options.skip else source.request.context.view
        return _DECODER.decode(self._kept.get((scope, source.key), first_time)), reused

    def _through_cache(self, source: SourcePlan, sensitive: bool) -> tuple[Rendered, bool]:
        options = self._options
        if not options.cache or sensitive or source.may_vary or not source.plan.worth_caching:
            return self._run(source), False
        # In the controller, apps whose credentials differ have caches of their own.
        owner = source.request.context.services
        cache = self._caches.get(owner, lambda: RenderCache(owner))
        if (stored := cache.get(source.key)) is not None:
            return _DECODER.decode(stored), True
        rendered = self._run(source)
        if options.cache_secrets or not may_hold_secrets(rendered.objects, owner.secrets.annotations):
            cache.put(source.key, msgspec.json.encode(rendered))
        return rendered, False

    def _run(self, source: SourcePlan) -> Rendered:
        with self._running, self._turn():
            return source.run()
