"""Every benchmark prints Markdown, which `results.py` puts in the manual."""

from collections.abc import Iterable, Sequence


def table(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is made."""
    _row(headings)
    print("|---" * len(headings) + "|")
    for row in rows:
        assert len(row) == len(headings), row
        _row(row)
    print()


def headline(what: str, ours: str, peer: str, theirs: str) -> None:
    """A row for the table at the top of the results."""
    print(f"<!-- headline: | {what} | {ours} | {peer} | {theirs} | -->\n")


def percent(*shares: float) -> list[str]:
    return [f"{100 * share:.1f}" for share in shares]


def _row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
