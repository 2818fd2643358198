"""Where the generators that need the outside get their answers: a file, the lock, or the service itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from undry.appset.errors import SetError, blaming
from undry.appset.generators.call import Call
from undry.golang.glob import GlobError, gobwas_match
from undry.golang.json_writer import marshal
from undry.golang.yaml.reader import YamlError, load
from undry.model.objects import Object
from undry.model.problems import InputError, MissingInputError, Origin
from undry.sources.tree import clean
from undry.sources.web.urls import public_url

# What does not change the service's answer.
_LOCAL_FIELDS = {"template", "values", "requeueAfterSeconds", "tokenRef", "appSecretName", "caRef", "insecure"}


def answers(call: Call, fetch: Callable[[], list[Object]], *, scope: str = "") -> list[Object]:
    """A list of parameter maps. `scope` names what else the answer depends on, besides the generator's fields."""
    if (given := from_file(call)) is not None:
        return given
    key = " ".join(filter(None, (call.kind, scope, marshal(_question(call.body), escape_html=False))))
    with offering_a_file(call):
        return _maps(call.run.context.view.pins.resolve("generators", key, fetch), None)


@contextmanager
def offering_a_file(call: Call) -> Iterator[None]:
    """Whatever keeps a generator from its answer, say that a file would do."""
    try:
        with blaming(call.path):
            yield
    except SetError as error:
        flag = f"--generator-results {call.run.name}:{call.kind}=FILE"
        offer = f"give its results as a YAML list of parameter maps, with {flag} or generators.results in undry.yaml"
        error.hint = f"{error.hint}; or {offer}" if error.hint else offer
        raise


def from_file(call: Call) -> list[Object] | None:
    context = call.run.context
    with blaming(call.path):
        for entry in context.services.options.generator_results:
            target, _, file = entry.partition("=")
            name, _, kind = target.partition(":")
            if not name or not file:
                raise InputError(f"cannot read --generator-results {entry!r}", hint="write SET[:GENERATOR]=FILE")
            if _is_named(call, name) and kind in ("", call.kind, call.label):
                return _parse(call, _read_callers(file), file)
        for results in context.view.config.generators.results:
            fits = results.generator in (None, call.kind) and _contains(call.body, results.match)
            if fits and _is_named(call, results.application_set):
                if (content := context.view.tree.read(clean(results.file))) is None:
                    hint = "correct generators.results in undry.yaml"
                    raise MissingInputError(f"the results file {results.file!r} does not exist", hint=hint)
                return _parse(call, content, results.file)
    return None


def _is_named(call: Call, pattern: str) -> bool:
    try:
        return gobwas_match(pattern, call.run.name)
    except GlobError as error:
        raise InputError(f"{pattern!r} is not a glob on the names of ApplicationSets: {error}") from None


def _read_callers(file: str) -> bytes:
    try:
        return Path(file).read_bytes()
    except OSError as error:
        raise MissingInputError(f"cannot read {file}: {error.strerror}", hint="correct --generator-results") from None


def _parse(call: Call, content: bytes, file: str) -> list[Object]:
    try:
        return _maps(load(content, call.run.context.services.yaml_limits), Origin(file))
    except YamlError as error:
        raise InputError(error.message, at=Origin(file, error.line), hint="correct the YAML") from None


def _maps(value: Any, at: Origin | None) -> list[Object]:
    # An empty file is more likely a failed download than a wish to delete every app.
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise InputError("expected a list of parameter maps", at=at, hint="write `[]` for no results")
    return value


def _contains(whole: Any, part: Any) -> bool:
    if not isinstance(part, dict):
        return bool(whole == part)
    return isinstance(whole, dict) and all(_contains(whole.get(key), value) for key, value in part.items())


def _question(body: Object, depth: int = 0) -> Object:
    return {
        key: _question(value, 1) if isinstance(value, dict) and not depth else _shown(key, value)
        for key, value in body.items()
        if key not in _LOCAL_FIELDS and value is not None
    }


def _shown(key: str, value: Any) -> Any:
    return public_url(value) if key == "api" and isinstance(value, str) else value
