"""The search for one level's bot: among checkpoints first, then by temperature, or as a mix.

Everything is weighed in log odds. Games go to a candidate only while it might still be the choice.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from statistics import NormalDist

from doublecross.agents.network.bot_files import networks_of
from doublecross.agents.policy import SHARP
from doublecross.arena.exam.skills import free_box_misses
from doublecross.arena.games.habits import BLUNDERS_THREE, HABIT_OPPONENTS, HABITS
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.limits import COMPETENT, habit_limits
from doublecross.arena.ladder.panel import panel
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.selection.trials import Opponent, Trials, log_odds
from doublecross.arena.ladder.verdicts import Z_ONE_SEAT
from doublecross.arena.stats.intervals import Z95, lead_in_errors

ROOM = 1.5  # steps are planned this much larger than the least allowed, to survive the noise

_FIRST_LOOK = 64  # games
_RACE_ROUNDS = 3
_MIX_TRIES = 3
_SMALLEST_SHARE = 0.05  # that is worth a second pass for
_SURE = 2.0  # standard errors
_CLEARANCE = 3.0  # standard errors of the published games, below the largest step allowed
_NEAR = 0.1  # a miss that no player would feel: 52.5% for 50%
_DOUBT = 0.02  # in a score that decides which limits apply
_SOFTEST = 2.0
_NEXT_IN_SWEEP = 1.35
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
_RISK = 1.0  # besides, if the published games are sure to show that, even from one seat
_LOST_SKILL = 2.0  # for each 100% of a skill that the higher of two levels lacks


def noise(config: LadderConfig, score: float) -> float:
    """The standard error of such a score in the published games."""
    return math.sqrt(score * (1 - score) / max(config.rating_games, LadderConfig.rating_games))


def steepest(config: LadderConfig, errors: float) -> float:
    """The step that is so many of those errors inside its limit."""
    limit = config.max_step
    return log_odds(min(limit * 0.99, limit - errors * noise(config, limit)))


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
class Search:
    trials: Trials
    config: LadderConfig
    goal: Goal

    def excess(self, candidate: Candidate) -> float:
        edges = (w * self.trials[candidate, other].edge for other, w in self.goal.weights.items())
        return self.goal.offset + sum(edges)

    def find(self, ranked: Sequence[Candidate], incumbent: Candidate | None = None) -> Candidate:
        """The best for the goal of `ranked`, which is weakest first, and their warmer selves."""
        if incumbent and self._good_enough(incumbent):
            return incumbent
        low, high = 0, len(ranked)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if self._too_strong(ranked[middle]) else (middle + 1, high)
        size = self.config.shortlist
        near = ranked[max(high - size // 2, 0) : high + (size + 1) // 2] or ranked[-1:]
        # The nearest may all have bad habits, or be learning to double-deal where they should not.
        careful = [
            next((each for each in side if not self._carelessness(each)), None)
            for side in (ranked[high:], ranked[:high][: -2 * size : -1])
        ]
        # A stage is meant for the usual temperature, but its other selves may crowd it out.
        meant = [
            next((each for each in side if each.swept and each.temperature == SHARP), None)
            for side in (ranked[high:][: 3 * size], ranked[:high][: -3 * size : -1])
        ]
        shortlist = [*near, *filter(None, [*careful, *meant, incumbent])]
        if self._good_enough(best := self.race(shortlist)):
            return best
        # Early checkpoints have bad habits that a later one, watered down, has not.
        below, above = self.goal.others.get(-1), careful[0] or ranked[-1]
        is_flawed = self._carelessness(best) + self._out_of_order(best) > _NEAR
        mix = self.mix(below, above) if is_flawed and below and not above.swept else None
        if mix and min(share for _, share in networks_of(mix.agent)) >= _SMALLEST_SHARE:
            best = self.race([best, replace(mix, swept=False)])
            if best == mix:
                return best
        strong = sorted((c for c in dict.fromkeys(shortlist) if self.excess(c) > 0), key=self._cost)
        return self.race([best, *(self._warm(each) for each in strong[: max(size // 2, 1)])])

    def even_out(self, incumbent: Candidate) -> Candidate:
        """The best of it, and of its mixes with the nearest levels on the side that it should go.

        A warmer self in a mix with a stronger level plays less steadily, which flattens both steps.
        """
        own = [incumbent.at(incumbent.temperature * warmth) for warmth in (1, _NEXT_IN_SWEEP)]
        self.trials.play(product(own, self.goal.weights), self.config.tuning_games)
        mixes = (
            self.mix(each, self.goal.others[at])
            for each in own
            for at in ((-1,) if self.excess(each) > 0 else (1, 2))
            if at in self.goal.others
        )
        return self.race([incumbent, *filter(None, mixes)])

    def mix(self, one: Candidate, other: Candidate) -> Candidate | None:
        """The mix of their main networks that meets the goal, if they lie either side of it.

        Log odds are nearly linear in the share, so each try gives an estimate of the right one.
        """
        games, ends = self.config.tuning_games, [c.at(c.temperature) for c in (one, other)]
        self.trials.play(product(ends, self.goal.weights), games)
        start, end = map(self.excess, ends)
        if start * end >= 0:
            return None
        share = start / (start - end)
        for tries in range(_MIX_TRIES):
            mix = one.mixed_with(other, share)
            self.trials.play(product([mix], self.goal.weights), games)
            share = min(max(share - self.excess(mix) / (end - start) / max(tries, 1), 0.01), 0.99)
        return one.mixed_with(other, share)

    def race(self, candidates: Sequence[Candidate]) -> Candidate:
        """The least costly. Each round doubles the games, for those that may yet be that."""
        field = list(dict.fromkeys(candidates))
        field = [each for each in field if each not in self.goal.others.values()] or field
        rounds = self._rounds()[-_RACE_ROUNDS:]
        if len(field) > (room := max(self.config.shortlist, 2)):  # a heat, without the panel
            self.trials.examine(field)
            self.trials.play(product(field, [*self.goal.weights, *HABIT_OPPONENTS]), rounds[0])
            field = sorted(field, key=self._own_cost)[:room]
        for games in rounds:
            self._try(field, games)
            best = min(field, key=self._cost)
            bar = self._cost(best) + self._error(best)
            alive = [each for each in field if self._cost(each) - self._error(each) <= bar]
            field = sorted(alive, key=self._cost)[: max(2, (len(alive) + 1) // 2)]
            if len(field) == 1:
                break
        return field[0]

    def _try(self, field: Sequence[Candidate], games: int) -> None:
        taken = self.goal.others.values()
        neighbours = [self.goal.others[at] for at in (-1, 1) if at in self.goal.others]
        own = product(field, [*self.goal.weights, *neighbours, *HABIT_OPPONENTS])
        self.trials.examine([*field, *taken])
        self.trials.play([*own, *product([*field, *taken], self._panel)], games)

    @cached_property
    def _panel(self) -> list[str]:
        return panel(self.config.criteria)

    def _rounds(self) -> list[int]:
        most = self.config.tuning_games
        halvings = max(int(math.log2(most / _FIRST_LOOK)), 0)
        return [most >> halving for halving in range(halvings, -1, -1)]

    def _too_strong(self, candidate: Candidate) -> bool:
        for games in self._rounds():
            self.trials.play(product([candidate], self.goal.weights), games)
            sure = abs(self.excess(candidate)) > _SURE * self._error(candidate)
            if sure or 2 * games >= self.config.tuning_games:
                break
        return self.excess(candidate) > 0

    def _warm(self, candidate: Candidate) -> Candidate:
        """Bisect its temperature, between too strong and too weak or too careless."""
        cold, tried = candidate.temperature, [candidate]
        hot = cold * _NEXT_IN_SWEEP if candidate.swept and cold < 1 else _SOFTEST
        for _ in range(self.config.refinements):
            # Lean towards the cold end: the neighbouring checkpoint is seldom far away.
            temperature = cold**0.6 * hot**0.4
            tried.append(warmer := candidate.at(temperature))
            stronger = self._too_strong(warmer)
            self.trials.play(product([warmer], ("Hard", *HABIT_OPPONENTS)), self._rounds()[0])
            miss, careless = abs(self.excess(warmer)), self._carelessness(warmer)
            cold, hot = (temperature, hot) if stronger and careless <= miss else (cold, temperature)
            if miss < self._error(warmer) / 2 and not careless:
                break
        return min(tried, key=lambda each: abs(self.excess(each)) + self._carelessness(each))

    def _good_enough(self, candidate: Candidate) -> bool:
        """It has to hold on all of the games, but may fail on a few."""
        for games in self._rounds()[-_RACE_ROUNDS:]:
            self._try([candidate], games)
            flaws, error = self._cost(candidate) - self._heat(candidate), self._error(candidate)
            if flaws > _NEAR + _SURE * error:
                return False
        return flaws < (max(error, _NEAR) if self.goal.is_copy else error + _NEAR)

    def _error(self, candidate: Candidate) -> float:
        """The standard error of `excess`."""
        weights = self.goal.weights.items()
        others = ((w, self.trials[candidate, other]) for other, w in weights if other != candidate)
        return math.sqrt(sum(w**2 * evidence.variance for w, evidence in others))

    def _own_cost(self, candidate: Candidate) -> float:
        return abs(self.excess(candidate)) + self._heat(candidate) + self._carelessness(candidate)

    def _cost(self, candidate: Candidate) -> float:
        cost = self._own_cost(candidate)
        for side in -1, 1:
            if other := self.goal.others.get(side):
                cost += self._bad_step(side * self.trials[other, candidate].edge)
        return cost + self._out_of_order(candidate)

    def _out_of_order(self, candidate: Candidate) -> float:
        return sum(
            self._disorder(candidate, other) if above > 0 else self._disorder(other, candidate)
            for above, other in self.goal.others.items()
        )

    def _heat(self, candidate: Candidate) -> float:
        warmth = math.log(candidate.temperature / SHARP)
        cost = _OFF_DESIGN * abs(warmth) if candidate.swept else _HEAT * max(warmth, 0)
        return cost + _MIXED * candidate.is_mix

    def _carelessness(self, candidate: Candidate) -> float:
        return self._missed_boxes(candidate) + self._bad_habit(candidate)

    def _bad_habit(self, candidate: Candidate) -> float:
        """From half of a limit up, because the published games are another sample."""
        config, trials = self.config, self.trials
        medium, hard = trials[candidate, "Medium"].score, trials[candidate, "Hard"].score
        limits = habit_limits(
            config, config.levels(), self.goal.name, medium + _DOUBT, hard - _DOUBT
        )
        limits.pop(BLUNDERS_THREE, None)  # that takes a search of every gift, and is seldom missed
        used = [self._share(candidate, habit) / max(most, 1e-9) for habit, most in limits.items()]
        cap = _NEEDLESS if candidate.swept else 1
        return _BAD_HABIT * min(max(2 * max(used, default=0) - 1, 0), cap)

    def _share(self, candidate: Candidate, habit: str) -> float:
        """Early in a race, one lapse is not held against it."""
        self.trials.play([(candidate, HABITS[habit].opponent)], self._rounds()[0])
        lapses, games = self.trials.habit(candidate, habit)
        return max(lapses - (games < self.config.tuning_games), 0) / games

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
        for member in self._panel:
            low, high = self.trials[lower, member], self.trials[upper, member]
            error = math.sqrt(sum(e.score * (1 - e.score) / (e.games + 1) for e in (low, high)))
            cost += _DISORDER * max(low.score - high.score - error / 2, 0)
            shown = [lead_in_errors(low.score, games, high.score, games) - Z95]
            for own, other in zip(low.seat_scores, high.seat_scores, strict=True):
                shown.append(lead_in_errors(own, games // 2, other, games // 2) - Z_ONE_SEAT)
            cost += _RISK * NormalDist().cdf(max(shown))
        had, has = self.trials.skills(lower), self.trials.skills(upper)
        return cost + _LOST_SKILL * sum(max(had[skill] - has[skill] - 0.02, 0) for skill in had)
