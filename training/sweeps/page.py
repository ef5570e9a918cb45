"""A sweep's summary as one HTML page, with the groups' learning curves."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from doublecross.arena.pages import chart, write
from doublecross.storage import Document
from doublecross.training.run.metrics import read_metrics
from doublecross.training.sweeps.results import Summary
from doublecross.training.sweeps.statistics import half_width

TITLE = "Dots and Boxes: what a sweep showed"

_CURVES = "wins/hard", "exam/30-35", "loss/value", "loss/extra"  # after each run's `score`
_ACROSS = {"step": "Training steps", "seconds": "Seconds of training"}
_POINTS, _MOST_LABELLED = 60, 10

_Rows = list[Document]  # one run's metrics
_Lines = list[tuple[str, list[NDArray[np.float64]]]]  # by group, each run's `[2, points]`


def write_page(summary: Summary, path: Path) -> None:
    metrics = [(g.name, [read_metrics(run.path) for run in g.runs]) for g in summary.groups]
    scored = (str(group.runs[0].settings.get("evaluation.score")) for group in summary.groups)
    charts: dict[str, list[str]] = {}
    for curve in dict.fromkeys([*scored, *_CURVES]):
        for across, label in _ACROSS.items():
            lines = [(name, _points(runs, across, curve)) for name, runs in metrics]
            if any(runs for _, runs in lines):
                charts.setdefault(curve, []).append(chart((label, lines), _draw, 0, curve))
    write(path, Path(__file__).with_name("page.html"), title=TITLE, summary=summary, charts=charts)


def _points(runs: list[_Rows], across: str, curve: str) -> list[NDArray[np.float64]]:
    found = ([(row[across], row[curve]) for row in rows if curve in row] for rows in runs)
    return [np.array(points, float).T for points in found if points]


def _draw(axes: Axes, subject: tuple[str, _Lines]) -> None:
    """Runs are measured at different moments, so each is interpolated where all have begun."""
    label, lines = subject
    bands = []
    for number, (name, runs) in enumerate(lines):
        if not runs:
            continue
        grid = np.linspace(max(x[0] for x, _ in runs), min(x[-1] for x, _ in runs), _POINTS)
        values = np.array([np.interp(grid, x, y) for x, y in runs])
        axes.plot(grid, mean := values.mean(axis=0), color=f"C{number}", label=name)
        if len(runs) > 1:
            reach = half_width(values.var(axis=0, ddof=1) / len(runs), len(runs))
            bands.append((f"C{number}", grid, mean - reach, mean + reach))
    axes.set(xlabel=label, ylim=axes.get_ylim())  # the bands of two seeds would dwarf the lines
    for colour, grid, low, high in bands:
        axes.fill_between(grid, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.xaxis.set_major_formatter("{x:,.10g}")
    if len(lines) <= _MOST_LABELLED:
        axes.legend(frameon=False)
