"""Results on stdout."""

import json
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.agents.storage import Document
from doublecross.arena.ladder_config import EVEN

_UNWRAPPED = 10_000


def print_json(document: object) -> None:
    print(json.dumps(document, indent=1))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: set[int]) -> None:
    """Print cells as plain text, right-aligned except for the columns in `left`."""
    columns = [
        Column(Text(heading), justify="left" if index in left else "right", overflow="fold")
        for index, heading in enumerate(headings)
    ]
    table = Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else _UNWRAPPED).print(table)


def score(pair: Document) -> float:
    return float(pair["wins"] + pair["draws"] / 2) / int(pair["games"])


def elo(rated: Document) -> str:
    low, high = rated["interval"]
    return f"{rated['elo']:.0f} +/-{(high - low) / 2:3.0f}"


def print_ladder(ladder: Document) -> None:
    """Print the levels, with their scores in the round robin that rated them."""
    pairs, levels = ladder["round_robin"]["pairs"], ladder["levels"]
    scores = {(p["a"], p["b"]): score(p) for p in pairs}
    scores |= {(b, a): 1 - value for (a, b), value in scores.items()}
    yardsticks = [SCRIPTED[name].name for name in YARDSTICKS]
    rows, below = [], None
    for level in levels:
        name, target = level["name"], level["target"]
        against = [f"{scores[name, other]:.0%}" if other else "" for other in (below, *yardsticks)]
        goal = f"like {SCRIPTED[target].name}" if target in SCRIPTED else target
        goal += (" step" if target == EVEN else "") + ("" if level["target_met"] else ": MISSED")
        rows.append([level["level"], name, elo(level), *against, goal])
        below = name
    print(f"Scores on {pairs[0]['games']:,} fresh games a pair. Elo has Hard at 1500.")
    print_table(["Level", "Name", "Elo (95%)", "Below", *yardsticks, "Target"], rows, left={1, 7})
