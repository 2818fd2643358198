"""The JSON report of `undry hydrate` and `undry push`."""

from typing import Any

from undry.hydrate.plan import AppResult, BranchPlan, Plan
from undry.model.resources.application import AppId


def plan_report(plan: Plan) -> dict[str, Any]:
    return {"branches": [*map(_branch_json, plan.branches)], "errors": [problem.as_json() for problem in plan.errors]}


def app_id(name: str) -> AppId:
    """From the index's `instance/namespace/name`."""
    return AppId(*["", "", *name.rsplit("/", 2)][-3:])


def _branch_json(branch: BranchPlan) -> dict[str, object]:
    return {
        "repoURL": branch.repo_url,
        "branch": branch.branch,
        "syncBranch": branch.sync_branch,
        "status": branch.status,
        "drySha": branch.dry_sha or None,
        "hydratedSha": branch.hydrated_sha or None,
        "commits": [{"message": it.message, "files": [edit.path for edit in it.edits]} for it in branch.commits],
        "pullRequest": branch.pull_request or None,
        "apps": [_app_json(app) for app in branch.apps],
        "warnings": [warning.as_json() for warning in branch.warnings],
        "errors": [problem.as_json() for problem in branch.problems],
    }


def _app_json(app: AppResult) -> dict[str, object]:
    return {
        **app_id(app.app)._asdict(),
        "path": app.path,
        "change": app.change,
        "drySha": app.dry_sha or None,
        "causes": list(app.causes),
        "error": str(app.problem) if app.problem else None,
        "diff": app.detail or None,
    }
