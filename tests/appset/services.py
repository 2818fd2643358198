"""What the mocks of GitHub and GitLab hold for the generators, and a stand-in for a generator plugin."""

from tests.support.forges.github import GitHub
from tests.support.forges.gitlab import GitLab
from tests.support.forges.hosting import Project, Pull

PROJECTS = {
    "shop": Project(["web", "prod"], {"main": ["deploy/app.yaml"], "Feature/New_UI": ["deploy/app.yaml", "skip"]}),
    "docs": Project(["web"], {"main": []}, is_archived=True),
    "empty": Project(),
    **{f"library-{number:03}": Project([], {"main": []}) for number in range(120)},
}
PULLS = [
    *(Pull(number, f"fix_{number}") for number in range(1, 131)),
    Pull(131, "Feature/Über_UI & more", "release", labels=["preview", "a"]),
    Pull(132, "done", labels=["preview"], state="merged"),
]
for pull in PULLS:
    pull.title = f"Change {pull.number}"

github, gitlab = (kind(*PULLS, projects=PROJECTS, is_public=True) for kind in (GitHub, GitLab))


def plugin(request):
    """Argo CD's docs/operator-manual/applicationset/Generators-Plugin.md."""
    if request.headers.get("authorization") != "Bearer plugin-token":
        return 403, {}, {}
    if (request.method, request.path) != ("POST", "/api/v1/getparams.execute"):
        return 404, {}, {}
    answer = {"name": "one", "asked": request.body, "size": 1000000, "nested": {"on": True, "list": ["a"]}}
    return 200, {}, {"output": {"parameters": [answer]}}
