"""Serve the HTTP API and the play page, until SIGTERM or Ctrl-C."""

from doublecross.arena.ladder.shipped import SHIPPED
from doublecross.export.bundle_specs import bundle_places, open_bundle
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.progress import stage
from doublecross.scripts.served_bots import SERVED
from doublecross.server.command import run_server
from doublecross.server.flags import add_flags


def run(arguments: list[str]) -> None:
    parser = Parser("serve", __doc__)
    parser.add_argument(
        "bundles",
        nargs="*",
        default=[SHIPPED],
        metavar="BUNDLE",
        help="the first answers requests that pin none (the shipped bots)",
    )
    add_flags(parser)
    args = parser.parse_intermixed_args(arguments)
    args.bundles = bundle_places(args.bundles)
    with stage("export") as progress:
        bundles = [open_bundle(text, progress) for text in args.bundles]
    run_server(args, bundles, SERVED)
