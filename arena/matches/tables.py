"""A tournament's results as CSV, from their JSON."""

import csv
import io
from collections.abc import Iterable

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


def _csv(rows: Iterable[Document]) -> str:
    text, listed = io.StringIO(), list(rows)
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(listed[0])
    writer.writerows(map(_inert, row.values()) for row in listed)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run a name that starts like a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell
