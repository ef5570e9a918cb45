"""Compare a sweep's recipes on fresh games, allowing for the spread between their seeds."""

from doublecross import training
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.summaries import print_sweep
from doublecross.scripts.output.tables import print_json
from doublecross.training.sweeps import AGAINST, GAMES


def run(arguments: list[str]) -> None:
    parser = Parser("summarize", __doc__)
    parser.add_argument("sweep", metavar="SWEEP", help="a directory of runs")
    parser.add_argument(
        "--against",
        nargs="+",
        action="extend",
        metavar="SPEC",
        help=f"the opponents ({' '.join(AGAINST)})",
    )
    parser.add_games(2, f"for each run against each opponent ({GAMES:,})")
    parser.add_argument("--out", metavar="PAGE.html", help="write a page with the learning curves")
    args = parser.parse_intermixed_args(arguments)
    with stage("summarize") as progress:
        summary = training.summarize_sweep(
            args.sweep,
            against=args.against or AGAINST,
            games=args.games or GAMES,
            seed=args.seed,
            out=args.out,
            workers=args.workers,
            progress=progress,
        )
    print_json(summary.to_json()) if args.json else print_sweep(summary, args.out)
