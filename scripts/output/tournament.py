"""A tournament's results, for people and as CSV."""

import csv
import io
from collections.abc import Iterable

from doublecross.arena.stats.sprt import BETTER, NOT_BETTER
from doublecross.env.engine import SEATS
from doublecross.scripts.output.tables import elo, print_table
from doublecross.storage import Document

_COUNTS = ("games", "wins", "draws", "losses")
_ESTIMATES = ("wins", "draws", "losses", "score", "margin")


def print_tournament(result: Document) -> None:
    pairs, players = result["pairs"], ["Player", "Opponent"]
    rows = [[*(pair[key] for key in ("a", "b", *_COUNTS)), _score(pair)] for pair in pairs]
    print_table([*players, *map(str.title, _COUNTS), "Score %"], rows, left={0, 1})
    rows = [
        [
            *(pair["a"], pair["b"]),
            *(_score(pair["seats"][seat]) if seat in pair["seats"] else "" for seat in SEATS),
            "{:+.1f} ({:+.1f} to {:+.1f})".format(pair["margin"], *pair["intervals"]["margin"]),
        ]
        for pair in pairs
    ]
    print()
    print_table([*players, "As Blue", "As Red", "Margin"], rows, left={0, 1})
    print(f"\nRatings, with {result['anchor'] or 'their mean'} at 1500. All intervals are 95%.")
    print_table(["Player", "Elo"], [[rated["name"], elo(rated)] for rated in _ranking(result)], {0})
    print(f"Moving first is worth {elo(result['first_move'])}.")
    if test := result.get("sprt"):
        [pair], (low, high) = result["pairs"], test["bounds"]
        verdict = {
            BETTER: "{a} is better than {b}",
            NOT_BETTER: "{a} is not better than {b}",
        }.get(test["verdict"], "undecided between {a} and {b}")
        print(
            f"\nSPRT of {test['elo0']:g} against {test['elo1']:g} Elo: {verdict.format(**pair)}, "
            f"after {pair['games']:,} games. LLR {test['llr']:+.2f} ({low:+.2f} to {high:+.2f})."
        )


def pairs_csv(result: Document) -> str:
    """Three rows a match: both seats together, and each alone."""
    rows = []
    for pair in result["pairs"]:
        for seat, figures in ({"both": pair} | pair["seats"]).items():
            row = {"a": pair["a"], "b": pair["b"], "seat": seat}
            row |= {key: figures[key] for key in (*_COUNTS, "score", "margin")}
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
        for rated in _ranking(result)
    )


def _ranking(result: Document) -> list[Document]:
    return sorted(result["ratings"], key=lambda rated: -rated["elo"])


def _score(figures: Document) -> str:
    low, high = figures["intervals"]["score"]
    return f"{100 * figures['score']:.1f} ({100 * low:.1f}-{100 * high:.1f})"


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
