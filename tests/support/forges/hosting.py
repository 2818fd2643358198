"""What any forge holds, and the routing of a request to the method that answers it."""

import base64
import itertools
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

SHA = "0123456789abcdef0123456789abcdef01234567"
TOKEN = "token-of-the-caller"
# Accounts by number. The token is that of the first.
CALLER, STRANGER, OTHER_MACHINE = 1, 2, 3
_IDS = itertools.count(1000)


@dataclass
class Note:
    text: str
    author: int = CALLER
    id: int = field(default_factory=lambda: next(_IDS))
    version: int = 0
    is_deleted: bool = False


@dataclass
class Pull:
    number: int
    source: str = "change"
    target: str = "main"
    title: str = "A change"
    body: str = ""
    state: str = "open"
    """Or `merged`, or `closed`."""
    is_fork: bool = False
    sha: str = SHA
    labels: list = field(default_factory=list)
    reviewers: list = field(default_factory=list)
    version: int = 0
    notes: list = field(default_factory=list)
    merged_at: str | None = None
    runs: list = field(default_factory=list)
    """Oldest first. Each maps the name of an artifact or job to its files, or to None once they have expired."""


@dataclass
class Project:
    topics: list = field(default_factory=list)
    branches: dict = field(default_factory=dict)
    """The paths on each."""
    is_archived: bool = False


class Refusal(Exception):
    """Its arguments are the status and the message."""


def route(method, pattern):
    def mark(function):
        function.route = method, pattern
        return function

    return mark


class Hosting:
    """The pull requests are those of one repository, which each mock names."""

    def __init__(self, *pulls, projects=None, token=TOKEN, is_public=False):
        self.pulls, self.projects, self.token, self.is_public = list(pulls), projects or {}, token, is_public

    def __call__(self, request):
        try:
            path = self.api_path(request)
            for name in dir(self) if path is not None else ():
                method, pattern = getattr(getattr(self, name), "route", (None, ""))
                if method == request.method and (found := re.fullmatch(pattern, path)):
                    return self.authenticate(request) or getattr(self, name)(request, *map(unquote, found.groups()))
            raise Refusal(404, "Not Found")
        except Refusal as refusal:
            return refusal.args[0], {}, self.error(refusal.args[1])

    def pull(self, number):
        return _only([pull for pull in self.pulls if pull.number == int(number)])

    def project(self, name):
        return _only([self.projects[name]] if name in self.projects else [])

    def note(self, number, id):
        notes = [note for pull in self.pulls if number is None or pull.number == int(number) for note in pull.notes]
        return _only([note for note in notes if note.id == int(id)])

    def open_between(self, source, target):
        ends = (source, target, "open", False)
        return next((it for it in self.pulls if (it.source, it.target, it.state, it.is_fork) == ends), None)

    def open(self, source, target, title, body):
        self.pulls.append(Pull(max([0, *(it.number for it in self.pulls)]) + 1, source, target, title, body))
        return self.pulls[-1]


def basic_login(request):
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    return tuple(base64.b64decode(value).decode().split(":", 1)) if scheme == "Basic" else (None, None)


def limited(text, limit, status, message):
    if len(text) > limit:
        raise Refusal(status, message)
    return text


def numbered_page(request, items, default_size):
    """The items, and the number of the next page if there is one."""
    size, page = min(int(request.query.get("per_page", default_size)), 100), int(request.query.get("page", 1))
    return items[(page - 1) * size : page * size], page + 1 if page * size < len(items) else None


def _only(found):
    if not found:
        raise Refusal(404, "Not Found")
    return found[0]
