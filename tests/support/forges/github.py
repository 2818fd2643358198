"""After docs.github.com/rest: repositories, pulls, issue comments, users, and workflow runs with their artifacts.

On github.com and ghe.com the API has a host of its own. Any other host is an Enterprise Server, with /api/v3.
"""

import io
import zipfile

from tests.support.forges.hosting import CALLER, SHA, STRANGER, Hosting, Note, Refusal, limited, numbered_page, route

REPO = "/repos/acme/gitops"
LIMIT = 65_536


class GitHub(Hosting):
    """A token in `permissions` is a workflow's, and may do only what is listed for it. `token` is a person's."""

    def __init__(self, *pulls, permissions=None, may_open=True, **options):
        super().__init__(*pulls, **options)
        self.permissions, self.may_open = permissions or {}, may_open

    def api_path(self, request):
        if request.path.startswith("/storage/") or request.origin.startswith("https://api."):
            return request.path
        is_enterprise = not request.origin.endswith(("github.com", ".ghe.com"))
        return request.path.removeprefix("/api/v3") if is_enterprise and request.path.startswith("/api/v3/") else None

    def error(self, message):
        errors = {"message": "Validation Failed", "errors": [message]} if isinstance(message, dict) else {}
        return {"message": message, "documentation_url": "https://docs.github.com/rest"} | errors

    def authenticate(self, request):
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        request.granted = self.permissions.get(token)
        if not token and not (self.is_public or request.path.startswith("/storage/") or request.path.endswith("meta")):
            raise Refusal(404, "Not Found") if request.method == "GET" else Refusal(401, "Requires authentication")
        if token and (scheme not in ("Bearer", "token") or token not in (self.token, *self.permissions)):
            raise Refusal(401, "Bad credentials")

    def allow(self, request, permission):
        level = ("read", "write") if request.method == "GET" else ("write",)
        if request.granted is not None and request.granted.get(permission) not in level:
            raise Refusal(403, "Resource not accessible by integration")

    def listing(self, request, items, key=None):
        page, following = numbered_page(request, items, 30)
        link = {"link": f'<{request.origin}/repositories/1/x?page={following}>; rel="next"'} if following else {}
        return 200, link, {"total_count": len(items), key: page} if key else page

    @route("GET", "/meta")
    def meta(self, request):
        return 200, {}, {"verifiable_password_authentication": False}

    @route("GET", "/user")
    def user(self, request):
        self.allow(request, "which no workflow has")
        return 200, {}, {"id": CALLER, "login": "caller", "type": "User"}

    @route("GET", "/orgs/acme/repos")
    def repositories(self, request):
        return self.listing(request, [_repository(id, *named) for id, named in enumerate(self.projects.items(), 7)])

    @route("GET", "/repos/acme/([^/]+)/branches")
    def branches(self, request, name):
        return self.listing(request, [{"name": it, "commit": {"sha": SHA}} for it in self.project(name).branches])

    @route("GET", "/repos/acme/([^/]+)/branches/(.+)")
    def branch(self, request, name, branch):
        if branch not in self.project(name).branches:
            raise Refusal(404, "Branch not found")
        return 200, {}, {"name": branch, "commit": {"sha": SHA}}

    @route("GET", "/repos/acme/([^/]+)/contents/(.*)")
    def contents(self, request, name, path):
        paths = self.project(name).branches[request.query["ref"]]
        if not any(f"{one}/".startswith(f"{path}/") for one in paths):
            raise Refusal(404, "Not Found")
        return 200, {}, {"type": "file"} if path in paths else [{"type": "file"}]

    @route("GET", f"{REPO}/pulls")
    def list_pulls(self, request):
        self.allow(request, "pull-requests")
        query, pulls = {"state": "open"} | request.query, [_pull(request, pull) for pull in reversed(self.pulls)]
        if query["state"] != "all":
            pulls = [it for it in pulls if it["state"] == query["state"]]
        # A `head` without an owner is ignored.
        if ":" in query.get("head", ""):
            pulls = [it for it in pulls if it["head"]["label"] == query["head"]]
        return self.listing(request, [it for it in pulls if it["base"]["ref"] == query.get("base", it["base"]["ref"])])

    @route("POST", f"{REPO}/pulls")
    def create_pull(self, request):
        self.allow(request, "pull-requests")
        sent = request.body
        if request.granted is not None and not self.may_open:
            raise Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.")
        if self.open_between(sent["head"], sent["base"]):
            raise Refusal(422, {"code": "custom", "message": f"A pull request already exists for acme:{sent['head']}."})
        return 201, {}, _pull(request, self.open(sent["head"], sent["base"], sent["title"], _body(sent)))

    @route("PATCH", rf"{REPO}/pulls/(\d+)")
    def update_pull(self, request, number):
        self.allow(request, "pull-requests")
        pull = self.pull(number)
        pull.title, pull.body = request.body["title"], _body(request.body)
        return 200, {}, _pull(request, pull)

    @route("GET", rf"{REPO}/issues/(\d+)/comments")
    def list_comments(self, request, number):
        self.allow(request, "pull-requests")
        return self.listing(request, [self.comment(it) for it in self.pull(number).notes if not it.is_deleted])

    @route("POST", rf"{REPO}/issues/(\d+)/comments")
    def create_comment(self, request, number):
        self.allow(request, "pull-requests")
        self.pull(number).notes.append(note := Note(_body(request.body)))
        return 201, {}, self.comment(note)

    @route("PATCH", rf"{REPO}/issues/comments/(\d+)")
    def update_comment(self, request, id):
        # Whoever may write may edit anyone's comment.
        self.allow(request, "pull-requests")
        (note := self.note(None, id)).text = _body(request.body)
        return 200, {}, self.comment(note)

    def comment(self, note):
        is_person = note.author == STRANGER or (note.author == CALLER and not self.permissions)
        return {"id": note.id, "body": note.text, "user": {"id": note.author, "type": "User" if is_person else "Bot"}}

    @route("GET", f"{REPO}/actions/runs")
    def list_runs(self, request):
        self.allow(request, "actions")
        runs = [
            {"id": pull.number * 100 + count, "event": "pull_request", "head_sha": pull.sha, "branch": pull.source}
            | {"head_repository": {"id": 1 + pull.is_fork}}
            for pull in self.pulls
            for count in range(len(pull.runs))
        ]
        wanted = {key: value for key, value in request.query.items() if key in ("event", "head_sha", "branch")}
        return self.listing(request, [run for run in reversed(runs) if wanted.items() <= run.items()], "workflow_runs")

    @route("GET", rf"{REPO}/actions/runs/(\d+)(\d\d)/artifacts")
    def list_artifacts(self, request, number, count):
        self.allow(request, "actions")
        saved = enumerate(self.pull(number).runs[int(count)].items())
        artifacts = [{"id": int(f"{number}{count}{n}"), "name": name, "expired": not it} for n, (name, it) in saved]
        return self.listing(request, artifacts, "artifacts")

    @route("GET", rf"{REPO}/actions/artifacts/(\d+)/zip")
    def download_artifact(self, request, id):
        self.allow(request, "actions")
        return 302, {"location": f"{request.origin}/storage/{id}"}, b""

    @route("GET", r"/storage/(\d+)(\d\d)(\d)")
    def stored(self, request, number, count, n):
        if not (files := list(self.pull(number).runs[int(count)].values())[int(n)]):
            raise Refusal(410, "Artifact has expired")
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return 200, {"content-type": "application/zip"}, packed.getvalue()


def _body(sent):
    refusal = {"code": "unprocessable", "field": "data", "message": "Body is too long (maximum is 65536 characters)"}
    return limited(sent["body"], LIMIT, 422, refusal)


def _repository(id, name, project):
    urls = {"ssh_url": f"git@example.com:acme/{name}.git", "clone_url": f"https://example.com/acme/{name}.git"}
    facts = {"default_branch": "main", "topics": project.topics, "archived": project.is_archived}
    return {"id": id, "name": name, "owner": {"login": "acme"}} | urls | facts


def _pull(request, pull):
    label = f"{'fork' if pull.is_fork else 'acme'}:{pull.source}"
    return {
        "number": pull.number,
        "html_url": f"{request.origin.replace('//api.', '//')}/acme/gitops/pull/{pull.number}",
        "state": "open" if pull.state == "open" else "closed",
        "merged_at": pull.merged_at,
        "title": pull.title,
        "body": pull.body or None,
        "user": {"login": "author"},
        "labels": [{"name": name} for name in pull.labels],
        "head": {"label": label, "ref": pull.source, "sha": pull.sha, "repo": {"id": 1 + pull.is_fork}},
        "base": {"ref": pull.target, "repo": {"id": 1}},
    }
