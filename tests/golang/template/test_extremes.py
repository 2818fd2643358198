"""Every function and method, called with the worst values of each type, fails only with a TemplateError."""

import itertools
import math
from contextlib import suppress
from random import Random

import pytest

from undry.golang.sprig import APPSET_FUNCTIONS
from undry.golang.sprig.calendar import FixedZone
from undry.golang.sprig.durations import Duration
from undry.golang.sprig.times import Time
from undry.golang.sprig.versions import FUNCTIONS as VERSIONS
from undry.golang.template import Budget, StringList, StringMap, TemplateError, parse
from undry.golang.template.builtins import BUILTINS
from undry.golang.template.values import Int64, NilList, NilMap

FUNCTIONS = BUILTINS | APPSET_FUNCTIONS
VALUES = {
    "string": ["", "a", "\udcff", "\ud800", "é\0", "9" * 5000, "0" * 5000 + "1", "%" + "0" * 5000 + "1d", "%v%x", "٣"],
    "int": [0, 1, -1, 2**63 - 1, -(2**63), 400, -400],
    "float": [0.0, -0.0, math.nan, math.inf, 1.7e308, 5e-324],
    "bool": [True, False],
    "map": [{}, NilMap(), {"a": None, "\udcff": {"b": [math.nan]}}, {"a": StringMap(b="c")}, {"a": {"b": 1}}],
    "time.Time": [Time(0), Time(2**63 * 10**9), Time(-(2**63) * 10**9, FixedZone("", -1))],
    "time.Duration": [Duration(0), Duration(-(2**63)), Duration(2**63 - 1)],
    "*semver.Version": [VERSIONS["semver"].call(str(2**64 - 1)), VERSIONS["semver"].call("v1.0.0-a+b")],
}
VALUES["any"] = [*itertools.chain(*VALUES.values()), None, 1j, Int64(5), [], NilList(), [None, [1]], StringList("ba")]
CALLS = {name: (name, function, None) for name, function in FUNCTIONS.items()} | {
    f"{kind}.{name}": (f".owner.{name}", method, kind)
    for kind in ("time.Time", "time.Duration", "*semver.Version")
    for name, method in VALUES[kind][0].methods.items()
}


@pytest.mark.parametrize("name", CALLS)
def test_only_template_errors_escape(name):
    head, function, owner = CALLS[name]
    random = Random(name)
    for extra in range(4 if function.variadic else 1):
        kinds = [*function.parameters, *[function.variadic] * extra]
        arguments = " ".join(f".v{position}" for position in range(len(kinds)))
        template = parse(f"{{{{ {head} {arguments} }}}}", functions=FUNCTIONS)
        for _ in range(min(150, 10 ** (len(kinds) + 1))):
            data = {f"v{position}": random.choice(VALUES[kind]) for position, kind in enumerate(kinds)}
            data["owner"] = owner and random.choice(VALUES[owner])
            with suppress(TemplateError):
                text = template.render(data, Budget(600, 10_000, 20, 100_000))
                assert text.encode(errors="replace").decode() == text
