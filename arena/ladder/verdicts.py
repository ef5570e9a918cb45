"""Where a level misses its target, going by the published figures, and what to do about it."""

import logging
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from statistics import NormalDist

from doublecross.arena.exam.skills import free_box_misses
from doublecross.arena.games.habits import BLUNDERS_THREE, HABITS
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.criteria import Figures, Test, Tests, habit_limits
from doublecross.arena.ladder.directory import Ladder, Level
from doublecross.arena.ladder.games.panel import PREDICTABLE
from doublecross.arena.ladder.games.references import opponents
from doublecross.arena.stats.intervals import Z95
from doublecross.core.rules import SEATS
from doublecross.env import FailedError
from doublecross.storage import Document

FALSE_MISSES = 0.05
"""The chance of a miss by luck, shared among all of a ladder's tests."""

_MORE_BOTS = (
    "train with checkpoint_growth=1.05, or add another run, so there is more to choose from"
)
_LONGER = "train for longer, to raise the top of the ladder, or give fewer ladder.names"
_BASICS = "train it on for a few seconds, with init and a higher teacher.basics"
_ADVICE = {
    **dict.fromkeys(HABITS, "run doublecross pipeline with more curriculum.games"),
    **dict.fromkeys(("declines_capture", BLUNDERS_THREE, "free_boxes"), _BASICS),
    **dict.fromkeys(("small_step", "rating"), _LONGER),
    "large_step": "give more ladder.names, or the preset of equal steps",
    "variety": "give it a higher temperature; on a tiny board, lower ladder.min_distinct",
}
_EXACT_LINES = 24  # on a board with no more lines than this, the panel has an exact player
_NEARLY_EXACT = 0.4  # against it
_KEPT = "missed its target before"
_MOST_DOUBTS_LISTED = 3

_log = logging.getLogger(__name__)


def judge(ladder: Ladder, remedy: str = "") -> Ladder:
    """The same ladder with its verdicts worked out afresh. `remedy` replaces the usual advice."""
    missed, doubtful = sort_tests(ladder)
    levels, names = [], list(ladder.targets)
    for index, level in enumerate(ladder.levels):
        own = _entries([test for test in missed if test.bots[0] == index], names)
        misses = [entry | {"advice": _advice(ladder, entry, remedy)} for entry in own]
        levels.append(replace(level, misses=misses, target_met=not misses))
    # On the usual games or more, a figure that is inside its limit passes.
    is_few = _figures(ladder).games < LadderConfig.rating_games
    doubts = [t for t in doubtful if t.excess > t.allowance or any(is_few[p] for p in t.pairs)]
    return replace(ladder, levels=levels, doubts=_entries(doubts, names))


def sort_tests(ladder: Ladder) -> tuple[list[Test], list[Test]]:
    """The tests that are missed, and those that the games so far leave in doubt."""
    tests = Tests(ladder.criteria, ladder.targets, _figures(ladder))
    found = list(tests.of_ladder(range(len(ladder.levels))))
    if ladder.most_games is None:  # an older ladder, whose tests could not ask for more games
        return [test for test in found if test.excess > test.allowance], []
    sure = NormalDist().inv_cdf(1 - FALSE_MISSES / len(found))
    missed = [test for test in found if test.excess > (sure if test.pairs else 0)]
    return missed, [test for test in found if test.is_doubtful and test.excess <= sure]


def keep_old_misses(old: Ladder, new: Ladder, games: int) -> Ladder:
    """`new`, plus each miss of `old` that the new games cannot clear.

    A miss is cleared only if a bot that it concerns has changed, and enough games were played.
    """
    changed = {a.name for a, b in zip(old.levels, new.levels, strict=True) if a.file != b.file}
    enough, levels = min(old.usual_games, LadderConfig.rating_games), []
    for was, judged, now in zip(old.levels, judge(old).levels, new.levels, strict=True):
        concerned = {each.name for each in new.levels if abs(each.level - now.level) <= 1}
        concerned.update(*(miss.get("concerns", []) for miss in (*was.misses, *judged.misses)))
        if now.target_met and not was.target_met and (games < enough or not changed & concerned):
            earlier = [miss for miss in was.misses if miss["problem"] != _KEPT]
            kept = {"problem": _KEPT, "advice": f"retune it on {enough} games or more"}
            misses = [*earlier, kept | {"concerns": sorted(concerned)}]
            now = replace(now, target_met=False, misses=misses)
        levels.append(now)
    return replace(new, levels=levels)


