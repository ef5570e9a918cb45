"""The name of a store of live games, and keeping its password out of everything that is shown.

A password is taken out of a URL as soon as the URL arrives, so no message, config or directory can
come to hold it. It waits in the environment, where the processes of a sweep find it too.
"""

import os
import re
from hashlib import sha256
from urllib.parse import unquote

_SQLITE_START = b"SQLite format 3\0"
_URL = re.compile(r"\s*([a-z][a-z0-9+.:-]+)://", re.I)
_POSTGRESQL = re.compile(r"(postgres(?:ql)?(?:\+\w+)?://)", re.I)
_QUERY = re.compile(r"\?(?=\w+=)")
_IN_QUERY = re.compile(r"(?<=[?&])password=([^&]*?)(?:&|(?=[]'\",]*$))", re.I)
_ACCOUNT = re.compile(r"[^]/?,'\"\s]*")


def scheme_of(name: str) -> str | None:
    """In lower case, if the name is a URL."""
    return found[1].lower() if (found := _URL.match(name)) else None


def is_postgresql(name: str) -> bool:
    return _POSTGRESQL.match(name.strip()) is not None


def is_sqlite(path: str | os.PathLike[str]) -> bool:
    if not os.path.isfile(path):  # noqa: PTH113 (pathlib may raise); a pipe cannot be read twice
        return False
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read(len(_SQLITE_START)) == _SQLITE_START


def without_passwords(text: str) -> str:
    """The text, less the password of each PostgreSQL URL in it. `password_for` has those."""
    parts = _POSTGRESQL.split(text)
    parts[2::2] = map(_set_aside, parts[2::2])
    return "".join(parts)


def password_for(url: str) -> str | None:
    return os.environ.get(_variable(url.partition("://")[2]))


def _set_aside(rest: str) -> str:
    """`rest` follows the `://`. People type a password's `@` and `/` without escaping them."""
    place = _QUERY.split(rest, 1)[0]
    query = rest[len(place) :]
    account, _, host = place.rpartition("@")
    user, _, password = account.partition(":")
    if password:
        place = f"{user}@{host}"
    if found := _IN_QUERY.search(query):
        password = found[1]
        query = re.sub(r"[?&](?=[]'\",]*$)", "", _IN_QUERY.sub("", query))
    if password:
        os.environ[_variable(place)] = unquote(password).replace("\0", "")
    return place + query


def _variable(rest: str) -> str:
    account = _ACCOUNT.findall(rest)[0].encode(errors="replace")
    return f"DOUBLECROSS_PASSWORD_{sha256(account).hexdigest()[:16].upper()}"
