"""After the OpenAPI description of Bitbucket Cloud: pull requests, their comments, paging and filtering."""

import json
import re
from urllib.parse import urlencode

from tests.support.forges.hosting import CALLER, STRANGER, Hosting, Note, Refusal, basic_login, route

REQUESTS = "/repositories/acme/gitops/pullrequests"
EMAIL = "caller@example.com"


class BitbucketCloud(Hosting):
    """An access token is a bearer token, and belongs to no user. A person's API token is the password of an address."""

    def __init__(self, *pulls, is_person=False, may_read_user=True, **options):
        super().__init__(*pulls, **options)
        self.is_person, self.may_read_user = is_person, may_read_user

    def api_path(self, request):
        is_api = request.path.startswith("/2.0/") and not request.origin.endswith("//bitbucket.org")
        return request.path.removeprefix("/2.0") if is_api else None

    def error(self, message):
        return {"type": "error", "error": {"message": message}}

    def authenticate(self, request):
        is_bearer = request.headers.get("authorization") == f"Bearer {self.token}"
        if not (basic_login(request) == (EMAIL, self.token) if self.is_person else is_bearer):
            raise Refusal(401, "Token is invalid, expired, or not supported for this endpoint.")

    def listing(self, request, items, largest):
        size, start = int(request.query.get("pagelen", 10)), int(request.query.get("page", "at0")[2:])
        if size > largest:
            raise Refusal(400, "Invalid pagelen")
        following = urlencode(request.query | {"page": f"at{start + size}"})
        more = {"next": f"{request.origin}{request.path}?{following}"} if start + size < len(items) else {}
        return 200, {}, {"pagelen": size, "values": items[start : start + size]} | more

    def account(self, number):
        is_person = number == STRANGER or (number == CALLER and self.is_person)
        return {"type": "user" if is_person else "app_user", "uuid": f"{{{number}}}"}

    @route("GET", "/user")
    def user(self, request):
        if not (self.is_person and self.may_read_user):
            raise Refusal(403, "Your credentials lack one or more required privilege scopes.")
        return 200, {}, self.account(CALLER)

    @route("GET", REQUESTS)
    def list_requests(self, request):
        terms = re.findall(r'([\w.]+) = ("(?:[^"\\]|\\.)*")(?: AND |$)', request.query.get("q", 'state = "OPEN"'))
        listed = [_request(pull) for pull in self.pulls]
        for field, value in terms:
            listed = [one for one in listed if _field(one, field) == json.loads(value)]
        return self.listing(request, [{k: v for k, v in one.items() if k != "reviewers"} for one in listed], 50)

    @route("GET", rf"{REQUESTS}/(\d+)")
    def get_request(self, request, number):
        return 200, {}, _request(self.pull(number))

    @route("POST", REQUESTS)
    def create_request(self, request):
        sent = request.body
        ends = _field(sent, "source.branch.name"), _field(sent, "destination.branch.name")
        # A second request between two branches updates the first.
        pull = self.open_between(*ends) or self.open(*ends, "", "")
        pull.title, pull.body = sent["title"], sent["description"]
        return 201, {}, _request(pull)

    @route("PUT", rf"{REQUESTS}/(\d+)")
    def update_request(self, request, number):
        pull, sent = self.pull(number), request.body
        pull.title, pull.body = sent["title"], sent["description"]
        pull.reviewers = [user["uuid"] for user in sent.get("reviewers", ())]
        return 200, {}, _request(pull)

    @route("GET", rf"{REQUESTS}/(\d+)/comments")
    def list_comments(self, request, number):
        return self.listing(request, [self.comment(note) for note in self.pull(number).notes], 100)

    @route("POST", rf"{REQUESTS}/(\d+)/comments")
    def create_comment(self, request, number):
        self.pull(number).notes.append(note := Note(request.body["content"]["raw"]))
        return 201, {}, self.comment(note)

    @route("PUT", rf"{REQUESTS}/(\d+)/comments/(\d+)")
    def update_comment(self, request, number, id):
        if (note := self.note(number, id)).author != CALLER or note.is_deleted:
            raise Refusal(403, "You are not permitted to modify this comment.")
        note.text = request.body["content"]["raw"]
        return 200, {}, self.comment(note)

    def comment(self, note):
        facts = {"id": note.id, "deleted": note.is_deleted, "user": self.account(note.author)}
        return facts | {"content": {"raw": "" if note.is_deleted else note.text, "markup": "markdown"}}


def _field(item, path):
    for key in path.split("."):
        item = item[key]
    return item


def _request(pull):
    return {
        "id": pull.number,
        "links": {"html": {"href": f"https://bitbucket.org/acme/gitops/pull-requests/{pull.number}"}},
        "state": pull.state.upper().replace("CLOSED", "DECLINED"),
        "title": pull.title,
        "description": pull.body,
        "reviewers": [{"type": "user", "uuid": name} for name in pull.reviewers],
        "author": {"nickname": "author"},
        "source": {
            "branch": {"name": pull.source},
            "commit": {"hash": pull.sha[:12]},
            "repository": {"uuid": "{fork}" if pull.is_fork else "{own}"},
        },
        "destination": {"branch": {"name": pull.target}, "repository": {"uuid": "{own}"}},
    }