def has_old_miss(level: Level) -> bool:
    return not level.target_met and any(miss["problem"] == _KEPT for miss in level.misses)


def report_misses(ladder: Ladder, strict: bool, consequence: str = "") -> None:
    """Log each miss and each doubt. If `strict`, any miss is a `FailedError`."""
    for level in ladder.levels:
        for miss in level.misses:
            _log.info("Missed: %s %s. To fix it, %s.", level.name, miss["problem"], miss["advice"])
    doubts = [f"{doubt['level']} {doubt['problem']}" for doubt in ladder.doubts]
    if len(doubts) > _MOST_DOUBTS_LISTED:
        names = dict.fromkeys(doubt["level"] for doubt in ladder.doubts)
        doubts = [f"{len(doubts)} tests of {', '.join(names)}"]
    for doubt in doubts:
        _log.info("Too few games to tell, at %s a pair, so no miss: %s.", ladder.most_games, doubt)
    if strict and (missed := [level.name for level in ladder.levels if not level.target_met]):
        raise FailedError(f"off target in strict mode{consequence}: {', '.join(missed)}")


def require_rising(ladder: Ladder, beside: Collection[str]) -> None:
    """Fail if a step to or from one of these levels is missed, and is no step up at all."""
    for below, level in pairwise(ladder.levels):
        score = ladder.score(level.name, below.name)
        is_level = score <= 0.5 or level.elo <= below.elo
        for miss in level.misses if is_level and {below.name, level.name} & {*beside} else ():
            if miss.get("test") in ("small_step", "rating"):
                raise FailedError(
                    f"the levels do not rise, so no ladder was written: {level.name} scores "
                    f"{score:.0%} against {below.name}, and is rated {level.elo:.0f} to its "
                    f"{below.elo:.0f}; {miss['advice']}"
                )


def limits_of(ladder: Ladder, level: Level) -> dict[str, float]:
    scores = ladder.score(level.name, "Medium"), ladder.score(level.name, "Hard")
    return habit_limits(ladder.criteria, ladder.targets, level.name, *scores)


def _figures(ladder: Ladder) -> Figures:
    names = dict.fromkeys([*ladder.targets, *opponents(ladder.targets, ladder.criteria)])
    figures = Figures(list(names))
    for (a, b), pair in ladder.pairs.items():
        if a in names and b in names:
            row, column, score = figures.place[a], figures.place[b], ladder.score(a, b)
            figures.score[row, column], figures.score[column, row] = score, 1 - score
            figures.games[row, column] = figures.games[column, row] = pair["games"]
            for seat, own in enumerate([pair, *(pair["seats"][seat] for seat in SEATS)]):
                figures.seat_score[seat, row, column] = own["score"]
                figures.seat_games[seat, row, column] = own["games"]
            if b == PREDICTABLE:
                figures.distinct[row] = pair["distinct"]
    for index, level in enumerate(ladder.levels):
        figures.elo[index], figures.box_misses[index] = level.elo, free_box_misses(level.skills)
        figures.elo_error[index] = max((level.interval[1] - level.interval[0]) / (2 * Z95), 1)
        figures.habit_games[index] = level.habits.get("games", 1)
        for habit, shares in figures.habits.items():
            shares[index] = level.habits.get(habit, 1)
    return figures


def _entries(tests: list[Test], names: list[str]) -> list[Document]:
    """The tests as `ladder.json` stores them. A level keeps one test of order for each opponent."""
    entries: dict[object, Document] = {}
    for test in tests:
        name, *others = (names[bot] for bot in test.bots)
        figures = {"figure": round(float(test.figure), 6), "limit": round(float(test.limit), 6)}
        problem = test.problem.format(*test.words, **figures, other=" and ".join(others))
        entry = {"level": name, "test": test.kind, "problem": problem, "concerns": [name, *others]}
        entries.setdefault((name, test.kind, *test.words[:1]), entry | figures)
    return list(entries.values())


def _advice(ladder: Ladder, miss: Document, remedy: str) -> str:
    is_weak = miss["test"] == "target" and miss["figure"] < miss["limit"]
    advice = _LONGER if is_weak else _ADVICE.get(miss["test"], _MORE_BOTS)
    top = ladder.score(ladder.levels[-1].name, f"perfect@{_EXACT_LINES}")
    if advice == _LONGER and ladder.board.num_lines <= _EXACT_LINES and top >= _NEARLY_EXACT:
        levels = f"{ladder.board} is too small for {len(ladder.levels)} such levels"
        return f"give fewer ladder.names or a larger board, because {levels}"
    return remedy or advice
