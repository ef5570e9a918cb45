"""What a site's results say, for people."""

from itertools import islice

from doublecross.arena.players.findings import Findings
from doublecross.arena.players.logs.log import Skipped
from doublecross.scripts.output.progress import say
from doublecross.scripts.output.tables import elo, print_table, show

_MOST_PLAYERS, _MOST_SKIPPED = 30, 10


def warn_of(skipped: list[Skipped]) -> None:
    for file, row, cause in skipped[:_MOST_SKIPPED]:
        say(f"Skipped row {row} of {file}: {cause}")
    if len(skipped) > _MOST_SKIPPED:
        say(f"Skipped {len(skipped):,} rows in all; --json and --out list them")


def print_findings(findings: Findings) -> None:
    count = len(findings.names)
    print(f"{count:,} players, in {findings.games:,} games. Intervals are 95%.\n")
    rows = (
        [each["name"], each["games"], elo(each), f"{each['level']:.2f}", f"level{each['next']:g}"]
        for each in islice(findings.players(), _MOST_PLAYERS)
    )
    print_table(["Player", "Games", "Elo", "Level", "Play next"], rows, left={0, 4})
    if count > _MOST_PLAYERS:
        print(f"and {count - _MOST_PLAYERS:,} more, whom --json and --out list")
    print()
    rows = ([b["name"], b["games"], f"{b['published']:.0f}", elo(b)] for b in findings.bots)
    print_table(["Bot", "Games", "Published", "Among these players"], rows, left={0})
    print()
    for each in findings.advice:
        show(each["text"])
    if findings.too_few:
        show(findings.too_few)
    elif not findings.advice:
        print("No bot or step differs from its published figure by more than these games can tell.")
    if levels := findings.even_levels:
        print(f"Evenly spaced for these players: {' '.join(f'level{each:g}' for each in levels)}")
        show(f"To make them the levels: {findings.command}")
        if findings.rated.ladder is None:
            print("LADDER is the ladder that the bundle was exported from.")
