"""Random expressions, put to undry and to Argo CD: `python -m tests.golang.template.campaign [COUNT [SEED]]`."""

import json
import re
import sys
from random import Random

from tests.golang.template.cases import FOLDER, ask_argo_cd, ask_undry, template_of
from tests.golang.template.record import running_lab
from undry.golang.sprig import APPSET_FUNCTIONS, crypto, randomness
from undry.golang.template import TemplateLimitError
from undry.golang.template.builtins import BUILTINS

# Left out: what is random, refused or reads the clock, and `set`, with which a map could come to contain itself.
_UNFIT = {*randomness.FUNCTIONS, *crypto.FUNCTIONS, "now", "ago", "keys", "values", "set", "fail", "call"}
FUNCTIONS = {name: function for name, function in (BUILTINS | APPSET_FUNCTIONS).items() if name not in _UNFIT}
_TEMPLATES = [
    re.findall(r"\{\{|\}\}|:=|[.$]?\w+|.", template_of(line)[0], re.DOTALL)
    for line in (FOLDER / "expressions/language.txt").read_text("utf-8").splitlines()
    if not re.search(r"^# |set|\d{5}", line)
]
_BATCH = 40
_SEPARATOR = "␞"
_WORDS = [*"aabBCZ019 _-./:=,$\n\té中É'\"<&", "HTTP", "Foo", "bar", "  ", "..", "==", "1.0", "YQ", "ME", "0x", "1e3"]
_LAYOUT = "2006 06 01 1 Jan January 02 2 _2 002 Mon 15 3 04 05 5 PM .000 .999 MST Z07:00 -0700 -07 T : - /".split()  # noqa: SIM905
_TEXTS = {
    "regex": [*"ab.|^$", "a*", "(a)", "(b)?", r"\b", r"\w+", "[^a]", "(?i)", "x*?", r"\s", "(?P<n>.)", "(?m)", "é"],
    "url": ["http://", "a:", "//", "/", "u:p@", "host", ":80", "?q=1", "#f", "%20", "%", "é", "[::1]", " ", "*", "@"],
    "semver": ["1", "2", "0", ".1", ".0", ".x", "v", "-rc", "-0", "+b", "^", "~", ">=", "<", " ", "||", " - ", "!="],
    "dur": ["1", "90", ".5", "h", "m", "s", "ms", "-", "0", "2400h", "1s", "30m"],
}


class Generator:
    def __init__(self, seed):
        self._random = Random(seed)
        self._choice = self._random.choice

    def expression(self):
        if self._random.random() < 0.25:
            return self._mutant()
        name = self._choice([*FUNCTIONS, *["printf"] * 25, *["toDate", "snakecase", "camelcase", "merge"] * 4])
        call = self._special(name) or self._call(name, depth=2)
        return f'{{{{ $v := {call} }}}}{{{{ printf "%T %q %v" $v (toString $v) (toJson $v) }}}}'

    def _mutant(self):
        """A recorded template with one token dropped, added or replaced."""
        tokens = list(self._choice(_TEMPLATES))
        position = self._random.randrange(len(tokens))
        added = self._several(lambda: self._choice(self._choice(_TEMPLATES)), 1)
        tokens[position : position + self._random.randint(0, 1)] = added
        return "{{ 0 }}" + "".join(tokens)

    def _several(self, make, most):
        return [make() for _ in range(self._random.randint(0, most))]

    def _text(self, words=_WORDS, most=7):
        return json.dumps("".join(self._several(lambda: self._choice(words), most)), ensure_ascii=False)

    def _special(self, name):
        if name == "printf":
            flags = "".join(self._several(lambda: self._choice("+-# 0"), 2))
            size = self._choice(["", "", "1", "9"]) + self._choice(["", "", ".", ".0", ".2", ".8"])
            return f'printf "%{flags}{size}{self._choice("vvdsqxXfegGtTcUbo")}" {self._value("any", 1)}'
        if name in ("date", "toDate", "mustToDate"):
            layout = self._text([*_LAYOUT, " "])
            text = f'dateInZone {layout} {self._random.randrange(2 * 10**9)} "{self._choice(["UTC", "Asia/Kolkata"])}"'
            return text if name == "date" else f"{name} {layout} ({text})"
        if name.startswith("htmlDate") or name in ("dateInZone", "date_in_zone"):
            return f'dateInZone "Jan 2 15:04 MST" {self._random.randrange(-(10**9), 4 * 10**9)} "America/Santiago"'
        if name.startswith("semver"):
            return " ".join([name, *(self._text(_TEXTS["semver"], 4) for _ in FUNCTIONS[name].parameters)])
        return None

    def _call(self, name, depth):
        function = FUNCTIONS[name]
        kinds = [*function.parameters, *self._several(lambda: function.variadic, 3 if function.variadic else 0)]
        arguments = [self._value(kind, depth) for kind in kinds]
        for topic, words in {**_TEXTS, "modify": _TEXTS["dur"]}.items():
            if topic in name.lower() and kinds[:1] in (["string"], ["any"]):
                arguments[0] = self._text(words, 4)
        return " ".join([name, *arguments])

    def _value(self, kind, depth):
        if kind == "any":
            kind = self._choice(["string", "int", "float", "bool", "odd", *["list", "list", "map"] * (depth > 0)])
        if kind == "list":
            return f"(list {' '.join(self._several(lambda: self._value('any', depth - 1), 4))})"
        if kind == "map":
            pairs = self._several(lambda: f'"{self._choice("abc")}" {self._value("any", depth - 1)}', 4)
            return f"(dict {' '.join(pairs)})"
        return self._choice(
            {
                "string": [self._text(), self._text(), self._text(most=14), self._text(most=1)],
                "int": ["0", "1", "2", "3", "-1", "-4", "5", "8", "12", "233"],
                "float": ["0.0", "1.0", "-2.5", "0.125", "1e6", "123456.789", "1e-5", "0.1", "-1e21", "99.995"],
                "bool": ["true", "false"],
                "odd": ["nil", ".missing", ".null", "(int64 2)", '(splitList "," "b,a")', '(split "," "a")', "dict"],
                "time.Time": ['(toDate "2006-01-02" "2024-02-29")'],
            }[kind]
        )


def disagreements(lab, count, seed):
    """Triples of an expression, Argo CD's answer and undry's. Error messages may differ."""
    generator, batch = Generator(seed), {}
    for number in range(1, count + 1):
        expression = generator.expression()
        try:
            ours = ask_undry(expression)
        except TemplateLimitError:
            ours = {}
        if "output" in ours:
            batch[expression] = ours
        elif ours and "error" not in (theirs := ask_argo_cd(lab, expression)):
            yield expression, theirs, ours
        if len(batch) == _BATCH or (batch and number == count):
            together = _SEPARATOR.join(answer["output"] for answer in batch.values())
            if ask_argo_cd(lab, _SEPARATOR.join(batch)) != {"output": together}:
                asked = ((each, ask_argo_cd(lab, each), answer) for each, answer in batch.items())
                yield from (triple for triple in asked if triple[1] != triple[2])
            batch = {}


def main(count=5000, seed=0):
    found = 0
    with running_lab() as lab:
        for expression, theirs, ours in disagreements(lab, count, seed):
            found += 1
            print(f"{expression!r}\n  Argo CD: {theirs}\n  undry:   {ours}", flush=True)
    print(f"{found} of {count} differ")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
