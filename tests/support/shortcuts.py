"""Rendering a repository with and without shortcuts, in this process."""

from collections import Counter
from dataclasses import dataclass
from unittest import mock

from tests.support.programs import program
from undry.model.options import Options
from undry.operations.render import RenderRequest, render
from undry.render.manifests import parse_output
from undry.sources.services import Services


@dataclass
class Run:
    # By app: its objects, their origins and its problem.
    apps: dict
    warnings: dict
    # What the tools printed, or would have.
    printed: Counter
    ways: Counter


def run(path, cache_dir, **options):
    printed = Counter()

    def parse(tool, text, *rest):
        printed[text] += 1
        return parse_output(tool, text, *rest)

    tools = {"helm": program("helm"), "kustomize": program("kustomize")}
    options = Options(**{"directory": path, "cache_dir": cache_dir, "cache": False, "offline": True} | tools | options)
    with (
        mock.patch("undry.render.helm.template.parse_output", parse),
        mock.patch("undry.render.kustomize.build.parse_output", parse),
        Services(options) as services,
    ):
        outputs = {app.id.name: output for app, output in render(services, RenderRequest())}
        apps = {name: (it.objects, it.origins, it.problem) for name, it in outputs.items()}
        return Run(apps, {name: it.warnings for name, it in outputs.items()}, printed, Counter(services.timings.ways))


def both_ways(path, cache, **options):
    """The run with shortcuts, which must give the bytes and the errors of the plain one."""
    plain, fast = (run(path, cache, shortcuts=shortcuts, **options) for shortcuts in (False, True))
    assert set(plain.ways) == {"plain"}, plain.apps
    assert (fast.apps, fast.warnings) == (plain.apps, plain.warnings)
    assert fast.printed == plain.printed
    return fast
