"""Git LFS keeps a pointer in git, and the file elsewhere."""

_POINTER = (b"version https://git-lfs.github.com/spec/v1", b"version https://hawser.github.com/spec/v1")


def is_pointer(content: bytes) -> bool:
    return len(content) < 1024 and content.startswith(_POINTER) and b"oid sha256:" in content
