"""A ladder's pictures, as SVG."""

from itertools import groupby, pairwise

from matplotlib.axes import Axes

from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.pages import BLUE, GREY, RED, chart

_MOST_LABELLED_RUNS = 8


def ratings_chart(ladder: Ladder) -> str:
    """The levels as stairs, with their intervals and steps, among the scripted bots."""
    return chart(ladder, _ratings, len(ladder.levels), "Elo, with Hard at 1500")


def learning_curve(ladder: Ladder) -> str:
    """Every surveyed checkpoint, with the levels marked."""
    return chart(
        ladder, _curve, len(ladder.levels), "Mean margin against Medium and Hard, in boxes"
    )


def _ratings(axes: Axes, ladder: Ladder) -> None:
    levels, end = ladder.levels, len(ladder.levels) + 0.55
    for rated in ladder.round_robin["ratings"]:
        if ladder.find(rated["name"]) is None:
            axes.axhline(rated["elo"], color=GREY, linewidth=0.7, linestyle="--", zorder=0)
            axes.text(end + 0.05, rated["elo"], rated["name"], va="center", color=GREY)
    edges = [number + 0.5 for number in range(len(levels) + 1)]
    axes.stairs([level.elo for level in levels], edges, baseline=None, color=BLUE, linewidth=2)
    for level in levels:
        (low, high), colour = level.interval, BLUE if level.target_met else RED
        axes.vlines(level.level, low, high, color=colour, linewidth=5)
        label = f"{level.elo:.0f}" + ("" if level.target_met else " missed")
        _label(axes, label, (level.level, high), 4, color=colour, weight="bold")
    for below, level in pairwise(levels):
        step = f"wins {ladder.score(level.name, below.name):.0%}"
        _label(axes, step, (level.level, level.interval[0]), -12, color=GREY, size=9)
    names = [f"{level.level}\n{level.name}" for level in levels]
    axes.set_xticks([level.level for level in levels], names)
    axes.set(xlim=(0.45, end), xlabel="Each level, and its score against the one below")
    axes.margins(y=0.1)


def _curve(axes: Axes, ladder: Ladder) -> None:
    runs = [(run, list(points)) for run, points in groupby(ladder.survey, lambda p: p["run"])]
    lines = []
    for _, points in runs:
        steps, margins = zip(*((p["step"], p["margin"]) for p in points), strict=True)
        lines += axes.plot(steps, margins, ".-", alpha=0.55)
    if 0 < len(runs) <= _MOST_LABELLED_RUNS:
        axes.legend(lines, [str(run) for run, _ in runs], title="Run", frameon=False, loc="best")
    for level in ladder.levels:
        margin = sum(ladder.pairs[level.name, bot]["margin"] for bot in ("Medium", "Hard")) / 2
        place = max(level.source["step"], 1), margin
        axes.plot(*place, "o", color="black", markersize=6)
        axes.annotate(level.name, place, (6, -11), textcoords="offset points", weight="bold")
    axes.set(xscale="log", xlabel="Training steps")
    axes.xaxis.set_major_formatter("{x:,.0f}")  # the usual ones write mathematics, which is off
    axes.xaxis.set_minor_formatter("")
    axes.margins(0.1)


def _label(axes: Axes, text: str, place: tuple[float, float], lift: int, **style: object) -> None:
    axes.annotate(text, place, (0, lift), textcoords="offset points", ha="center").set(**style)
