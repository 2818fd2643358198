"""Where a project requires signed commits, only those are hydrated: Argo CD sees just the hydrated commit."""

from undry.check.projects import find_project
from undry.fleet.app import App
from undry.hydrate.planning.targets import is_git
from undry.model.objects import strings_at
from undry.model.problems import Problem, UndryError
from undry.model.resources.signatures import GPG_KEYS, GpgPolicy, policy_for
from undry.render.sandbox.files import Files
from undry.sources.git.signatures import Keyring, Signature
from undry.sources.repo_view import Snapshot

_HINT = f"sign it with a key that the project names, and put the public key in {GPG_KEYS} or in your GnuPG keyring"


def signature_refusal(app: App, files: Files) -> Problem | None:
    try:
        project = find_project(app)
        for source in filter(is_git, app.application.sources) if project else ():
            assert project
            if policy := policy_for(source.repo_url, project.spec.signature_keys, project.spec.source_integrity):
                snapshot = app.context.view.snapshot(source.repo_url, source.target_revision, source.tag_prefix)
                if fault := _fault(app, snapshot, policy, files):
                    return Problem(f"AppProject {project.name!r} requires signatures, and {fault}", hint=_HINT)
    except UndryError as error:
        return error.problem
    return None


def _fault(app: App, snapshot: Snapshot, policy: GpgPolicy, files: Files) -> str:
    held = app.context.catalog.find("ConfigMap", "", GPG_KEYS)
    public_keys = tuple(strings_at(held.value, "data").values()) if held else ()
    # A fingerprint ends in its key's id.
    key_ids = tuple(key[-16:].upper() for key in policy.keys)

    def signatures() -> list[Signature]:
        repository, commit = snapshot.repository, snapshot.revision
        assert repository
        keyring = Keyring(files.workspace.scratch, public_keys, key_ids)
        tag = keyring.of_tag(repository, snapshot.ref, commit) if snapshot.ref else None
        if policy.mode == "strict":
            return [*filter(None, [tag]), *keyring.of_history(repository, commit)]
        return [tag or keyring.of_commit(repository, commit)]

    for it in files.once(("signatures", snapshot.revision, snapshot.ref, policy, public_keys), signatures):
        if it.fault or it.key_id.upper() not in key_ids:
            return f"{it.commit[:40]} {it.fault or f'is signed with the key {it.key_id}, which it does not name'}"
    return ""
