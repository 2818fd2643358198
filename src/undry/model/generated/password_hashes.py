"""Salted hashes, as `htpasswd` and `bcrypt` make them. They differ on every render, even of one password."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

# Helm's cost is 10. Each step doubles the time of a check.
BCRYPT = re.compile(r"\$2[aby]\$(?:0[4-9]|1[0-2])\$[./A-Za-z0-9]{53}")
_MOST_CANDIDATES = 100
_HASHED_BYTES = 72


def password_of(hashed: str, candidates: Iterable[str]) -> str | None:
    return next((it for it in islice(dict.fromkeys(candidates), _MOST_CANDIDATES) if is_hash_of(hashed, it)), None)


@lru_cache(maxsize=1024)
def is_hash_of(hashed: str, password: str) -> bool:
    import bcrypt

    try:
        return bcrypt.checkpw(password.encode(errors="replace")[:_HASHED_BYTES], hashed.encode())
    except ValueError:
        return False
