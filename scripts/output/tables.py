"""Results on stdout."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from doublecross.storage import Document, json_text

_UNWRAPPED = 10_000


def print_json(document: object) -> None:
    print(json_text(document), end="")


def printable(text: str) -> str:
    """Text from a file, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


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


def elo(rated: Document) -> str:
    low, high = rated["interval"]
    return f"{rated['elo']:.0f} +/-{(high - low) / 2:3.0f}"
