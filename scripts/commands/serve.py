"""Serve the HTTP API and the play page, until SIGTERM or Ctrl-C."""

import argparse
import re
import sys

from doublecross.arena.ladder.specs import SHIPPED
from doublecross.env.errors import quote
from doublecross.export.bundle_specs import open_bundle
from doublecross.export.server.process import listen, serve
from doublecross.scripts.flags import Parser, integer
from doublecross.scripts.output.progress import say, stage
from doublecross.scripts.output.tables import print_json

_MAX_WORKERS = 256
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[a-z0-9._\[\]:-]+")


def run(arguments: list[str]) -> None:
    parser = Parser("serve", __doc__)
    parser.add_argument(
        "bundles",
        nargs="*",
        default=[SHIPPED],
        metavar="BUNDLE",
        help="the first answers requests that pin none (the shipped bots)",
    )
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (loopback)")
    parser.add_argument("--port", type=integer(0, 65535), default=8000, help="0 takes any (8000)")
    parser.add_argument("--workers", type=integer(1, _MAX_WORKERS), default=1, help="processes (1)")
    parser.add_argument(
        "--allow-origin",
        action="extend",
        type=_origins,
        default=[],
        metavar="ORIGIN",
        help="let pages from this origin, or * for any, call the API; may be repeated (none)",
    )
    args = parser.parse_intermixed_args(arguments)

    with stage("export") as progress:
        bundles = [open_bundle(text, progress) for text in args.bundles]
    with listen(args.host, args.port) as listener:
        for text, bundle in zip(args.bundles, bundles, strict=True):
            say(f"{text} is bundle {bundle.id}, for {bundle.board}")
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        if args.json:
            print_json({"url": url, "bundles": [bundle.id for bundle in bundles]})
        else:
            print(f"Serving on {url} (Ctrl-C stops)")
        sys.stdout.flush()
        serve(listener, bundles, args.allow_origin, args.workers)


def _origins(text: str) -> list[str]:
    """As browsers send them: in lower case, with no final slash and no default port."""
    origins = [part.strip().rstrip("/").lower() for part in text.split(",")]
    if not all(_ORIGIN.fullmatch(origin) for origin in origins):
        raise argparse.ArgumentTypeError(
            f"expected an origin such as https://example.org, or *, got {quote(text)}"
        )
    return [re.sub(r"^(http:.*):80$|^(https:.*):443$", r"\1\2", origin) for origin in origins]
