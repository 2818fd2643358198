"""What one app has had on the branch that Argo CD syncs."""

from datetime import UTC, datetime
from itertools import islice

import msgspec

from undry.diff.images import changed_images
from undry.diff.pairing import Pair
from undry.hydrate.branch import past
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.metadata import DryCommit, read_metadata
from undry.hydrate.branch.paths import METADATA
from undry.hydrate.planning.guards import parse_manifest
from undry.hydrate.remote.dry import read_commit
from undry.hydrate.remote.servers import Servers
from undry.model.problems import UndryError
from undry.model.secrets import masker_for
from undry.sources.workspace import Workspace

_MOST = 20


class Release(msgspec.Struct, frozen=True, rename="camel"):
    """The author and the subject are the dry commit's, and are empty if that can no longer be read."""

    since: datetime
    hydrated_sha: str
    dry_sha: str
    author: str
    subject: str
    images: list[str]
    edited: bool


def releases(app: str, live: Branch, path: str, servers: Servers, workspace: Workspace) -> list[Release]:
    """The newest first."""
    found = []
    for first, _, since in islice(past.versions(live, path, app), _MOST) if live.commit else ():
        dry = _dry_commit(*read_metadata(first.read(f"{path}/{METADATA}")), servers)
        objects = parse_manifest(first.manifest(path), workspace) or []
        scrub = masker_for(objects, workspace.secrets).scrub
        images = [scrub(it.after) for it in changed_images(Pair.of(None, obj) for obj in objects) if it.after]
        # A hydrator that changes a manifest changes its metadata too.
        metadata = f"{path}/{METADATA}"
        is_edited = any(it.blob(metadata) == first.blob(metadata) for it in past.parents(first)[:1])
        is_edited &= not past.recorded_entry(first, path, None)
        subject = scrub(dry.message.strip().partition("\n")[0])
        time = datetime.fromtimestamp(since, UTC)
        found.append(Release(time, str(first.commit), dry.sha, dry.author, subject, images, is_edited))
    return found


def _dry_commit(url: str, sha: str, servers: Servers) -> DryCommit:
    try:
        server = servers.open(url)
        server.fetch([sha])
        return read_commit(server.scratch_repository, url, sha) if sha else DryCommit(url, sha)
    except UndryError:
        return DryCommit(url, sha)
