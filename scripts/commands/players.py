"""Rate a site's players from its results, and see whether the ladder suits them."""

from doublecross.arena.ladder.specs import SHIPPED
from doublecross.export.players import fit_players
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.players import print_findings, warn_of
from doublecross.scripts.output.progress import say, stage
from doublecross.scripts.output.tables import stream_json


def run(arguments: list[str]) -> None:
    parser = Parser("players", __doc__)
    parser.add_argument(
        "logs", nargs="+", metavar="LOG", help="CSV of player,bot,seat,result, or game records"
    )
    parser.add_argument("--bundle", default=SHIPPED, help="the bots that they played (shipped)")
    parser.add_argument("--out", metavar="DIR", help="write a report there")
    args = parser.parse_intermixed_args(arguments)

    with stage("players") as progress:
        findings = fit_players(args.logs, args.bundle, out=args.out, progress=progress)
    warn_of(findings.skipped)
    if args.out:
        say(f"Wrote the report to {args.out}")
    stream_json(findings.parts()) if args.json else print_findings(findings)
