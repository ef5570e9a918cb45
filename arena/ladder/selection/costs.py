"""What counts against a candidate for a level, going by the games that it has played so far.

Everything is weighed in log odds.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

from doublecross.agents.policy import SHARP
from doublecross.arena.exam.skills import free_box_misses
from doublecross.arena.games.habits import ALL_HABITS, BLUNDERS_THREE
from doublecross.arena.ladder.config import CLOSE_GAMES, LadderConfig
from doublecross.arena.ladder.limits import COMPETENT, habit_limits
from doublecross.arena.ladder.panel import panel
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.selection.trials import Evidence, Opponent, Trials, log_odds
from doublecross.arena.ladder.verdicts import Z_ONE_SEAT
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.arena.stats.intervals import Z95, lead_in_errors

ROOM = 1.5  # steps are planned this much larger than the least allowed, to survive the noise

_FIRST_LOOK = 64  # games
_CLEARANCE = 3.0  # standard errors of the published games, below the largest step allowed
_NEAR_THING = 2.0  # standard errors between a habit and its limit
_DOUBT = 0.02  # in a score that decides which limits apply
# What a flaw costs, against missing the goal by 1 in log odds.
_HEAT = 0.15  # for each e-fold of temperature
_OFF_DESIGN = 0.4  # instead, either way, for a network that was made to be a level
_MIXED = 0.1  # for taking two passes a move
_CARELESS = 0.5  # for passing over too many free boxes; in full from 1% too many
_VERY_CARELESS = 4.0  # besides, for each 100% too many
_BAD_HABIT = 0.7  # for the worst one; in full at its limit
_NEEDLESS = 5  # times that, at most, for a stage: only its temperature can have spoilt it
_BAD_STEP = 3.0  # for each 1 by which a step is too small or too large
_DISORDER = 8.0  # for each 100% by which the panel scores more against the higher of two levels
_RISK = 1.0  # besides, if the published games are sure to show that, or such a habit
_LOST_SKILL = 2.0  # for each 100% of a skill that the higher of two levels lacks


def noise(config: LadderConfig, score: float) -> float:
    """The standard error of such a score in the published games."""
    return math.sqrt(score * (1 - score) / max(config.rating_games, LadderConfig.rating_games))


def steepest(config: LadderConfig, errors: float) -> float:
    """The step that is so many of those errors inside its limit."""
    limit = config.max_step
    return log_odds(min(limit * 0.99, limit - errors * noise(config, limit)))


def disorder_shown(low: Evidence, high: Evidence, games: int) -> float:
    """By how many standard errors so many games should find the higher level the easier one."""
    shown = [lead_in_errors(low.score, games, high.score, games) - Z95]
    for own, other in zip(low.seat_scores, high.seat_scores, strict=True):
        shown.append(lead_in_errors(own, games // 2, other, games // 2) - Z_ONE_SEAT)
    return max(shown)


@dataclass(frozen=True)
class Goal:
    """A bot is too strong for the level `name` by `offset` plus the weighted sum of its edges.

    Attributes:
        others: The levels that are settled, by how far above this one each is.
        is_copy: Whether it is to be even with a player. Then its mark is a narrow one, and comes
            before a step that is too large, which is eased later.
    """

    name: str
    weights: Mapping[Opponent, float]
    offset: float
    others: Mapping[int, Candidate]
    is_copy: bool = False


@dataclass(frozen=True)
class Costs:
    trials: Trials
    config: LadderConfig
    goal: Goal

    def excess(self, candidate: Candidate) -> float:
        edges = (w * self.trials[candidate, other].edge for other, w in self.goal.weights.items())
        return self.goal.offset + sum(edges)

    @cached_property
    def panel(self) -> list[str]:
        return panel(self.config.criteria)

    def rounds(self) -> list[int]:
        """The games of each look at a candidate, from the first."""
        most = self.config.tuning_games
        halvings = max(int(math.log2(most / _FIRST_LOOK)), 0)
        return [most >> halving for halving in range(halvings, -1, -1)]

    def error(self, candidate: Candidate) -> float:
        """The standard error of `excess`."""
        weights = self.goal.weights.items()
        others = ((w, self.trials[candidate, other]) for other, w in weights if other != candidate)
        return math.sqrt(sum(w**2 * evidence.variance for w, evidence in others))

    def own(self, candidate: Candidate) -> float:
        """The part that needs no other level."""
        return abs(self.excess(candidate)) + self.heat(candidate) + self.carelessness(candidate)

    def total(self, candidate: Candidate) -> float:
        cost = self.own(candidate)
        for side in -1, 1:
            if other := self.goal.others.get(side):
                cost += self._bad_step(side * self.trials[other, candidate].edge)
        return cost + self.out_of_order(candidate)

    def out_of_order(self, candidate: Candidate) -> float:
        return sum(
            self._disorder(candidate, other) if above > 0 else self._disorder(other, candidate)
            for above, other in self.goal.others.items()
        )

    def heat(self, candidate: Candidate) -> float:
        warmth = math.log(candidate.temperature / SHARP)
        cost = _OFF_DESIGN * abs(warmth) if candidate.swept else _HEAT * max(warmth, 0)
        return cost + _MIXED * candidate.is_mix

    def carelessness(self, candidate: Candidate) -> float:
        return self._missed_boxes(candidate) + self._bad_habit(candidate)

    def watch(self, candidate: Candidate) -> None:
        """Play all of the games that show its limited habits."""
        pairs = [(candidate, ALL_HABITS[habit].opponent) for habit in self._limits(candidate)]
        self.trials.play(pairs, self.config.tuning_games)

    def _limits(self, candidate: Candidate) -> dict[str, float]:
        config, trials = self.config, self.trials
        medium, hard = trials[candidate, "Medium"].score, trials[candidate, "Hard"].score
        return habit_limits(config, config.levels(), self.goal.name, medium + _DOUBT, hard - _DOUBT)

    def _bad_habit(self, candidate: Candidate) -> float:
        """From half of a limit up, because the published games are another sample."""
        cap, costs = _NEEDLESS if candidate.swept else 1, [0.0]
        for habit, limit in self._limits(candidate).items():
            share, most = self._share(candidate, habit, limit), max(limit, 1e-9)
            shown = NormalDist(most, noise(self.config, most)).cdf(share) if 2 * share > most else 0
            costs.append(_BAD_HABIT * min(max(2 * share / most - 1, 0), cap) + _RISK * shown)
        return max(costs)

    def _share(self, candidate: Candidate, habit: str, limit: float) -> float:
        """Early in a race, one lapse is let off. At its end, a near thing gets more games."""
        pair, usual = (candidate, ALL_HABITS[habit].opponent), self.config.tuning_games
        self.trials.play([pair], self.rounds()[0])
        lapses, games = self._lapses(candidate, habit)
        if games < usual:
            return max(lapses - 1, 0) / games
        if lapses and abs(lapses - limit * games) < _NEAR_THING * math.sqrt(limit * games):
            self.trials.play([pair], min(CLOSE_GAMES * usual, MAX_GAMES))
            lapses, games = self._lapses(candidate, habit)
        return lapses / games

    def _lapses(self, candidate: Candidate, habit: str) -> tuple[int, int]:
        """Judging a gift takes a search, so it waits until the candidate is watched in full."""
        if habit != BLUNDERS_THREE:
            return self.trials.habit(candidate, habit)
        games = self.trials[candidate, ALL_HABITS[habit].opponent].games
        if games < self.config.tuning_games:
            return 0, games
        levels = {0: candidate, **self.goal.others}
        return self.trials.blunders(candidate, levels[max(levels)])

    def _missed_boxes(self, candidate: Candidate) -> float:
        # Half the limit, because the published test is another, harder sample.
        allowed = self.config.max_free_box_misses / 2
        beyond = free_box_misses(self.trials.skills(candidate)) - allowed
        if beyond <= 0 or self.trials[candidate, "Medium"].score < COMPETENT:
            return 0.0
        return _CARELESS * min(beyond / 0.01, 1) + _VERY_CARELESS * beyond

    def _bad_step(self, edge: float) -> float:
        least = ROOM * log_odds(self.config.min_step)
        most = math.inf if self.goal.is_copy else steepest(self.config, _CLEARANCE)
        return _BAD_STEP * max(least - edge, edge - most, 0)

    def _disorder(self, lower: Candidate, upper: Candidate) -> float:
        cost, games = 0.0, self.config.rating_games
        for member in self.panel:
            low, high = self.trials[lower, member], self.trials[upper, member]
            error = math.sqrt(sum(e.score * (1 - e.score) / (e.games + 1) for e in (low, high)))
            cost += _DISORDER * max(low.score - high.score - error / 2, 0)
            cost += _RISK * NormalDist().cdf(disorder_shown(low, high, games))
        had, has = self.trials.skills(lower), self.trials.skills(upper)
        return cost + _LOST_SKILL * sum(max(had[skill] - has[skill] - 0.02, 0) for skill in had)
