"""After Microsoft's description of the Azure DevOps Git API: pull requests, threads and their comments."""

from tests.support.forges.hosting import CALLER, Hosting, Note, Refusal, basic_login, limited, route

REQUESTS = "/(?:Our%20Shop|gitops)/_apis/git/repositories/gitops/(?i:pullrequests)"
# A pipeline's System.AccessToken.
JOB_TOKEN = "eyJ0.job.token"


class AzureDevOps(Hosting):
    """`prefix` is the path of the organization or collection."""

    def __init__(self, *pulls, prefix="/acme", suppresses_sign_in=True, **options):
        super().__init__(*pulls, **options)
        self.prefix, self.suppresses_sign_in = prefix, suppresses_sign_in

    def api_path(self, request):
        return request.path.removeprefix(self.prefix) if request.path.startswith(f"{self.prefix}/") else None

    def error(self, message):
        return {"$id": "1", "innerException": None, "message": message, "errorCode": 0, "eventId": 3000}

    def authenticate(self, request):
        if basic_login(request)[1] != self.token and request.headers.get("authorization") != f"Bearer {JOB_TOKEN}":
            is_suppressed = self.suppresses_sign_in and request.headers.get("x-tfs-fedauthredirect") == "Suppress"
            return 401 if is_suppressed else 203, {"content-type": "text/html"}, b"<title>Sign In</title>"
        if request.method != "GET" and "api-version" not in request.query:
            raise Refusal(400, f'No api-version was supplied for the "{request.method}" request.')
        return None

    @route("GET", "/_apis/connectionData")
    def connection(self, request):
        if not request.query.get("api-version", "-preview").endswith("-preview"):
            raise Refusal(400, "The requested version of the resource is under preview.")
        return 200, {}, {"authenticatedUser": {"id": f"guid-{CALLER}"}}

    @route("GET", "/Our%20Shop/_apis/git/pullrequests")
    def list_the_projects_requests(self, request):
        return self.list_requests(request)

    @route("GET", REQUESTS)
    def list_requests(self, request):
        criteria = {key.removeprefix("searchCriteria."): it for key, it in request.query.items() if "." in key}
        listed = [one for one in map(_request, self.pulls) if ({"status": "active"} | criteria).items() <= one.items()]
        start = int(request.query.get("$skip", 0))
        page = listed[start : start + int(request.query.get("$top", 101))]
        return 200, {}, {"count": len(page), "value": [it | {"description": it["description"][:400]} for it in page]}

    @route("GET", rf"{REQUESTS}/(\d+)")
    def get_request(self, request, number):
        return 200, {}, _request(self.pull(number))

    @route("POST", REQUESTS)
    def create_request(self, request):
        sent = request.body
        if not all(sent[end].startswith("refs/") for end in ("sourceRefName", "targetRefName")):
            raise Refusal(400, "TF401398: The pull request cannot be activated: a branch does not exist.")
        ends = [sent[end].removeprefix("refs/heads/") for end in ("sourceRefName", "targetRefName")]
        if self.open_between(*ends):
            raise Refusal(409, "TF401179: An active pull request for the source and target branch already exists.")
        return 201, {}, _request(self.open(*ends, sent["title"], _description(sent)))

    @route("PATCH", rf"{REQUESTS}/(\d+)")
    def update_request(self, request, number):
        pull = self.pull(number)
        pull.title, pull.body = request.body["title"], _description(request.body)
        return 200, {}, _request(pull)

    @route("GET", rf"{REQUESTS}/(\d+)/threads")
    def list_threads(self, request, number):
        pushed = {"id": 1, "comments": [{"id": 1, "commentType": "system", "content": "A branch was updated"}]}
        threads = [pushed, *map(_thread, self.pull(number).notes)]
        return 200, {}, {"count": len(threads), "value": threads}

    @route("POST", rf"{REQUESTS}/(\d+)/threads")
    def create_thread(self, request, number):
        self.pull(number).notes.append(note := Note(_content(request.body["comments"][0])))
        return 200, {}, _thread(note)

    @route("PATCH", rf"{REQUESTS}/(\d+)/threads/(\d+)/comments/1")
    def update_comment(self, request, number, id):
        if (note := self.note(number, id)).author != CALLER or note.is_deleted:
            raise Refusal(403, "Only the comment's author can edit it.")
        note.text = _content(request.body)
        return 200, {}, _thread(note)["comments"][0]


def _description(sent):
    return limited(sent["description"], 4000, 400, "A description must not be longer than 4000 characters.")


def _content(sent):
    return limited(sent["content"], 150_000, 400, "The comment is too long.")


def _thread(note):
    """Comments are numbered within their thread."""
    content = {"isDeleted": True} if note.is_deleted else {"content": note.text}
    comment = {"id": 1, "parentCommentId": 0, "commentType": "text", "author": {"id": f"guid-{note.author}"}}
    return {"id": note.id, "isDeleted": note.is_deleted, "comments": [comment | content]}


def _request(pull):
    return {
        "pullRequestId": pull.number,
        "status": {"open": "active", "merged": "completed", "closed": "abandoned"}[pull.state],
        "title": pull.title,
        "repository": {"name": "gitops"},
        "createdBy": {"uniqueName": "author@example.com"},
        "labels": [{"name": name, "active": True} for name in pull.labels],
        "lastMergeSourceCommit": {"commitId": pull.sha},
        "description": pull.body,
        "sourceRefName": f"refs/heads/{pull.source}",
        "targetRefName": f"refs/heads/{pull.target}",
    } | ({"forkSource": {"name": f"refs/heads/{pull.source}"}} if pull.is_fork else {})
