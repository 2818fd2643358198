"""After docs.gitlab.com/api: groups, repositories, merge requests, notes, pipelines and job artifacts."""

from tests.support.forges.hosting import CALLER, SHA, Hosting, Note, Refusal, limited, numbered_page, route

# By number or by encoded path. A fork's pipelines run in project 43.
PROJECT = "/projects/(?:42|acme%2Fteam%2Fgitops)"
REQUESTS = f"{PROJECT}/merge_requests"


class GitLab(Hosting):
    def __init__(self, *pulls, prefix="", scope="api", **options):
        super().__init__(*pulls, **options)
        self.prefix, self.scope = prefix, scope

    def api_path(self, request):
        start = f"{self.prefix}/api/v4"
        return request.path.removeprefix(start) if request.path.startswith(f"{start}/") else None

    def error(self, message):
        return {"message": message}

    def authenticate(self, request):
        given = request.headers.get("private-token") or request.headers.get("authorization", "").removeprefix("Bearer ")
        if given != self.token and (given or not self.is_public or request.path.endswith(("/version", "/user"))):
            raise Refusal(401, "401 Unauthorized")
        if self.scope not in (("api", "read_api") if request.method == "GET" else ("api",)):
            return 403, {}, {"error": "insufficient_scope", "scope": "api"}
        return None

    def listing(self, request, items):
        page, following = numbered_page(request, items, 20)
        return 200, {"x-next-page": following or ""}, page

    @route("GET", "/version")
    def version(self, request):
        return 200, {}, {"version": "18.5.0-ee", "revision": "0123456"}

    @route("GET", "/user")
    def user(self, request):
        return 200, {}, {"id": CALLER, "username": "project_42_bot"}

    @route("GET", "/groups/acme/projects")
    def list_projects(self, request):
        projects = [_project(id, *named) for id, named in enumerate(self.projects.items(), 7)]
        topic = request.query.get("topic")
        return self.listing(request, [one for one in projects if not topic or topic in one["topics"]])

    def branches_of(self, id):
        return list(self.projects.values())[int(id) - 7].branches

    @route("GET", r"/projects/(\d+)/repository/branches")
    def branches(self, request, id):
        return self.listing(request, [{"name": name, "commit": {"id": SHA}} for name in self.branches_of(id)])

    @route("GET", r"/projects/(\d+)/repository/branches/([^/]+)")
    def branch(self, request, id, name):
        if name not in self.branches_of(id):
            raise Refusal(404, "404 Branch Not Found")
        return 200, {}, {"name": name, "commit": {"id": SHA}}

    @route("GET", r"/projects/(\d+)/repository/files/([^/]+)")
    def file(self, request, id, path):
        if path not in self.branches_of(id)[request.query["ref"]]:
            raise Refusal(404, "404 File Not Found")
        return 200, {}, {"file_path": path}

    @route("GET", r"/projects/(\d+)/repository/tree")
    def tree(self, request, id):
        if not any(one.startswith(request.query["path"] + "/") for one in self.branches_of(id)[request.query["ref"]]):
            raise Refusal(404, "404 invalid revision or path Not Found")
        return 200, {}, [{"type": "blob"}]

    @route("GET", REQUESTS)
    def list_requests(self, request):
        query = request.query
        labels = set(filter(None, query.get("labels", "").split(",")))
        wanted = {
            key: query[key] for key in ("state", "source_branch", "target_branch") if query.get(key, "all") != "all"
        }
        listed = [self.merge_request(request, pull) for pull in reversed(self.pulls) if labels <= set(pull.labels)]
        return self.listing(request, [one for one in listed if wanted.items() <= one.items()])

    @route("POST", REQUESTS)
    def create_request(self, request):
        sent = request.body
        ends = sent["source_branch"], sent["target_branch"]
        if other := self.open_between(*ends):
            raise Refusal(409, [f"Another open merge request already exists for this source branch: !{other.number}"])
        return 201, {}, self.merge_request(request, self.open(*ends, sent["title"], _description(sent)))

    @route("PUT", rf"{REQUESTS}/(\d+)")
    def update_request(self, request, number):
        pull = self.pull(number)
        pull.title, pull.body = request.body["title"], _description(request.body)
        return 200, {}, self.merge_request(request, pull)

    @route("GET", rf"{REQUESTS}/(\d+)/notes")
    def list_notes(self, request, number):
        notes = [_note(note) for note in self.pull(number).notes if not note.is_deleted]
        return self.listing(request, notes if request.query.get("sort") == "asc" else notes[::-1])

    @route("POST", rf"{REQUESTS}/(\d+)/notes")
    def create_note(self, request, number):
        self.pull(number).notes.append(note := Note(_text(request.body)))
        return 201, {}, _note(note)

    @route("PUT", rf"{REQUESTS}/(\d+)/notes/(\d+)")
    def update_note(self, request, number, id):
        # A maintainer may edit anyone's note.
        (note := self.note(number, id)).text = _text(request.body)
        return 200, {}, _note(note)

    @route("GET", rf"{REQUESTS}/(\d+)/pipelines")
    def list_pipelines(self, request, number):
        pull = self.pull(number)
        ids = (pull.number * 100 + count for count in range(len(pull.runs)))
        return self.listing(request, [{"id": id, "project_id": 42 + pull.is_fork} for id in ids][::-1])

    def run(self, project, number, count):
        if int(project) != 42 + self.pull(number).is_fork:
            raise Refusal(404, "404 Not found")
        return self.pull(number).runs[int(count)]

    @route("GET", r"/projects/(\d+)/pipelines/(\d+)(\d\d)/jobs")
    def list_jobs(self, request, project, number, count):
        names = enumerate(self.run(project, number, count))
        return self.listing(request, [{"id": int(f"{number}{count}{n}"), "name": name} for n, name in names])

    @route("GET", r"/projects/(\d+)/jobs/(\d+)(\d\d)(\d)/artifacts/(.+)")
    def artifact(self, request, project, number, count, n, path):
        files = list(self.run(project, number, count).values())[int(n)] or {}
        if path not in files:
            raise Refusal(404, "404 Not found")
        return 200, {}, files[path]

    def merge_request(self, request, pull):
        return {
            "id": 9000 + pull.number,
            "iid": pull.number,
            "web_url": f"{request.origin}{self.prefix}/acme/team/gitops/-/merge_requests/{pull.number}",
            "state": pull.state.replace("open", "opened"),
            "merged_at": pull.merged_at,
            "title": pull.title,
            "description": pull.body,
            "author": {"username": "author"},
            "labels": pull.labels,
            "sha": pull.sha,
            "source_branch": pull.source,
            "target_branch": pull.target,
            "source_project_id": 42 + pull.is_fork,
            "target_project_id": 42,
        }


def _text(sent):
    return limited(sent["body"], 1_000_000, 400, '400 Bad request - Note {:note=>["is too long"]}').strip()


def _description(sent):
    return limited(sent["description"], 1_048_576, 400, {"description": ["is too long"]}).strip()


def _note(note):
    return {"id": note.id, "body": note.text, "author": {"id": note.author}, "system": False}


def _project(id, name, project):
    urls = {
        "ssh_url_to_repo": f"git@example.com:acme/{name}.git",
        "http_url_to_repo": f"https://example.com/acme/{name}.git",
    }
    facts = {"default_branch": "main" if project.branches else None, "topics": project.topics}
    return {"id": id, "path": name, "name": name.title(), "namespace": {"full_path": "acme"}} | urls | facts
