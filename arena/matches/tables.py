"""A tournament's results as CSV, from their JSON."""

import csv
from collections.abc import Iterable, Iterator
from types import SimpleNamespace

from doublecross.core.errors import printable
from doublecross.storage import Document

COUNTS = ("games", "wins", "draws", "losses")
_ESTIMATES = ("wins", "draws", "losses", "score", "margin")


def pairs_csv(result: Document) -> str:
    """Three rows a match: both seats together, and each alone."""
    rows = []
    for pair in result["pairs"]:
        for seat, figures in ({"both": pair} | pair["seats"]).items():
            row = {"a": pair["a"], "b": pair["b"], "seat": seat}
            row |= {key: figures[key] for key in (*COUNTS, "score", "margin")}
            for key in _ESTIMATES:
                row[f"{key}_low"], row[f"{key}_high"] = figures["intervals"][key]
            rows.append(row)
    return _csv(rows)


def ratings_csv(result: Document) -> str:
    group = {name: n for n, names in enumerate(result["groups"], 1) for name in names}
    return _csv(
        {"name": rated["name"], "elo": rated["elo"]}
        | dict(zip(("low", "high"), rated["interval"], strict=True))
        | {"group": group[rated["name"]]}
        for rated in ranking(result)
    )


def ranking(result: Document) -> list[Document]:
    return sorted(result["ratings"], key=lambda rated: -rated["elo"])


def csv_rows(rows: Iterable[Document]) -> Iterator[str]:
    """A header, and then each row's line."""
    writer = csv.writer(SimpleNamespace(write=str), lineterminator="\n")
    for number, row in enumerate(rows):
        if not number:
            yield writer.writerow(row)
        yield writer.writerow(map(_inert, row.values()))


def _csv(rows: Iterable[Document]) -> str:
    return "".join(csv_rows(rows))


def _inert(cell: object) -> object:
    """Make a name safe for CSV: a spreadsheet would run a formula, and a terminal act on ESC."""
    if not isinstance(cell, str):
        return cell
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{printable(cell)}" if is_formula else printable(cell)
