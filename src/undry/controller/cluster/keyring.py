"""Which of Argo CD's repository Secrets serves which project and URL (util/db/repository_secrets.go)."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from undry.model.objects import Resource, text_at
from undry.model.problems import InputError
from undry.model.resources.cluster import SECRET_TYPE_LABEL, secret_fields
from undry.model.resources.git_url import normalize_git_url
from undry.model.resources.project import Project
from undry.sources.auth.stores import AUTHORITY_ENTRY, KNOWN_HOSTS_ENTRY
from undry.sources.web.urls import origin_of

Entries = dict[str, str]
"""A repository Secret's data."""

# The names of the Secrets that entries come from.
ORIGIN_ENTRY = "undry.dev/secret"
_CREDENTIALS = ("username", "password", "bearerToken", "sshPrivateKey", "tlsClientCertData", "githubAppPrivateKey")


class Keyring:
    def __init__(self, secrets: Iterable[Resource], known_hosts: str, authorities: Mapping[str, str]) -> None:
        self._known_hosts, self._authorities = known_hosts, authorities
        self._by_type: dict[str, list[Entries]] = defaultdict(list)
        for secret in sorted(secrets, key=lambda it: it.origin):
            entries = secret_fields(secret) | {ORIGIN_ENTRY: text_at(secret.value, "metadata", "name")}
            if url := entries.get("url", "").strip():
                kind = text_at(secret.value, "metadata", "labels", SECRET_TYPE_LABEL)
                self._by_type[kind].append(entries | {"url": url})

    def to_read(self, url: str, project: str) -> Entries:
        return self._find("repository", "repo-creds", url, project)

    def to_write(self, url: str, project: str) -> Entries:
        return self._find("repository-write", "repo-write-creds", url, project)

    def for_dependencies(self, project: Project, dry_url: str) -> list[Entries]:
        """What a render may use for charts, remote bases and submodules.

        As in Argo CD, that is what the project permits, and the template that serves the dry repository.
        """
        named = dict.fromkeys(it["url"] for it in self._visible("repository", project.name))
        found = [self.to_read(url, project.name) for url in named if project.permits_source(url)]
        own = self._template("repo-creds", dry_url, project.name)
        templates = self._visible("repo-creds", project.name)
        return found + [self._trusting(it) for it in templates if it is own or project.permits_source(it["url"])]

    def _visible(self, kind: str, project: str) -> list[Entries]:
        """The project's own come first."""
        usable = (it for it in self._by_type.get(kind, ()) if it.get("project", "") in ("", project))
        return sorted(usable, key=lambda it: not it.get("project"))

    def _find(self, kind: str, template_kind: str, url: str, project: str) -> Entries:
        wanted = _normal(url)
        found = next((it for it in self._visible(kind, project) if _normal(it["url"]) == wanted), {})
        if not any(map(found.get, _CREDENTIALS)) and (template := self._template(template_kind, url, project)):
            found = found | {name: value for name, value in template.items() if value and name != "name"}
        return self._trusting(found | {"url": url})

    def _template(self, kind: str, url: str, project: str) -> Entries | None:
        fitting = (it for it in self._visible(kind, project) if is_under(url, it["url"]))
        return max(fitting, key=lambda it: len(_normal(it["url"])), default=None)

    def _trusting(self, entries: Entries) -> Entries:
        url = entries["url"]
        if entries.get("sshPrivateKey"):
            return entries | {KNOWN_HOSTS_ENTRY: self._known_hosts}
        try:
            host = origin_of(url if "://" in url else f"https://{url}")[1]
        except InputError:
            return entries
        return entries | {AUTHORITY_ENTRY: self._authorities[host]} if host in self._authorities else entries


def _normal(url: str) -> str:
    return normalize_git_url(url) or url


def is_under(url: str, prefix: str) -> bool:
    """Argo CD compares text alone, and would send the password for `host.com` to `host.com.example`."""
    url, prefix = _normal(url), _normal(prefix)
    ends_in_host = "/" not in re.sub("^[a-z+]+://", "", prefix)
    climbs = ".." in url.replace("%2e", ".").split("/")
    return not climbs and (f"{url}/".startswith(f"{prefix}/") if ends_in_host else url.startswith(prefix))
