"""Seeded questions for the Go oracle, and our own way of answering each."""

import random
import struct

from undry.golang import glob as globs
from undry.golang import semver
from undry.golang.json_writer import marshal
from undry.golang.jsonpath import evaluate as jsonpath
from undry.golang.numbers import format_float
from undry.golang.selectors import SelectorError, parse_selector
from undry.golang.yaml import reader as yaml_reader
from undry.golang.yaml import writer as yaml_writer

ERRORS = (yaml_reader.YamlError, globs.GlobError, semver.SemverError, SelectorError, jsonpath.JsonPathError)


def words(text):
    return text.split()


SCALARS = words(
    """y Y n yes No ON off oN true TRUE tRUE ~ null Null nULL 0 -0 +1 0755 0o17 0O17 08 0x1F 0X_f -0x1 0b11 -0b11 0b-1
    0o-7 1_000 _1 1_ 1e3 1E+3 1e-7 1e21 1e20 1e400 1. .5 .5_0 ._5 -.5 +.5e1 1.0 -0.0 1.10 1.2.3 .inf -.INF .nan
    +.nan inf
    12:30:45 1:60 -1:30.5 = != < 2001-01-01 2001-1-2 2001-02-30 2000-02-29 2001-01-01T10:00:00Z 2001-01-01t1:2:3.5+01:00
    2001-01-01T10:00:00 9223372036854775807 9223372036854775808 -9223372036854775809 18446744073709551615
    18446744073709551616 1.2345678901234567e18 3.14159265358979 123456789.5 0x 1e 100m 1Gi 1234e56 a é 😀 - -- ? a:b a#b
    http://x/y?z=1 a: :a ?a"""
)
STRING_PIECES = [
    *" \n\t:#-?'\"\\,[]{}&*!|>%@`<\r\0\x1b\xa0\u2028\u2029\ufeff\ufffdé日😀",
    *[" ", "  ", "\n", "\n", "\n\n", "---", "...", ": ", " #", "word", "some more words here ", "x" * 45, "a b c " * 9]
    * 2,
]
YAML_LINES = [
    *["---", "---", "--- # c", "--- a", "----", "...", "", "# c", "a: 1", "a: 2", "b:", "  c: d", "  - e", "- f", "-"],
    *["g: &x {a: 1, b: [2]}", "h: &z", "  a: 3", "<<: *x", "  <<: *x", "  <<: [*z, *x]", "<<: {a: 9}", "'<<': {a: 8}"],
    *["i: *x", "j: &s 1.0", "*s : k", "l: |", "m: >-", "n: |+", "  text", "   more", "o: 'two", "  lines'", "\tp: 1"],
    *['{"a": 1.0}', '{"b": [1e2, "\\u00e9", null]}', "{a: b}", "[1, 2]", "null", "? q", ": r", "s:\t1", "t: a: b"],
    *[
        "%YAML 1.1",
        'u: "\\x41\\\\/\\N"',
        'u: "\\/"',
        "u: '\\/'",
        "v: !!set {a, b}",
        "w: {a, b: }",
        "x: [a: b]",
        "z: !!binary aGk=",
        "  \t",
        "  # c",
    ],
]
FILES = words("a.yaml b.yml .hidden a/a.yaml a/b/c.yaml a/b/a.json a/z.yaml a-b/a.yaml b/a/a.yaml b/b.yaml é/a ab [a]")
NAMES = [*FILES, "a", "b", "a/b", "aa", "aba", "a.b.a"]
# gobwas/glob counts bytes in some places and characters in others; we always count characters.
ASCII_NAMES = ["", *filter(str.isascii, NAMES)]
GLOB_PIECES = [
    *words(r"* * * ** / / / **/ /** ? a a b .yaml . [ab] [!a] [^a] [a-c] [b-a] [a-bz] {a,b} {b,a/b} {*.yml,*.yaml}"),
    *words(r"{a,} {a,{b,c}} {a*,b} {a*b,a?b} {*a*,*} [ ] { } , \ \[ é -"),
]
VERSIONS = words(
    "0.0.0 0.0.1 0.0.2 0.1.0 0.1.1 0.2.0 1.0.0-1 1.0.0-a 1.0.0 1.0.1 1.1.0-a.2 1.1.0-a.10 1.1.0 v1.1.1+b 1.2 2.0.0-0 2"
)
LABELS = [{}, {"a": "b"}, {"a": ""}, {"a": "2", "b": "a"}, {"a": "0", "in": "in"}, {"x.io/a": "b", "b": "1"}]
OBJECT = {
    "a": [{"a": 1, "b": "x", "c": True}, {"a": 2, "b": "y", "d": [1.5]}, {"a": 3, "b": "x y", "d": None}],
    "b": {"a": {"a": "deep"}, "a.b/c": "dotted", "d": [[1, 2], [3]]},
    "c": None,
}


