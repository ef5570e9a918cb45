"""Results on stdout."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from doublecross.core.errors import printable
from doublecross.storage import Document, json_text

_UNWRAPPED = 10_000


def print_json(document: object) -> None:
    print(json_text(document), end="")


def stream_json(document: Document) -> None:
    """As `print_json`, but a value that is an iterator is printed an item at a time."""
    for place, (key, value) in enumerate(document.items()):
        print("," if place else "{", f"{json.dumps(key)}: ", sep="\n", end="")
        if not isinstance(value, Iterator):
            print(json.dumps(value), end="")
            continue
        print("[", end="")
        for number, item in enumerate(value):
            print("," if number else "", json.dumps(item), sep="\n ", end="")
        print("]", end="")
    print("\n}")


def show(text: str) -> None:
    """Print one line that holds a user's text."""
    print(printable(text))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: set[int]) -> None:
    """Print cells as plain text, right-aligned except for the columns in `left`."""
    columns = [
        Column(
            Text(printable(heading)), justify="left" if index in left else "right", overflow="fold"
        )
        for index, heading in enumerate(headings)
    ]
    table = Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else _UNWRAPPED).print(table)


def elo(rated: Document) -> str:
    low, high = rated["interval"]
    return f"{rated['elo']:.0f} +/-{(high - low) / 2:3.0f}"
