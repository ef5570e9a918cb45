"""Each changed level plays its old self, until it is clear whether it may ship."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from itertools import product
from typing import Any

from doublecross.arena.games.habits import ALL_HABITS, BLUNDERS_THREE, HABIT_OPPONENTS
from doublecross.arena.ladder.config import GIVEN, Criteria
from doublecross.arena.ladder.criteria import habit_limits
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.games.table import Context, Table
from doublecross.arena.stats.intervals import errors_above, lead_in_errors
from doublecross.env import Agent, Board, DoublecrossError
from doublecross.storage import Document

IDENTICAL, PASSED, UNDECIDED = "identical", "passed", "too few games"
WEAKER, STRONGER, WORSE_HABITS = "weaker", "stronger", "worse habits"

MOST_GAMES = 4000  # a pair, unless the caller says otherwise
TOP_SCORES, OTHER_SCORES = (0.45, 1.0), (0.4, 0.6)
HABIT_MARGIN = 0.01  # of games; a habit that rises by less is no worse

_FIRST_GAMES = 200
_ENOUGH_GAMES = 400  # to judge a figure as it stands, once no more may be played
# Standard errors needed to stop early: to pass a score, to pass a habit, and to fail either.
_SCORE_PASSES, _HABIT_PASSES, _FAILS = 2.5, 1.0, 3.0


@dataclass(frozen=True)
class Bot:
    agent: Agent
    fingerprint: str
    elo: float
    target: str | None


@dataclass(frozen=True)
class Release:
    """A ladder or a bundle: where it is, and its bots by name, weakest first."""

    place: str
    board: Board
    bots: Mapping[str, Bot]


@dataclass(frozen=True)
class ComparedLevel:
    """`score` is the new bot's against the old, with its 95% interval, if they played."""

    name: str
    identical: bool = True
    score: float | None = None
    interval: tuple[float, float] | None = None
    verdict: str = IDENTICAL
    games: int = 0
    habits: list[Document] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    old: Release = field(repr=False)
    new: Release = field(repr=False)
    levels: list[ComparedLevel]

    @property
    def failures(self) -> list[ComparedLevel]:
        return [level for level in self.levels if level.verdict not in (IDENTICAL, PASSED)]

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_json(self) -> Document:
        return {"passed": self.passed, "levels": [asdict(level) for level in self.levels]}


def compare(context: Context, old: Release, new: Release) -> Comparison:
    if old.board != new.board:
        raise DoublecrossError(
            f"the boards differ: {old.place} is for {old.board}, and {new.place} for {new.board}"
        )
    if list(old.bots) != list(new.bots):
        had, has = (f"{each.place} has {', '.join(each.bots)}" for each in (old, new))
        raise DoublecrossError(f"the names of the levels differ: {had}; {has}")
    sides = {"old": old, "new": new}
    bots = {f"{side} {name}": bot.agent for side in sides for name, bot in sides[side].bots.items()}
    table, levels = Table(context, old.board, "compare", bots), []
    for name in new.bots:
        is_same = old.bots[name].fingerprint == new.bots[name].fingerprint
        levels.append(ComparedLevel(name) if is_same else _play(table, new, name))
    return Comparison(old, new, levels)


def _play(table: Table, release: Release, name: str) -> ComparedLevel:
    doing = f"the new {name} against the old", [*release.bots].index(name) / len(release.bots)
    least, most = TOP_SCORES if name == [*release.bots][-1] else OTHER_SCORES
    pair, excess = (f"new {name}", f"old {name}"), 0.0
    while -_SCORE_PASSES < excess < _FAILS:
        if not table.play({pair: max(2 * table.games(pair), _FIRST_GAMES)}, *doing):
            break
        score, games = table.results[pair].score, table.games(pair)
        excess = max(errors_above(1 - score, 1 - least, games), errors_above(score, most, games))
    habits, habit_excess = _compare_habits(table, release, name, doing)

    verdict, is_enough = PASSED, table.context.most_games >= _ENOUGH_GAMES
    if excess >= _FAILS or (is_enough and excess > 0):
        verdict = WEAKER if score < least else STRONGER
    elif habit_excess >= _FAILS:
        verdict = WORSE_HABITS
    elif not is_enough and (excess > -_SCORE_PASSES or habit_excess > -_HABIT_PASSES):
        verdict = UNDECIDED
    low, high = table.results[pair].share("score").interval
    interval = round(low, 4), round(high, 4)
    return ComparedLevel(name, False, round(score, 6), interval, verdict, games, habits)


def _compare_habits(
    table: Table, release: Release, name: str, doing: tuple[str, float]
) -> tuple[list[Document], float]:
    """The habits that a ladder limits for this level, and the worst rise in standard errors."""
    new, old = bots = f"new {name}", f"old {name}"
    yardsticks = (old, "Medium"), (old, "Hard")
    table.play(dict.fromkeys(yardsticks, _FIRST_GAMES), *doing)
    targets = {each: bot.target or GIVEN for each, bot in release.bots.items()}
    limited = habit_limits(Criteria(), targets, name, *(table.results[p].score for p in yardsticks))
    pairs, games, excesses = [*product(bots, HABIT_OPPONENTS)], 0, dict.fromkeys(limited, 0.0)
    while -_HABIT_PASSES < (worst := max(excesses.values(), default=-_HABIT_PASSES)) < _FAILS:
        if not table.play(dict.fromkeys(pairs, max(2 * games, _ENOUGH_GAMES)), *doing):
            break
        if BLUNDERS_THREE in limited:
            table.judge_gifts(bots, _judge())
        games, now, before = table.games(pairs[0]), table.habits(new), table.habits(old)
        excesses = {
            habit: lead_in_errors(now[habit], games, min(before[habit] + HABIT_MARGIN, 1), games)
            for habit in limited
        }
    found = [
        {"habit": key, "old": before[key], "new": now[key], "games": games}
        | {"worse": bool(excesses[key] >= _FAILS)}
        for key in ALL_HABITS
        if key in limited
    ]
    return found, worst


def _judge() -> Any:
    """The shipped top level tells blunders from sacrifices, so that both sides have one judge."""
    shipped = Ladder.shipped()
    return shipped.agent(shipped.levels[-1])
