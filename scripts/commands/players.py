"""Rate a site's players from its results, and see whether the ladder suits them."""

from argparse import ArgumentTypeError

from doublecross.arena.ladder.shipped import SHIPPED
from doublecross.arena.players.job import fit_players
from doublecross.core.errors import quote
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.players import print_findings, warn_of
from doublecross.scripts.output.progress import say, stage
from doublecross.scripts.output.tables import stream_json


def run(arguments: list[str]) -> None:
    parser = Parser("players", __doc__)
    parser.add_argument(
        "logs",
        nargs="+",
        metavar="LOG",
        help="CSV or JSON rows of player,bot,seat,result, game records, or a server's store",
    )
    parser.add_argument("--bundle", default=SHIPPED, help="the bots that they played (shipped)")
    parser.add_argument("--out", metavar="DIR", help="write a report there")
    parser.add_argument(
        "--column",
        action="append",
        type=_column,
        default=[],
        metavar="WHAT=NAME",
        help="the log's own name for a column, as in player=uid; may be repeated",
    )
    parser.add_argument("--encoding", metavar="NAME", help="the log's, such as cp1252 (UTF-8)")
    parser.add_argument(
        "--skip-bad-rows", action="store_true", help="fit however many rows cannot be used"
    )
    args = parser.parse_intermixed_args(arguments)

    with stage("players") as progress:
        findings = fit_players(
            args.logs,
            args.bundle,
            out=args.out,
            columns=dict(args.column),
            encoding=args.encoding,
            skip_bad_rows=args.skip_bad_rows,
            progress=progress,
        )
    warn_of(findings.skipped)
    if args.out:
        say(f"Wrote the report to {args.out}")
    stream_json(findings.parts()) if args.json else print_findings(findings)


def _column(text: str) -> tuple[str, str]:
    what, equals, name = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected a pair such as player=uid, got {quote(text)}")
    return what.strip().lower(), name.strip()
