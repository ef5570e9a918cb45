"""Each test of a level, written once: the verdicts and the choice of levels both use these.

A bot is its index in the `Figures`. Given arrays of indices, a test is made for all at once.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from doublecross.arena.games.habits import ALL_HABITS, BLUNDERS_THREE
from doublecross.arena.ladder.config import (
    EVEN,
    GIVEN,
    PEOPLE,
    STRONGEST,
    USUAL,
    Criteria,
    model_of,
)
from doublecross.arena.ladder.games.panel import PREDICTABLE, panel
from doublecross.arena.stats.intervals import Z95, errors_above, lead_in_errors

Values = Any  # a number, or an array of them

COMPETENT = 0.35
"""A bot that scores this much against Medium is expected to take its boxes, and to keep them."""
BEYOND_HARD = 0.6
"""A bot that scores more than this against Hard may sacrifice boxes on purpose."""
CLEAR = 1.5
"""A figure that is this many standard errors inside its limit needs no more games."""

_NOVICE = 0.12  # against Medium
_ORDER_LIMITS = {"": Z95, " as Blue": 2.576, " as Red": 2.576}  # 95%, and 99% from one seat
_EASIER = "is easier for {0} than {other} is: it scores {figure:.1%}{1}, against {limit:.1%}"
_BOX_POSITIONS = 500  # about as many as show whether a bot takes a free box


class Figures:
    """What is known of some players. Each array is indexed by their places in `names`.

    Attributes:
        score, games: `[P, P]`, of the row's player against the column's.
        seat_score, seat_games: `[3, P, P]`: over both seats, as Blue, and as Red.
        elo_error: The standard error of `elo`.
        box_misses: The share of free boxes that each passes over.
        distinct: The share of its games against Predictable that differ.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names, size = list(names), len(names)
        self.place = {name: index for index, name in enumerate(names)}
        self.score, self.games = np.full((size, size), 0.5), np.zeros((size, size))
        self.seat_score, self.seat_games = np.zeros((2, 3, size, size))
        self.elo, self.elo_error = np.zeros(size), np.ones(size)
        self.habits = {habit: np.zeros(size) for habit in ALL_HABITS}
        self.habit_games, self.box_misses, self.distinct = np.zeros((3, size))

    def against(self, bot: Values, opponent: str) -> tuple[Values, Values]:
        """Its score, and the games behind that."""
        return self.score[bot, self.place[opponent]], self.games[bot, self.place[opponent]]


@dataclass(frozen=True)
class Test:
    """One figure, beside its limit.

    Attributes:
        excess: By how many standard errors the figure is beyond the limit; negative if inside it.
        bots: Whom it concerns. A miss is the first one's.
        pairs: The games that decide it, or none if more games would tell no more.
        problem: What a miss says, with fields for the `figure`, the `limit` and the `words`.
        allowance: The excess that is no miss even on the first games. Two levels may be equally
            hard for the panel, so the order has one.
    """

    kind: str
    figure: Values
    limit: Values
    excess: Values
    bots: tuple[Values, ...]
    pairs: tuple[tuple[Values, Values], ...]
    problem: str
    words: tuple[object, ...] = ()
    allowance: float = 0.0

    @property
    def is_doubtful(self) -> bool:
        """Whether more games are needed to pass it."""
        return bool(self.pairs) and self.excess > (self.allowance or -CLEAR)


