"""Schemas on the web, copied to disk for Helm.

Left to fetch one itself, Helm would follow it to any file on this machine, and quote that file in its errors.
"""

import hashlib
import io
import json
import posixpath
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin

from undry.model.limits import Limits
from undry.model.problems import InputError
from undry.render.helm import schemas
from undry.render.sandbox.closure import Closure
from undry.sources.services import Services
from undry.sources.web.archives import members
from undry.sources.web.urls import public_url

_MOST_SCHEMAS = 500


def copy_web_schemas(closure: Closure, root: Path, services: Services) -> None:
    """`root` is an export of the closure."""

    def download(url: str) -> bytes:
        services.require_allowed(url)
        return closure.known.once(("schema", url), lambda: services.http.get(url).require("a chart's schema").body)

    if any(schemas.web_schemas(closure)):
        _Copies(Path(tempfile.mkdtemp(prefix="copy-", dir=services.scratch)), download, services.limits).redirect(root)


class _Copies:
    def __init__(self, folder: Path, download: Callable[[str], bytes], limits: Limits) -> None:
        self._folder, self._download, self._limits = folder, download, limits
        self._copies: dict[str, Path] = {}
        self._pending: list[str] = []

    def redirect(self, root: Path) -> None:
        """Point each schema below `root` at copies, in packed charts too."""
        for file in sorted(root.rglob("*")):
            if file.name.endswith(schemas.CARRIERS) and file.is_file():
                content = file.read_bytes()
                if (changed := self._file(str(file.relative_to(root)), content)) is not content:
                    # It may be a symlink to a file that has other uses.
                    file.unlink()
                    file.write_bytes(changed)
        while self._pending:
            url = self._pending.pop()
            self._copies[url].write_bytes(self._schema(public_url(url), self._download(url), url))

    def _file(self, path: str, content: bytes) -> bytes:
        if not any(schemas.outside_references(path, content, self._limits)):
            return content
        if not path.endswith(".tgz"):
            return self._schema(path, content, "file:///")
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
            for member, inner in members(content, path, self._limits):
                name = posixpath.normpath(member.name.replace("\\", "/"))
                changed = self._file(f"{path}/{name}", inner) if name.endswith(schemas.CARRIERS) else inner
                member.size = len(changed)
                member.pax_headers = {key: value for key, value in member.pax_headers.items() if key != "size"}
                tar.addfile(member, io.BytesIO(changed))
        return packed.getvalue()

    def _schema(self, name: str, content: bytes, address: str) -> bytes:
        """Written anew, so that Helm reads exactly the references that were seen here."""
        references: list[tuple[dict[str, Any], str, str]] = []
        defined = {address}

        def visit(value: Any, base: str) -> None:
            if isinstance(value, dict):
                if isinstance(own := value.get("$id", value.get("id")), str):
                    defined.add(base := urldefrag(urljoin(base, own)).url)
                texts = ((key, value[key]) for key in schemas.REFERENCES if isinstance(value.get(key), str))
                references.extend((value, key, urljoin(base, text)) for key, text in texts if text.partition("#")[0])
            for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
                visit(item, base)

        try:
            text = content.decode("utf-8-sig", errors="replace").lstrip()
            root = json.JSONDecoder(strict=False).raw_decode(text)[0]
            visit(root, address)
            for holder, key, url in references:
                target, _, fragment = url.partition("#")
                if target.lower().startswith("file:"):
                    raise InputError(
                        f"the schema {name} refers to the file {target}", hint="put its content in the schema"
                    )
                is_copied = schemas.is_outside(target) and (target == address or target not in defined)
                holder[key] = f"{self._copy(target).as_uri()}#{fragment}" if is_copied else url
            return json.dumps(root).encode()
        except (ValueError, RecursionError):
            raise InputError(f"the schema {name} is not valid JSON", hint="correct it, or the `$ref` to it") from None

    def _copy(self, url: str) -> Path:
        if url not in self._copies:
            if len(self._copies) == _MOST_SCHEMAS:
                message = f"a chart's schemas refer to more than {_MOST_SCHEMAS} others"
                raise InputError(message, hint="set helm.skipSchemaValidation")
            self._copies[url] = self._folder / f"{hashlib.sha256(url.encode(errors='replace')).hexdigest()[:24]}.json"
            self._pending.append(url)
        return self._copies[url]
