"""The name of a store of live games, and keeping its password out of everything that is shown.

A password is taken out of a connection string as soon as the string arrives, so no message, config
or directory can come to hold it. It waits in the environment, where the processes of a sweep find
it too. A string that PostgreSQL's own parser cannot read is refused, and is never repeated.
"""

import json
import os
import re
from collections.abc import Iterator
from hashlib import sha256
from urllib.parse import quote, unquote, urlencode

from .errors import DoublecrossError

EXPECTED = "a store is a SQLite file, or a URL such as postgresql://USER@HOST/DATABASE"

_UNREADABLE = f"that connection string cannot be read: {EXPECTED}"
_SECRETS = "password", "sslpassword", "oauth_client_secret"
_SQLITE_START = b"SQLite format 3\0"
_URL = re.compile(r"\s*([a-z][a-z0-9+.:-]+)://", re.I)
_POSTGRESQL = re.compile(r"(postgres(?:ql)?(?:\+\w+)?://)", re.I)
_SETTING = r"\w++\s*+=\s*+(?>'(?:\\.|[^'\\])*'|(?![\[\"])\S*)\s++"
_KEYWORDS = re.compile(rf"\s*(?:{_SETTING})*?(?:host|hostaddr|dbname|service)\s*=", re.I)
_WITH_PASSWORD = re.compile(rf"(?<![^=\['\";])\s*(?:{_SETTING})*?(?:ssl)?password\s*=", re.I)
_MISTYPED = re.compile(r"\s*(?:postgres(?:ql)?:|[^\s/\\:]{2,}:.+@)", re.I)

Settings = dict[str, str]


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


def safe_name(name: str) -> str:
    """The name of a file or a store, fit to show. A connection string becomes a URL."""
    if os.path.lexists(name):
        return name
    if is_postgresql(name):
        _, scheme, rest = _POSTGRESQL.split(name.strip(), 1)
        return scheme + _url_without_password(rest)
    if (scheme := scheme_of(name)) == "sqlite":
        return name
    if scheme:
        raise DoublecrossError(f"{EXPECTED}, and not {scheme}://")
    if _KEYWORDS.match(name) or _WITH_PASSWORD.search(name):
        return _keywords_as_url(name)
    if _MISTYPED.match(name):
        raise DoublecrossError(EXPECTED)
    return name


def without_passwords(argument: str) -> str:
    """A word of a command line, such as `key=[URL,URL]`, with every password removed."""
    parts = _POSTGRESQL.split(argument)
    if keywords := _WITH_PASSWORD.search(parts[0]):
        parts = [argument[: keywords.start()], "", argument[keywords.start() :]]
    closers = "".join(end for start, end in ("[]", "[,", "''", '""') if start in parts[0])
    for n in range(2, len(parts), 2):
        body = parts[n].rstrip(closers)
        clean = _keywords_as_url(body) if keywords else _url_without_password(body)
        parts[n] = clean + parts[n][len(body) :]
    return "".join(parts)


def connection_settings(url: str) -> Settings:
    """What the driver needs in order to connect, for a URL that `safe_name` gave."""
    settings = _parsed(_escaped(url.partition("://")[2])) or {}
    settings = {key: unquote(value) for key, value in settings.items()}
    secrets: Settings = json.loads(os.environ.get(_variable(settings), "{}"))
    return settings | secrets


def _keywords_as_url(keywords: str) -> str:
    if (settings := _parsed(keywords)) is None:
        raise DoublecrossError(_UNREADABLE)
    query = urlencode(settings, quote_via=quote)
    return f"postgresql://{_url_without_password(f'/?{query}')}"


def _url_without_password(rest: str) -> str:
    """`rest` follows the `://`."""
    for user, password, place in _readings(rest):
        account = ":".join(quote(each, safe="", errors="replace") for each in (user, password))
        if (settings := _parsed(_escaped(place, f"{account}@"))) is None:
            continue
        host, port, database = (settings.get(key, "") for key in ("host", "port", "dbname"))
        if "@" in host + database or not re.fullmatch("[0-9,]*", port):
            continue
        settings = {key: unquote(value) for key, value in settings.items()}
        if secrets := {key: settings[key] for key in _SECRETS if key in settings}:
            os.environ[_variable(settings)] = json.dumps(secrets)
        place, _, query = place.partition("?")
        kept = "&".join(each for each in query.split("&") if each.split("=")[0] not in _SECRETS)
        return (user and f"{user}@") + place + (kept and f"?{kept}")
    raise DoublecrossError(_UNREADABLE)


def _readings(rest: str) -> Iterator[tuple[str, str, str]]:
    """Each way to split a URL into a user, a password and the rest.

    The driver's way comes first.

    People leave a password's `@` and `/` unescaped, and the driver would then take a part of the
    password for the host or the database. So each `@` before the query is tried as its end.
    """
    if "@" not in rest.partition("/")[0]:
        yield "", "", rest
    query = re.search(r"@.*?/.*?\?\w+=|/.*?[?&]\w*password=", rest)
    for at in re.finditer("@", rest[: query and query.end()]):
        user, _, password = rest[: at.start()].partition(":")
        if not re.search("[/?]", user):
            yield user, password, rest[at.end() :]


def _escaped(place: str, account: str = "") -> str:
    """A URL from which the driver gives each value as it was typed, even with a bare `%`."""
    return f"postgresql://{account}{quote(place, safe=':/?@&=,[]', errors='replace')}"


def _parsed(text: str) -> Settings | None:
    try:
        import psycopg  # late, because the light server may lack it
    except ImportError:
        raise DoublecrossError(
            "for PostgreSQL, install doublecross-runtime[server,postgresql]"
        ) from None
    try:
        return {key: str(value) for key, value in psycopg.conninfo.conninfo_to_dict(text).items()}
    except (psycopg.Error, ValueError):  # its message would quote the text
        return None


def _variable(settings: Settings) -> str:
    """The environment variable for this account's password.

    In a list on a command line, the next item may be stuck to a host or a port, and is cut off.
    """
    account = [settings.get(key, "").partition(",")[0] for key in ("user", "host", "port")]
    return f"DOUBLECROSS_PASSWORD_{sha256(ascii(account).encode()).hexdigest()[:16].upper()}"
