"""Serve the HTTP API and the play page, until SIGTERM or Ctrl-C."""

import argparse
import json
import re
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from ..core.board_folders import expand
from ..core.errors import DoublecrossError, describe
from ..core.manifest import MANIFEST
from ..core.store_names import without_passwords
from ..export.runtime.bundle import Bundle, load_bundle
from .flags import add_flags, live_settings

if TYPE_CHECKING:
    from .service import Policy


def main() -> None:
    """`doublecross-serve`, which has no scripted bots."""
    parser = _Parser("doublecross-serve", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "bundles", nargs="+", metavar="BUNDLE", help="the first answers requests that pin none"
    )
    parser.add_argument("--json", action="store_true", help="print the address as JSON")
    add_flags(parser)
    needed = "alembic", "fastapi", "httptools", "prometheus_client", "uvicorn"
    try:
        args = parser.parse_intermixed_args(list(map(without_passwords, sys.argv[1:])))
        if not all(map(find_spec, needed)):
            parser.error("install doublecross-runtime with its extra, [server]")
        args.bundles = [str(each) for text in args.bundles for each in expand(Path(text), MANIFEST)]
        run_server(args, [load_bundle(directory) for directory in args.bundles], {})
    except (DoublecrossError, OSError) as error:
        parser.error(describe(error))
    except KeyboardInterrupt:
        sys.exit(130)


def run_server(
    args: argparse.Namespace, bundles: Sequence[Bundle], scripted: Mapping[str, "Policy"]
) -> None:
    from .app import create_app  # late, because they need the extra
    from .metrics import Metrics
    from .process import listen, serve

    live = live_settings(args)
    with listen(args.host, args.port) as listener:
        if live:
            from .live.store.formats import prepare
            from .live.store.listener import check_notices

            check_notices(live.store)
            prepare(live.store)
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        address = {"url": url, "bundles": [bundle.id for bundle in bundles]}
        if args.log:  # a collector may read both streams, and expects JSON in every line
            print(json.dumps(address), flush=True)
        else:
            for text, bundle in zip(args.bundles, bundles, strict=True):
                missed = ", ".join(bot.name for bot in bundle.bots if not bot.target_met)
                note = f"; its ladder marked {missed} MISSED" if missed else ""
                print(
                    _plain(f"{text} is bundle {bundle.id}, for {bundle.board}{note}"),
                    file=sys.stderr,
                )
            plain = f"Serving on {url} (Ctrl-C stops)"
            print(json.dumps(address, indent=1) if args.json else plain, flush=True)
        metrics = Metrics(args.workers)
        make_app = partial(
            create_app, bundles, args.allow_origin, scripted, bool(args.log), metrics, live
        )
        serve(listener, make_app, args.workers, args.proxy or ())


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {_plain(message)}\n")


def _plain(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)
