"""The manual says what the product does."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tests.support.repos import make_repo
from tools import guide, reference
from undry.cli.group import undry as commands

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("tools/*.md"), *ROOT.glob("tests/*/*.md")])
# Guides that need nothing but undry and git. The others are run by the tests of their topic.
GUIDES = ["applicationsets.md", "typed-templates.md", "configuration.md", "cluster-values.md", "terraform.md"]
BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run(undry, cwd, *command):
    env = undry.env | {"PATH": f"{Path(sys.executable).parent}:{undry.env['PATH']}", "TMPDIR": str(undry.home)}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def test_the_references_are_current():
    stale = [path.name for path, text in reference.pages().items() if path.read_text() != text]
    assert not stale, "run `make reference`"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_index_lists_every_page():
    listed = re.findall(r"\]\(([\w-]+\.md)\)", (ROOT / "docs/index.md").read_text())
    assert {page.name for page in ROOT.glob("docs/*.md")} - {"index.md"} == set(listed)


@each_page
def test_commands_and_options_exist(page):
    text, context = page.read_text().replace("\\\n", " "), click.Context(commands)
    shell = "".join(block for language, block in BLOCK.findall(text) if language in ("sh", "console"))
    lines = re.findall(r"(?m)^(?:\$ )?undry ([a-z].*)", shell) + re.findall(r"`undry ([a-z][^`\n]*)`", text)
    for line in lines:
        name, *words = shlex.split(re.split(r" [|;&#>]", line)[0])
        command = commands.get_command(context, name)
        assert command, line
        known = {"--help", *(option for parameter in command.params for option in parameter.opts)}
        assert {word.partition("=")[0] for word in words if re.match(r"--?\w", word)} <= known, line


def test_the_tutorial_tells_the_whole_story(undry):
    shown = run(undry, ROOT, "bash", "-c", guide.script(ROOT / "docs/tutorial.md"))
    assert "spec.volumeClaimTemplates is immutable" in shown
    assert "no findings" in shown
    assert "\n+          image: registry.example.com/shop:1.5.0" in shown.partition("== Ship")[2]


@pytest.mark.parametrize("name", GUIDES)
def test_a_guide_runs(undry, tmp_path, name):
    assert re.search(r"(?m)^(\$ )?undry ", run(undry, tmp_path, "bash", "-c", guide.script(ROOT / "docs" / name)))


def test_the_python_example_runs(undry, tmp_path):
    shutil.copytree(ROOT / "examples/shop", tmp_path / "shop")
    repo = make_repo(tmp_path / "shop", {}, url="https://git.example.com/acme/shop.git")
    [example] = [code for language, code in BLOCK.findall(reference.API_INTRODUCTION) if language == "python"]
    shown = run(undry, repo, sys.executable, "-c", example)
    assert shown == "shop-dev ['Service', 'Deployment']\nshop-prod ['Service', 'Deployment']\n"