@dataclass(frozen=True)
class Tests:
    criteria: Criteria
    targets: Mapping[str, str]
    figures: Figures

    def of_ladder(self, bots: Sequence[int]) -> Iterator[Test]:
        """All the tests, given a bot for each level."""
        for at, (name, target) in enumerate(self.targets.items()):
            yield from self.of_level(name, bots[at])
            if target == EVEN and 0 < at < len(bots) - 1:
                yield self.of_evenness(*bots[at - 1 : at + 2])
            if at:
                yield from self.of_step(bots[at - 1], bots[at])
            for lower in reversed(bots[:at]):
                yield from self.of_order(lower, bots[at])

    def of_level(self, name: str, bot: Values) -> Iterator[Test]:
        """The tests that concern no other level."""
        criteria, figures, place = self.criteria, self.figures, self.figures.place
        if model := model_of(self.targets[name]):
            (score, games), pairs = figures.against(bot, model), ((bot, place[model]),)
            limit = 0.5 + np.where(score < 0.5, -criteria.tolerance, criteria.tolerance)
            excess = errors_above(0.5 + abs(score - 0.5), 0.5 + criteria.tolerance, games)
            problem = "scores {figure:.1%} against {0}"
            yield Test("target", score, limit, excess, (bot,), pairs, problem, (model,))

        medium, hard = (figures.against(bot, each)[0] for each in ("Medium", "Hard"))
        for habit, limit in habit_limits(criteria, self.targets, name, medium, hard).items():
            share, kind = figures.habits[habit][bot], ALL_HABITS[habit]
            excess = errors_above(share, limit, figures.habit_games[bot])
            problem = "{0} in {figure:.1%} of games, where {limit:.1%} is allowed"
            pairs = ((bot, place[kind.opponent]),)
            yield Test(habit, share, limit, excess, (bot,), pairs, problem, (kind.does,))

        is_limited = (medium >= COMPETENT) & (self.targets[name] != PEOPLE)
        limit = np.where(is_limited, criteria.max_free_box_misses, 1)
        share, problem = figures.box_misses[bot], "passes over {figure:.1%} of free boxes"
        excess = errors_above(share, limit, _BOX_POSITIONS)
        yield Test("free_boxes", share, limit, excess, (bot,), (), problem)

        share, least = figures.distinct[bot], criteria.min_distinct
        excess = errors_above(1 - share, 1 - least, figures.against(bot, PREDICTABLE)[1])
        problem = "plays only {figure:.0%} distinct games against a fixed opponent"
        yield Test("variety", share, least, excess, (bot,), ((bot, place[PREDICTABLE]),), problem)

    def of_step(self, below: Values, bot: Values) -> Iterator[Test]:
        figures, least, most = self.figures, self.criteria.min_step, self.criteria.max_step
        score, games = figures.score[bot, below], figures.games[bot, below]
        about = (bot, below), ((below, bot),)
        excess = errors_above(1 - score, 1 - least, games)
        problem = "scores only {figure:.1%} against {other}"
        yield Test("small_step", score, least, excess, *about, problem)
        problem = "scores as much as {figure:.1%} against {other}"
        yield Test("large_step", score, most, errors_above(score, most, games), *about, problem)
        elo, limit = figures.elo[bot], figures.elo[below] + 0.05  # ratings have one decimal
        excess = (limit - elo) / np.hypot(figures.elo_error[bot], figures.elo_error[below])
        yield Test("rating", elo, limit, excess, *about, "is rated no higher than {other}")

    def of_evenness(self, below: Values, bot: Values, above: Values) -> Test:
        """Whether its step is near the mean of that step and the next."""
        figures, steps = self.figures, ((below, bot), (bot, above))
        own, following = scores = [figures.score[upper, lower] for lower, upper in steps]
        games = [figures.games[step] + 1 for step in steps]
        variance = sum((p * (1 - p) + 1 / n) / n for p, n in zip(scores, games, strict=True))
        gap, limit = abs(own - following) / 2, self.criteria.tolerance
        excess = np.round(gap - limit, 9) / (np.sqrt(variance) / 2)
        problem = "has a step of {0:.0%} below it and one of {1:.0%} above"
        bots = bot, below, above
        return Test("evenness", gap, limit, excess, bots, steps, problem, (own, following))

    def of_order(self, lower: Values, bot: Values) -> Iterator[Test]:
        """Whether any member of the panel finds it easier than a lower level."""
        score, games = self.figures.seat_score, self.figures.seat_games
        for member, (seat, words) in product(panel(self.criteria), enumerate(_ORDER_LIMITS)):
            pairs = (lower, self.figures.place[member]), (bot, self.figures.place[member])
            low, high = ((seat, *pair) for pair in pairs)
            excess = lead_in_errors(score[low], games[low], score[high], games[high])
            about = (bot, lower), pairs, _EASIER, (member, words), _ORDER_LIMITS[words]
            yield Test("order", score[high], score[low], excess, *about)


def habit_limits(
    criteria: Criteria, targets: Mapping[str, str], name: str, medium: Values, hard: Values
) -> dict[str, Values]:
    """The most games in which the level `name` may show each habit that is limited for it.

    In the usual ladder they go by its name. In any other they go by its scores against `medium`
    and `hard`: a beginner has every habit. A player beyond Hard may sacrifice on purpose, so it is
    judged only by lapses that cannot be sacrifices. One that stands for people has their habits.
    """
    if targets == USUAL:
        novice, competent = name == "Nova", name in ("Zhao", "Juno")
        strong = name in ("Lyra", "Rigel", "Orion")
    else:
        judged = targets[name] in (EVEN, STRONGEST, GIVEN, "medium", "hard")
        limited, strong = judged & (hard <= BEYOND_HARD), judged & (hard > BEYOND_HARD)
        novice, competent = limited & (medium >= _NOVICE), limited & (medium >= COMPETENT)
    tiers = competent, novice, strong
    by_tier = {
        "early_third_side": (criteria.max_early_third_side, 1, 1),
        "gives_three": (criteria.max_gives_three, criteria.novice_gives_three, 1),
        "passes_box": (criteria.max_passes_box, criteria.novice_passes_box, 1),
        "declines_capture": (1, 1, criteria.max_declines_capture),
        BLUNDERS_THREE: (1, 1, criteria.max_blunders_three),
    }
    limits = {habit: np.select(tiers, each, 1.0) for habit, each in by_tier.items()}
    return {habit: limit[()] for habit, limit in limits.items() if (limit < 1).any()}
