"""Go templates with Sprig: parsing, and every way of running."""

from tests.golang.template.cases import DATA, all_expressions, template_of
from undry.golang.sprig import APPSET_FUNCTIONS
from undry.golang.template import Budget, TemplateError, parse, with_floats

SEEDS = [template_of(expression)[0].encode() for expression in all_expressions()]
ERRORS = (TemplateError,)


def run(data):
    template = parse(data.decode("utf-8", "replace"), functions=APPSET_FUNCTIONS)
    for method in (template.evaluate, template.pieces):
        method(with_floats(DATA), Budget(steps=5000, output_bytes=100_000))
    template.render(with_floats(DATA), Budget(steps=5000, output_bytes=100_000)).encode()
