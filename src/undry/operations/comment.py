"""`undry diff --comment`."""

import os
from dataclasses import dataclass

from undry.diff.formats.markdown import format_markdown
from undry.diff.report import Report
from undry.sources.forge.comments import NamedComment
from undry.sources.forge.finder import ForgeFinder
from undry.sources.services import Services


@dataclass(frozen=True)
class CommentRequest:
    report: Report
    # Its number or URL. If empty, the one that CI is running for.
    pull_request: str = ""
    name: str = "default"
    full: bool = False
    link: str = ""


@dataclass(frozen=True)
class Posted:
    number: int
    # `created`, `updated` or `unchanged`.
    outcome: str


def comment(services: Services, request: CommentRequest) -> Posted:
    project, number = ForgeFinder(services.http, services.credentials, os.environ).pull_request(request.pull_request)
    named = NamedComment(project, number, request.name)
    return Posted(
        number, named.publish(format_markdown(request.report, named.room, full=request.full, link=request.link))
    )
