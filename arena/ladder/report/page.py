"""A ladder's report: one HTML page that needs no other file, and its picture."""

from pathlib import Path

from doublecross.arena.exam.skills import TITLES
from doublecross.arena.games import habits
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.games.panel import panel
from doublecross.arena.ladder.report.charts import learning_curve, ratings_chart
from doublecross.arena.ladder.verdicts import limits_of
from doublecross.arena.pages import fill

REPORT, PICTURE, SUMMARY = "report.html", "ladder.svg", "summary.html"


def render_report(ladder: Ladder) -> dict[str, bytes]:
    """The two files, by name."""
    picture = ratings_chart(ladder)
    page = fill(
        Path(__file__).with_name(REPORT),
        ladder=ladder,
        players=[rated["name"] for rated in ladder.round_robin["ratings"]],
        games=sorted({pair["games"] for pair in ladder.pairs.values()}),
        panel=panel(ladder.criteria),
        habits=habits.ALL_HABITS,
        limits={level.name: limits_of(ladder, level) for level in ladder.levels},
        skills={key: title for key, title in TITLES.items() if key in ladder.levels[0].skills},
        ratings_chart=picture,
        learning_curve=learning_curve(ladder),
    )
    return {REPORT: page, PICTURE: picture.encode(errors="replace")}


def render_summary(ladders: list[Ladder]) -> bytes:
    """The page for the ladders of several boards, which lie in folders beside it."""
    return fill(Path(__file__).with_name(SUMMARY), ladders=ladders)