def joined(rng, pieces, most, glue=""):
    return glue.join(rng.choices(pieces, k=rng.randint(1, most)))


def some_float(rng):
    if rng.random() < 0.3:
        return struct.unpack("<d", struct.pack("<Q", rng.getrandbits(62)))[0]
    return float(f"{rng.choice('+-')}{rng.randrange(10 ** rng.randint(1, 18))}e{rng.randint(-14, 12)}")


def some_string(rng):
    return rng.choice(SCALARS) if rng.random() < 0.3 else joined(rng, STRING_PIECES, rng.choice([2, 4, 8]))


def some_value(rng, depth=3):
    kind = rng.random() if depth else 1
    if kind < 0.35:
        return {some_string(rng): some_value(rng, depth - 1) for _ in range(rng.randint(0, 2))}
    if kind < 0.55:
        return [some_value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    if kind < 0.6:
        return dict.fromkeys((joined(rng, "aB_.-é0129", 4) for _ in range(2)), 0)
    return some_string(rng) if rng.random() < 0.8 else rng.choice([None, True, 7, -(2**63), some_float(rng)])


def some_scalar_document(rng):
    scalar = rng.choice(SCALARS) if rng.random() < 0.8 else joined(rng, "0011789_.-+exob:", 5)
    tag = rng.choice(words("!!str !!int !!float !!bool !!null !!binary !!timestamp ! !x")) if rng.random() < 0.2 else ""
    return rng.choice(["k: {}", "k: {}", "{}: v", "[{}]"]).format(f"{tag} {scalar}".lstrip())


def some_stream(rng):
    return joined(rng, YAML_LINES, rng.choice([3, 6]), rng.choice(["\n", "\n", "\r\n"])) + rng.choice(["", "\n"])


def some_version(rng, parts):
    suffix = rng.choice(["", "", "", "", "", "-0", "-a.2", "-01", "+b", "-"])
    return rng.choice(["", "", "v"]) + joined(rng, parts, 3, ".") + suffix


def some_constraint(rng):
    terms = [
        rng.choice(["", "", *words("= != > < >= => <= =< ~ ~> ^ ^"), ">= "]) + some_version(rng, "0001112x*")
        for _ in range(rng.choice([1, 1, 2, 3]))
    ]
    return terms[0] + "".join(rng.choice([" ", ",", ", ", " || ", "||", " - ", "", " ,"]) + term for term in terms[1:])


def some_selector(rng):
    if rng.random() < 0.3:
        return joined(rng, [*words("a b in notin ( ) , ! = == != > 1 -"), " ", " "], 6)
    tests = [
        "",
        "=b",
        "==",
        " != b",
        ">1",
        "<1",
        ">b",
        " in (a,b)",
        " notin(b)",
        " in ()",
        " in (,2)",
        " in (a b)",
        "=-",
    ]
    keys = ["a", "a", "b", "!a", "in", "x.io/a", "X.io/a", "a/b/c", "a" * 63, "a" * 64]
    return ",".join(rng.choice(keys) + rng.choice(tests) for _ in range(rng.randint(1, 2)))


def some_jsonpath(rng):
    steps = [
        *words(r".a .b .d .c .nope [0] [-1] [5] [*] [1:] [:-1] [::2] [2:1] [0,2] ['a'] ['a','b'] .a\.b/c ['a\.b/c']"),
        *words(
            r"""[?(@.a>1)] [?(@.b=="x")].a [?(@.b!='x')] [?(@.d)] [?(@.a=='1')] [?(@.c==true)] [?(@.a=1)] [ . ..c"""
        ),
        "[?(@.b == 'x y')]",
    ]
    path = rng.choice([".a", ".a", ".b", "$.b", ""]) + joined(rng, steps, 2)
    return rng.choice(["{%s}", "{%s}", "{%s}", "<{%s}>", "{range %s}{.a}{'\\n'}{end}!"]) % path


def list_folder(files):
    def entries(folder):
        prefix = f"{folder}/" if folder else ""
        below = [name.removeprefix(prefix).partition("/") for name in files if name.startswith(prefix)]
        return sorted({(name, bool(slash)) for name, slash, _ in below}) or None

    return entries


def some_glob(rng):
    return joined(rng, GLOB_PIECES, 4)


# For each kind: how to make up its arguments, the arguments that never vary, and our answer.
KINDS = {
    "load": (lambda rng: [some_scalar_document(rng)], None, yaml_reader.load),
    "load_all": (lambda rng: [some_stream(rng)], None, yaml_reader.load_all),
    "dump": (lambda rng: [some_value(rng)], None, yaml_writer.dump),
    "dump_kubernetes": (lambda rng: [some_value(rng)], None, yaml_writer.dump_kubernetes),
    "marshal": (lambda rng: [some_value(rng)], None, lambda value: [marshal(value), marshal(value, indent="  ")]),
    "format_float": (lambda rng: [some_float(rng)], None, format_float),
    "gobwas_match": (
        lambda rng: [some_glob(rng), rng.choice(["", "/"])],
        ASCII_NAMES,
        lambda pattern, separators: [globs.gobwas_match(pattern, name, separators) for name in ASCII_NAMES],
    ),
    "path_match": (lambda rng: [some_glob(rng)], NAMES, lambda text: [globs.path_match(text, name) for name in NAMES]),
    "doublestar_match": (
        lambda rng: [some_glob(rng)],
        NAMES,
        lambda pattern: [globs.doublestar_match(pattern, name) for name in NAMES],
    ),
    "doublestar_glob": (
        lambda rng: [some_glob(rng).lstrip("/") or "*"],
        FILES,
        lambda pattern: globs.doublestar_glob(pattern, list_folder(FILES)),
    ),
    "version": (
        lambda rng: [some_version(rng, ["0", "1", "12", "01", "x", str(2**64)])],
        None,
        lambda text: str(semver.parse_version(text)),
    ),
    "constraint": (
        lambda rng: [some_constraint(rng)],
        VERSIONS,
        lambda text: [semver.parse_constraint(text).allows(semver.parse_version(one)) for one in VERSIONS],
    ),
    "selector": (
        lambda rng: [some_selector(rng)],
        LABELS,
        lambda text: [parse_selector(text).matches(labels) for labels in LABELS],
    ),
    "jsonpath": (lambda rng: [some_jsonpath(rng)], OBJECT, lambda path: jsonpath.find(path, OBJECT)),
}


def make_up(kind, count, seed):
    rng = random.Random(f"{kind} {seed}")
    made = (KINDS[kind][0](rng) for _ in range(count))
    return list({repr(arguments): arguments for arguments in made}.values())


def comparable(value):
    """A form whose repr tells 1 from 1.0 and True. Go prints large floats with no point; rows of verdicts shrink."""
    if isinstance(value, dict):
        return {key: comparable(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        if len(value) > 5 and all(isinstance(item, bool) for item in value):
            return "".join(".x"[item] for item in value)
        return [comparable(item) for item in value]
    return float(value) if isinstance(value, int) and not -(2**63) <= value < 2**63 else value


def our_answer(kind, arguments):
    """A list holding the answer, or an empty one for an error."""
    try:
        return comparable([KINDS[kind][2](*arguments)])
    except ERRORS:
        return []
