"""The report on a site's players: a page with plots, and its two long lists as CSV."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from doublecross.arena.matches.tables import csv_rows
from doublecross.arena.pages import BLUE, GREY, RED, chart, fill
from doublecross.arena.players.findings import Findings
from doublecross.env import DoublecrossError
from doublecross.storage import Document, check_writable, is_vacant, write_atomically

PLAYERS, SKIPPED, REPORT = "players.csv", "skipped.csv", "report.html"

_MOST_SHOWN = 500
_COLUMNS = b"name,games,elo,low,high,level,next\n"
_BEGINNINGS = {PLAYERS: _COLUMNS, SKIPPED: b"file,row,cause", REPORT: b"among a site's players"}
_FIRST_BYTES = 400


def check_destination(directory: Path, logs: Sequence[Path]) -> None:
    """An earlier report may be replaced, but no other file that has one of its files' names."""
    ours = {name: directory / name for name in _BEGINNINGS if (directory / name).is_file()}
    for log in logs:
        if log.exists() and any(map(log.samefile, ours.values())):
            raise DoublecrossError(f"the report would replace the log {log}: choose another --out")
    if PLAYERS in ours:
        vacant = all(_begins_with(path, _BEGINNINGS[name]) for name, path in ours.items())
    else:
        vacant = not directory.exists() or is_vacant(directory)
    if not vacant:
        raise DoublecrossError(
            f"{directory} exists and is not a report on players: choose a new or empty directory"
        )
    check_writable(directory)


def _begins_with(path: Path, beginning: bytes) -> bool:
    with path.open("rb") as file:
        start = file.read(_FIRST_BYTES)
    return beginning in start or not start


def write_report(findings: Findings, directory: Path) -> None:
    count = len(findings.bots)
    page = fill(
        Path(__file__).with_name(REPORT),
        findings=findings,
        players=list(islice(findings.players(), _MOST_SHOWN)),
        skipped=findings.skipped[:_MOST_SHOWN],
        bots_chart=chart(findings, _bots, count, "Elo"),
        players_chart=chart(findings, _players, count, "Players"),
    )
    directory.mkdir(parents=True, exist_ok=True)
    _write_csv(directory / PLAYERS, map(_flat, findings.players()))
    _write_csv(directory / SKIPPED, (row._asdict() for row in findings.skipped))
    write_atomically(directory / REPORT, page)


def _flat(player: Document) -> Document:
    low, high = player["interval"]
    row = player | {"low": low, "high": high}
    return {key: row[key] for key in _COLUMNS.decode().strip().split(",")}


def _write_csv(path: Path, rows: Iterable[Document]) -> None:
    """The BOM tells a spreadsheet that the names are UTF-8."""
    lines = enumerate(csv_rows(rows))
    write_atomically(
        path, (line.encode("utf-8" if n else "utf-8-sig", "replace") for n, line in lines)
    )


def _bots(axes: Axes, findings: Findings) -> None:
    bots, places = findings.bots, np.arange(1, len(findings.bots) + 1)
    axes.plot(places, [bot["published"] for bot in bots], "s--", color=GREY, label="published")
    flagged = {each["bots"][0] for each in findings.advice if len(each["bots"]) == 1}
    for place, bot in zip(places, bots, strict=True):
        axes.vlines(
            place, *bot["interval"], color=RED if bot["name"] in flagged else BLUE, linewidth=5
        )
    axes.plot(places, [bot["elo"] for bot in bots], ".-", color=BLUE, label="among these players")
    axes.set_xticks(places, [f"{n}\n{bot['name']}" for n, bot in enumerate(bots, 1)])
    axes.legend(frameon=False)


def _players(axes: Axes, findings: Findings) -> None:
    axes.hist(findings.fit.players, bins=40, color=BLUE)
    for bot in findings.bots:
        axes.axvline(bot["elo"], color=GREY, linewidth=0.7, linestyle="--")
        axes.text(bot["elo"], 1.01, bot["name"], transform=axes.get_xaxis_transform(), ha="center")
    axes.set(xlabel="Elo")
