"""After the OpenAPI description of Bitbucket Data Center: pull requests, activities and versioned comments."""

import re
from urllib.parse import quote

from tests.support.forges.hosting import CALLER, Hosting, Note, Refusal, basic_login, limited, route

# A project's key is in lower case in the URLs for cloning.
REQUESTS = "/projects/(?i:ACME)/repos/gitops/pull-requests"
LARGEST_PAGE = 40


class BitbucketServer(Hosting):
    def __init__(self, *pulls, prefix="", **options):
        super().__init__(*pulls, **options)
        self.prefix = prefix

    def __call__(self, request):
        status, headers, body = super().__call__(request)
        return status, headers | ({"x-ausername": quote(_name(CALLER))} if status < 400 else {}), body

    def api_path(self, request):
        found = re.fullmatch(rf"{self.prefix}/rest/api/(?:1\.0|latest)(/.*)", request.path)
        return found[1] if found else None

    def error(self, message):
        return {"errors": [{"context": None, "message": message, "exceptionName": None}]}

    def authenticate(self, request):
        given = request.headers.get("authorization")
        is_valid = given == f"Bearer {self.token}" or basic_login(request) == (_name(CALLER), self.token)
        if not is_valid and (given or not request.path.endswith("/application-properties")):
            raise Refusal(401, "Authentication failed. Please check your credentials and try again.")

    def listing(self, request, items):
        # An administrator can lower the largest page, so a short one need not be the last.
        size, start = min(int(request.query.get("limit", 25)), LARGEST_PAGE), int(request.query.get("start", 0))
        more = {"nextPageStart": start + size} if start + size < len(items) else {}
        return 200, {}, {"start": start, "isLastPage": not more, "values": items[start : start + size]} | more

    @route("GET", "/application-properties")
    def properties(self, request):
        return 200, {}, {"version": "9.4.0", "buildNumber": "9004000", "displayName": "Bitbucket"}

    @route("GET", REQUESTS)
    def list_requests(self, request):
        query = {"state": "OPEN", "direction": "INCOMING"} | request.query
        end = "fromRef" if query["direction"] == "OUTGOING" else "toRef"
        listed = [self.request(request, pull) for pull in reversed(self.pulls)]
        here = [one for one in listed if one[end]["repository"]["id"] == 1 and query["state"] in ("ALL", one["state"])]
        return self.listing(request, [one for one in here if query.get("at") in (None, one[end]["id"])])

    @route("POST", REQUESTS)
    def create_request(self, request):
        sent = request.body
        ends = [sent[end]["id"].removeprefix("refs/heads/") for end in ("fromRef", "toRef")]
        if self.open_between(*ends):
            raise Refusal(409, "Only one pull request may be open for a given source and target branch")
        return 201, {}, self.request(request, self.open(*ends, sent["title"], _text(sent["description"])))

    @route("PUT", rf"{REQUESTS}/(\d+)")
    def update_request(self, request, number):
        pull, sent = self.pull(number), request.body
        if {"author", "participants"} & sent.keys():
            raise Refusal(400, "The author and the participants of a pull request may not be updated.")
        _advance(pull, sent)
        pull.title, pull.body = sent["title"], _text(sent["description"])
        pull.reviewers = [reviewer["user"]["name"] for reviewer in sent.get("reviewers", ())]
        return 200, {}, self.request(request, pull)

    @route("GET", rf"{REQUESTS}/(\d+)/activities")
    def list_activities(self, request, number):
        notes = [note for note in self.pull(number).notes if not note.is_deleted]
        comments = [{"action": "COMMENTED", "commentAction": "ADDED", "comment": _comment(note)} for note in notes]
        return self.listing(request, [{"action": "OPENED"}, *comments, {"action": "RESCOPED"}][::-1])

    @route("GET", rf"{REQUESTS}/(\d+)/comments")
    def list_comments(self, request, number):
        raise Refusal(400, "The path query parameter is required when retrieving comments.")

    @route("POST", rf"{REQUESTS}/(\d+)/comments")
    def create_comment(self, request, number):
        self.pull(number).notes.append(note := Note(_text(request.body["text"])))
        return 201, {}, _comment(note)

    @route("PUT", rf"{REQUESTS}/(\d+)/comments/(\d+)")
    def update_comment(self, request, number, id):
        if (note := self.note(number, id)).author != CALLER:
            raise Refusal(401, "You are not permitted to update this comment.")
        _advance(note, request.body)
        note.text = _text(request.body["text"])
        return 200, {}, _comment(note)

    def request(self, request, pull):
        page = f"{request.origin}{self.prefix}/projects/ACME/repos/gitops/pull-requests/{pull.number}"
        return {
            "id": pull.number,
            "version": pull.version,
            "links": {"self": [{"href": page}]},
            "state": pull.state.upper().replace("CLOSED", "DECLINED"),
            "title": pull.title,
            "description": pull.body,
            "author": {"user": {"name": "author"}},
            "reviewers": [{"user": {"name": name}, "role": "REVIEWER"} for name in pull.reviewers],
            "fromRef": _ref(pull.source, 1 + pull.is_fork) | {"latestCommit": pull.sha},
            "toRef": _ref(pull.target, 1),
        }


def _ref(branch, repository):
    return {"id": f"refs/heads/{branch}", "displayId": branch, "repository": {"id": repository}}


def _advance(item, sent):
    if sent.get("version") != item.version:
        raise Refusal(409, "You are attempting to modify it based on out-of-date information.")
    item.version += 1


def _text(text):
    return limited(text, 32_768, 400, "Please enter a non-empty value less than 32768 characters")


def _name(account):
    return f"account{account}@example.com"


def _comment(note):
    return {"id": note.id, "version": note.version, "text": note.text, "author": {"name": _name(note.author)}}
