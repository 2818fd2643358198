import re

import pytest
from markdown_it import MarkdownIt

from tests.diff.manifests import deployment, resource
from undry.diff.formats.markdown import format_markdown
from undry.diff.formats.text import format_text
from undry.diff.report import AppChange, Report, encode_report, merge_reports, read_report
from undry.diff.summary import compare_outputs
from undry.model.problems import InputError

HOSTILE = "```\n</details><img src=x> @everyone [a](b) `x` #1\n/merge\n\x1b[2J\r\u202e"


def fleet_report(count, *, alike):
    def outputs(number):
        name = f"app-{number:04}"
        return [deployment(name)], [deployment(name, "shop:2" if alike else f"shop:2.{number}")]

    return compare_outputs(
        {f"app-{number:04}": outputs(number) for number in range(count)}
        | {"db": ([resource("PersistentVolumeClaim", "data")], [])}
    )


@pytest.mark.parametrize("render", [format_text, format_markdown])
def test_risks_come_first_and_a_shared_change_appears_once(render):
    shown = render(fleet_report(40, alike=True))
    places = [shown.index(words) for words in ("Risks", "Summary", "shop:1 → shop:2", "The same change in 40 apps")]
    assert places == sorted(places)
    assert shown.count("image: shop:2") == 1
    assert all(f"app-{number:04}" in shown[places[-1] :] for number in range(40))


def test_same_change_to_differently_named_resources_names_them_all():
    before, after = ([resource("Service", name, spec={"port": port}) for name in ("a", "b")] for port in (1, 2))
    shown = format_text(compare_outputs({"shop": (before, after)}))
    assert shown.count("port: 2") == 1
    assert "Service a (modified)\nalso: Service b" in shown


def hostile_report():
    changed = resource("ConfigMap", HOSTILE, data={HOSTILE: HOSTILE})
    report = compare_outputs({HOSTILE: ([deployment(image=HOSTILE), resource("Namespace", HOSTILE)], [changed])})
    failed = AppChange(instance="", namespace="", name="x", change="failed", failed_on="head", error=HOSTILE)
    return Report(apps=[*report.apps, failed])


def test_manifest_text_stays_text_in_markdown():
    markdown = format_markdown(hostile_report())
    html = MarkdownIt("commonmark").render(markdown)
    outside_code = re.sub(r"<code.*?</code>", "", html, flags=re.DOTALL)
    assert "@everyone" in html
    for markup in ("<img", "@everyone", "href", "/merge", "#1"):
        assert markup not in outside_code
    assert outside_code.count("<details") == outside_code.count("</details>") == 1
    assert not re.search("^/", markdown, re.MULTILINE)


def test_manifest_text_cannot_drive_the_terminal():
    shown = format_text(hostile_report())
    assert not set(shown) & set("\x1b\r\u202e")
    assert "\\x1b[2J" in shown


@pytest.mark.parametrize("limit", [65_000, 20_000, 2_000])
def test_markdown_drops_details_before_risks_and_counts_them(limit):
    markdown = format_markdown(fleet_report(500, alike=False), limit)
    assert len(markdown.encode()) <= limit
    assert "the volume's data may go with it" in markdown
    dropped = int(re.search(r"(\d+) resource diffs", markdown)[1])
    assert dropped + markdown.count("```diff") == 501
    assert markdown.count("<details") == markdown.count("</details>")


def test_markdown_keeps_high_risks_when_even_risks_overflow():
    removed = [resource("Service", f"é{number}") for number in range(300)]
    report = compare_outputs({"a": (removed, [])})
    report.apps[0].risks = [
        type(risk)(risk.rule, "medium", risk.message, risk.resource) for risk in report.apps[0].risks
    ]
    report.apps += compare_outputs({"z": ([resource("Namespace", "last")], [])}).apps
    markdown = format_markdown(report, 3_000)
    assert len(markdown.encode()) <= 3_000
    assert "Namespace last" in markdown
    assert "```diff" not in markdown
    assert re.search(r"left out \d+ risks", markdown)


def test_report_that_fits_is_whole():
    report = fleet_report(3, alike=False)
    assert format_markdown(report, 65_000) == format_markdown(report)


def test_saved_report_reads_back():
    report = hostile_report()
    assert read_report(encode_report(report)) == report


@pytest.mark.parametrize("content", [b"", b"\xff", b"[]", b'{"apps": [{"name": 1}]}', b'{"version": 2, "apps": []}'])
def test_other_files_are_not_reports(content):
    with pytest.raises(InputError, match=r"saved\.json"):
        read_report(content, "saved.json")


@pytest.mark.parametrize(
    ("shards", "words"),
    [
        pytest.param([((1, 2), "a")], "not a whole run", id="missing"),
        pytest.param([((1, 2), "a"), ((1, 2), "a")], "not a whole run", id="twice"),
        pytest.param([((1, 2), "a"), ((2, 2), "b")], "different revisions", id="other-run"),
        pytest.param([(None, "a"), (None, "a")], "only the reports of shards", id="not-shards"),
    ],
)
def test_shards_that_are_no_whole_run_do_not_merge(shards, words):
    with pytest.raises(InputError, match=words):
        merge_reports([Report(apps=[], shard=shard, head=head) for shard, head in shards])
