"""The flags that both servers take."""

import argparse
import re
from collections.abc import Callable
from dataclasses import fields
from ipaddress import ip_network

from ..core.checks import read_count
from ..core.errors import DoublecrossError, quote
from .live.settings import Limits, Settings

_MAX_WORKERS = 256
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[a-z0-9._\[\]:-]+")
_LIMITS = [each.name.replace("_", "-") for each in fields(Limits)]
_WEEK = 7 * 24 * 3600


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (loopback)")
    parser.add_argument("--port", type=_within(0, 65535), default=8000, help="0 takes any (8000)")
    parser.add_argument("--workers", type=_within(1, _MAX_WORKERS), default=1, help="processes (1)")
    parser.add_argument(
        "--allow-origin",
        action="extend",
        type=_origins,
        default=[],
        metavar="ORIGIN",
        help="let pages from this origin, or * for any, call the API; may be repeated (none)",
    )
    parser.add_argument(
        "--log", type=str.lower, choices=["json"], help="print a line for each request (none)"
    )
    parser.add_argument(
        "--proxy",
        action="extend",
        type=_proxies,
        metavar="ADDRESS",
        help="believe X-Forwarded-For from this address or network; may be repeated (none)",
    )
    live = parser.add_argument_group("live play")
    live.add_argument("--games", metavar="STORE", help="a SQLite file or a PostgreSQL URL (none)")
    for flag, what, usual in (
        ("--move-seconds", "a person's time for each move", Settings.move_seconds),
        ("--wait-seconds", "how long an invitation lasts", Settings.wait_seconds),
    ):
        live.add_argument(flag, type=_within(1, _WEEK), metavar="N", help=f"{what} ({usual})")
    live.add_argument(
        "--limit",
        action="extend",
        type=_limits,
        metavar="NAME=N",
        help=f"one of {', '.join(_LIMITS)}; may be repeated",
    )


def live_settings(args: argparse.Namespace) -> Settings | None:
    given = {"move_seconds": args.move_seconds, "wait_seconds": args.wait_seconds}
    if args.games is None:
        if any([*given.values(), args.limit]):
            raise DoublecrossError("the flags for live play need a store: give --games STORE")
        return None
    times = {name: seconds for name, seconds in given.items() if seconds}
    return Settings(args.games, limits=Limits(**dict(args.limit or ())), **times)


def _within(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if (number := read_count(text)) is not None and low <= number <= high:
            return number
        raise argparse.ArgumentTypeError(
            f"expected a whole number from {low} to {high:,}, got {quote(text)}"
        )

    return parse


def _origins(text: str) -> list[str]:
    """As browsers send them: in lower case, with no final slash and no default port."""
    origins = [part.strip().rstrip("/").lower() for part in text.split(",")]
    if not all(_ORIGIN.fullmatch(origin) for origin in origins):
        raise argparse.ArgumentTypeError(
            f"expected an origin such as https://example.org, or *, got {quote(text)}"
        )
    return [re.sub(r"^(http:.*):80$|^(https:.*):443$", r"\1\2", origin) for origin in origins]


def _limits(text: str) -> list[tuple[str, int]]:
    limits = []
    for pair in re.split(r",(?=\s*[a-z])", text.lower()):
        name, _, count = pair.partition("=")
        if name.strip().replace("_", "-") not in _LIMITS:
            raise argparse.ArgumentTypeError(
                f"expected NAME=N, for one of {', '.join(_LIMITS)}, got {quote(pair)}"
            )
        limits.append((name.strip().replace("-", "_"), _within(1, 10**9)(count)))
    return limits


def _proxies(text: str) -> list[str]:
    try:
        return [str(ip_network(part.strip(" []"), strict=False)) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected an address such as 127.0.0.1, or a network such as 10.0.0.0/8, "
            f"got {quote(text)}"
        ) from None
