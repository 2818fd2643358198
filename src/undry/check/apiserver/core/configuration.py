"""ConfigMaps and Secrets."""

import base64
import json

from undry.check.apiserver.checks import each_key, struct
from undry.check.apiserver.field import Field, Refusals
from undry.check.apiserver.formats import CONFIG_KEY

_LARGEST = 1024 * 1024
_ACCOUNT_NAME = "kubernetes.io/service-account.name"
_NEEDED_KEYS = {
    "kubernetes.io/tls": ("tls.crt", "tls.key"),
    "kubernetes.io/ssh-auth": ("ssh-privatekey",),
    "kubernetes.io/dockercfg": (".dockercfg",),
    "kubernetes.io/dockerconfigjson": (".dockerconfigjson",),
}


def _contents(obj: Field, encoded: str, plain: str) -> dict[str, bytes | None]:
    """What the server stores for each key. None stands for bad base64, which the schema reports."""
    contents: dict[str, bytes | None] = {}
    for key, value in obj[encoded].entries():
        try:
            contents[key] = base64.b64decode(value.text.replace("\n", "").replace("\r", ""), validate=True)
        except ValueError:
            contents[key] = None
    return contents | {key: value.text.encode(errors="replace") for key, value in obj[plain].entries()}


def _fits_in_a_mebibyte(obj: Field, contents: dict[str, bytes | None]) -> Refusals:
    if sum(len(content or b"") for content in contents.values()) > _LARGEST:
        yield obj["data"].refuse(f"must total at most {_LARGEST} bytes", "split it, or put large files in an image")


def _config_map_contents(config_map: Field) -> Refusals:
    yield from _fits_in_a_mebibyte(config_map, _contents(config_map, "binaryData", "data"))
    texts = dict(config_map["data"].entries())
    yield from (
        value.refuse("is also a key of data") for key, value in config_map["binaryData"].entries() if key in texts
    )


def _secret_contents(secret: Field) -> Refusals:
    kind, contents = secret["type"].text, _contents(secret, "data", "stringData")
    yield from _fits_in_a_mebibyte(secret, contents)
    data = secret["stringData" if secret["stringData"] else "data"]
    for key in _NEEDED_KEYS.get(kind, ()):
        content = contents.get(key)
        if key not in contents or (content == b"" and key == "ssh-privatekey"):
            yield data[key].refuse(f"is required in a Secret of type {kind}")
        elif key.startswith(".docker") and content is not None and not _is_json_map(content):
            yield data[key].refuse("must be a JSON object")
    if kind == "kubernetes.io/basic-auth" and not contents.keys() & {"username", "password"}:
        yield data.refuse(f"needs username or password in a Secret of type {kind}")
    account = secret["metadata"]["annotations"][_ACCOUNT_NAME]
    if kind == "kubernetes.io/service-account-token" and not account:
        yield account.refuse(f"is required in a Secret of type {kind}")


def _is_json_map(content: bytes) -> bool:
    try:
        return isinstance(json.loads(content), dict | None)
    except (ValueError, RecursionError):
        return False


_KEYS = each_key(CONFIG_KEY)
CONFIG_MAP = struct({"data": _KEYS, "binaryData": _KEYS}, _config_map_contents)
SECRET = struct({"data": _KEYS, "stringData": _KEYS}, _secret_contents)
