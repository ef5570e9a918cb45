"""Say whether a new ladder or bundle may take an old one's place. It exits with 3 if not."""

from doublecross import export
from doublecross.arena.ladder.config import MIN_GAMES
from doublecross.arena.releases.gate import MOST_GAMES, Comparison
from doublecross.core.errors import FailedError
from doublecross.scripts.flags import Parser
from doublecross.scripts.output.progress import stage
from doublecross.scripts.output.tables import print_json, print_table, show


def run(arguments: list[str]) -> None:
    parser = Parser("compare", __doc__)
    parser.add_argument("old", metavar="OLD", help="a ladder, a bundle, or: shipped")
    parser.add_argument("new", metavar="NEW", help="the same")
    parser.add_games(MIN_GAMES, f"the most games that a pair may play ({MOST_GAMES:,})")
    parser.add_argument("--out", metavar="PAGE.html", help="write a page with old beside new")
    args = parser.parse_intermixed_args(arguments)
    with stage("compare") as progress:
        comparison = export.compare_releases(
            args.old,
            args.new,
            games=args.games or MOST_GAMES,
            seed=args.seed,
            out=args.out,
            workers=args.workers,
            progress=progress,
        )
    print_json(comparison.to_json()) if args.json else _print(comparison)
    if failures := ", ".join(f"{level.name} ({level.verdict})" for level in comparison.failures):
        raise FailedError(f"{args.new} may not ship in place of {args.old}: {failures}")


def _print(comparison: Comparison) -> None:
    rows = []
    for number, level in enumerate(comparison.levels, 1):
        played = ["", ""]
        if level.interval:
            low, high = level.interval
            played = [f"{level.score:.1%} ({low:.1%} to {high:.1%})", f"{level.games:,}"]
        worse = [
            f"{e['habit']} {e['old']:.1%} to {e['new']:.1%}" for e in level.habits if e["worse"]
        ]
        rows.append([number, level.name, *played, "; ".join([level.verdict, *worse])])
    print_table(["Level", "Name", "New against old (95%)", "Games", "Verdict"], rows, left={1, 4})
    if comparison.passed:
        print()
        show(f"{comparison.new.place} may ship.")
