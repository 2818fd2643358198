"""From a file's bytes to UTF-8, by its byte order mark alone, as Go's YAML reader and Argo CD do."""

import codecs


def as_utf8(data: bytes, errors: str = "replace") -> bytes:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors).encode()
    return data.removeprefix(codecs.BOM_UTF8)
