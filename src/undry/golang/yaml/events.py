"""libyaml's events, corrected where go-yaml v2, an older port of it, scans differently."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from yaml import ScalarEvent
from yaml._yaml import CParser
from yaml.scanner import ScannerError

__all__ = ["NextEvent", "read_events"]

NextEvent = Callable[[], Any]
_Result = TypeVar("_Result")

# A colon that touches the end of a flow item, as in `[echo, done:]`, is text to go-yaml and an error to libyaml.
_TOUCHING_COLON = re.compile(rb"""(?<![ \t\r\n"'\]}\[{,]):(?=[,\]}])""")
# A noncharacter, to carry such colons through libyaml.
_STAND_IN = "\U0010fffe"
_ESCAPE = re.compile(r"\\.", re.DOTALL)


def read_events(data: bytes, read: Callable[[NextEvent], _Result]) -> _Result:
    """Call `read` with a source of events, perhaps twice."""
    try:
        return read(_events(data))
    except ScannerError as error:
        if error.problem != "found unexpected ':'" or _STAND_IN.encode() in data:
            raise
    next_event = _events(_TOUCHING_COLON.sub(_STAND_IN.encode(), data))

    def with_colons() -> Any:
        event = next_event()
        if type(event) is ScalarEvent:
            event.value = event.value.replace(_STAND_IN, ":")
        return event

    return read(with_colons)


def _events(data: bytes) -> NextEvent:
    next_event: NextEvent = CParser(data).get_event
    # go-yaml lacks JSON's `\/`. We allow it in JSON, which callers may have in place of YAML.
    if b"\\/" not in data or data.lstrip().startswith((b"{", b"[")):
        return next_event
    text = data.decode(errors="replace")

    def without_escaped_slashes() -> Any:
        event = next_event()
        if type(event) is ScalarEvent and event.style == '"' and "/" in event.value:
            start: Any = event.start_mark
            end: Any = event.end_mark
            if "\\/" in _ESCAPE.findall(text, start.index, end.index):
                raise ScannerError(problem="found unknown escape character '\\/'", problem_mark=start)
        return event

    return without_escaped_slashes
