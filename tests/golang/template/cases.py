"""The expressions in expressions/*.txt, and how undry and Argo CD are asked for them.

A line is one template. `⏎` is a line break, a line without `{{` is the inside of one action, and a leading
`missingkey=MODE` is an option. An answer is `{"output": text}` or `{"error": message, "line": number}`.
"""

import json
import re
from pathlib import Path

from tools.lab import LabError
from undry.golang.sprig import APPSET_FUNCTIONS
from undry.golang.template import Budget, TemplateError, TemplateLimitError, parse, with_floats

FOLDER = Path(__file__).parent
ANSWERS = FOLDER / "answers.json"
DATA = {
    "name": "shop",
    "empty": "",
    "count": 3,
    "zero": 0,
    "big": 12345678,
    "ratio": 0.25,
    "yes": True,
    "no": False,
    "null": None,
    "with-dash": "dashed",
    "ünï": "code",
    "items": ["b", "a", "c"],
    "mixed": [1, "two", None, True, [2.5], {"k": None}],
    "labels": {"tier": "web", "app": "shop", "Zone": "a"},
    "nested": {"deep": {"key": "value"}},
    "people": [{"name": "ann"}, {"name": "bo"}],
}
_GO_ERROR = re.compile(r"template: base:(\d+)(?::\d+: executing \".*?\" at <.*?>)?: (.*)", re.DOTALL)


def all_expressions():
    lines = (line for file in sorted(FOLDER.glob("expressions/*.txt")) for line in file.read_text("utf-8").split("\n"))
    return [line for line in lines if line and not line.startswith("# ")]


def recorded_answers():
    return json.loads(ANSWERS.read_text("utf-8"))


def template_of(expression):
    options = re.findall(r"^(missingkey=\w+) ", expression)
    text = expression.split(" ", len(options))[-1].replace("⏎", "\n")
    return (text if "{{" in text else f"{{{{ {text} }}}}"), options


def ask_undry(expression):
    text, options = template_of(expression)
    try:
        template = parse(text, functions=APPSET_FUNCTIONS, options=options, name="base")
        return {"output": template.render(with_floats(DATA), Budget(seconds=600))}
    except TemplateLimitError:
        raise
    except TemplateError as error:
        return {"error": error.message, "line": error.line}


def ask_argo_cd(lab, expression):
    text, options = template_of(expression)
    application = {
        "metadata": {"name": "expression", "annotations": {"output": text}},
        "spec": {"project": "default", "destination": {}},
    }
    spec = {"goTemplate": True, "goTemplateOptions": options, "generators": [{"list": {"elements": [DATA]}}]}
    head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "expressions"}}
    try:
        (app,) = lab.generate(head | {"spec": spec | {"template": application}})
    except LabError as problem:
        found = _GO_ERROR.search(str(problem))
        if not found:
            raise
        return {"error": found[2].split("\ntime=")[0].rstrip("\n"), "line": int(found[1])}
    return {"output": app["metadata"]["annotations"]["output"]}
