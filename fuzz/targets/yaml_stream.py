"""Whatever the YAML reader accepts, each writer must write so that it reads back the same."""

from undry.golang.json_writer import marshal
from undry.golang.yaml.reader import YamlError, YamlLimits, iter_documents, line_of, load
from undry.golang.yaml.writer import dump, dump_kubernetes

ERRORS = (YamlError,)
SEEDS = [
    b"a: &x {b: [1, 0x1F, 1e3, yes, ~, c:]}\nc:\n  <<: *x\n  d: |+\n    text\n\n---\n- !!binary aGk=\n",
    b"- ? 1.5\n  : 'q'\n",
    b'{"a": [1.0, "\\u00e9\\ud83d\\ude00"]}\n{"b": null}',
    b'%TAG !e! tag:x%41\n--- # c\na: "\\t\\L\\x85\\\\/ \\n"\nb: >-\n  folded\n   text\nc: !!timestamp 2001-01-01\n',
    "\ufeffa: é\r\n".encode("utf-16-le"),
]


def run(data):
    line_of(data, ["a", "b", 1])
    for value, line in iter_documents(data, YamlLimits(alias_nodes=10_000)):
        assert line >= 1
        for write in (dump, dump_kubernetes):
            try:
                again = load(write(value))
            except YamlError as error:
                raise AssertionError(f"{write.__name__} wrote unreadable YAML") from error
            assert marshal(again) == marshal(value)
