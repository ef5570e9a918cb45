"""Serve the HTTP API and the play page, until SIGTERM or Ctrl-C."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, NoReturn

from ..core.errors import BundleError, quote
from ..export.runtime.bundle import Bundle, load_bundle

if TYPE_CHECKING:
    from .service import Policy

_MAX_WORKERS = 256
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[a-z0-9._\[\]:-]+")


def main() -> None:
    """`doublecross-serve`, which has no scripted bots."""
    parser = _Parser("doublecross-serve", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "bundles", nargs="+", metavar="BUNDLE", help="the first answers requests that pin none"
    )
    parser.add_argument("--json", action="store_true", help="print the address as JSON")
    add_flags(parser)
    args = parser.parse_intermixed_args()
    if not all(map(find_spec, ("fastapi", "httptools", "prometheus_client", "uvicorn"))):
        parser.error("install doublecross-runtime with its extra, [server]")
    try:
        run_server(args, [load_bundle(directory) for directory in args.bundles], {})
    except (BundleError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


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


def run_server(
    args: argparse.Namespace, bundles: Sequence[Bundle], scripted: Mapping[str, "Policy"]
) -> None:
    from .app import create_app  # late, because they need the extra
    from .metrics import Metrics
    from .process import listen, serve

    with listen(args.host, args.port) as listener:
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        address = {"url": url, "bundles": [bundle.id for bundle in bundles]}
        if args.log:  # a collector may read both streams, and expects JSON in every line
            print(json.dumps(address), flush=True)
        else:
            for text, bundle in zip(args.bundles, bundles, strict=True):
                print(_plain(f"{text} is bundle {bundle.id}, for {bundle.board}"), file=sys.stderr)
            plain = f"Serving on {url} (Ctrl-C stops)"
            print(json.dumps(address, indent=1) if args.json else plain, flush=True)
        metrics = Metrics(args.workers)
        make_app = partial(
            create_app, bundles, args.allow_origin, scripted, bool(args.log), metrics
        )
        serve(listener, make_app, args.workers)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {_plain(message)}\n")


def _plain(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)


def _within(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        digits = re.sub(r"[,_](?=[0-9]{3}$)", "", text.strip())
        if re.fullmatch("[0-9]{1,9}", digits) and low <= int(digits) <= high:
            return int(digits)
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
