"""The search for one level's bot: among checkpoints first, then by temperature, or as a mix.

Games go to a candidate only while it might still be the choice.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from doublecross.agents.network.bot_files import networks_of
from doublecross.agents.policy import SHARP
from doublecross.arena.games.habits import HABIT_OPPONENTS
from doublecross.arena.ladder.config import LadderConfig
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.selection.costs import Costs, Goal
from doublecross.arena.ladder.selection.trials import Trials

_RACE_ROUNDS = 3
_MIX_TRIES = 3
_SMALLEST_SHARE = 0.05  # that is worth a second pass for
_SURE = 2.0  # standard errors
_NEAR = 0.1  # a miss that no player would feel: 52.5% for 50%
_SOFTEST = 2.0
_NEXT_IN_SWEEP = 1.35


@dataclass(frozen=True)
class Search:
    trials: Trials
    config: LadderConfig
    goal: Goal

    @cached_property
    def costs(self) -> Costs:
        return Costs(self.trials, self.config, self.goal)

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
            next(filter(self._is_careful, side), None)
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
        nearest = min(near, key=lambda each: abs(self.costs.excess(each)))
        careless = max(map(self.costs.carelessness, (best, nearest)))
        is_flawed = careless + self.costs.out_of_order(best) > _NEAR
        mix = self.mix(below, above) if is_flawed and below and not above.swept else None
        if mix and min(share for _, share in networks_of(mix.agent)) >= _SMALLEST_SHARE:
            best = self.race([best, replace(mix, swept=False)])
            if best == mix:
                return best
        strong = sorted(
            (c for c in dict.fromkeys(shortlist) if self.costs.excess(c) > 0), key=self.costs.total
        )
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
            for at in ((-1,) if self.costs.excess(each) > 0 else (1, 2))
            if at in self.goal.others
        )
        return self.race([incumbent, *filter(None, mixes)])

    def mix(self, one: Candidate, other: Candidate) -> Candidate | None:
        """The mix of their main networks that meets the goal, if they lie either side of it.

        Log odds are nearly linear in the share, so each try gives an estimate of the right one.
        """
        games, ends = self.config.tuning_games, [c.at(c.temperature) for c in (one, other)]
        self.trials.play(product(ends, self.goal.weights), games)
        start, end = map(self.costs.excess, ends)
        if start * end >= 0:
            return None
        share = start / (start - end)
        for tries in range(_MIX_TRIES):
            mix = one.mixed_with(other, share)
            self.trials.play(product([mix], self.goal.weights), games)
            share = min(
                max(share - self.costs.excess(mix) / (end - start) / max(tries, 1), 0.01), 0.99
            )
        return one.mixed_with(other, share)

    def race(self, candidates: Sequence[Candidate]) -> Candidate:
        """The least costly. Each round doubles the games, for those that may yet be that."""
        field = list(dict.fromkeys(candidates))
        field = [each for each in field if each not in self.goal.others.values()] or field
        rounds = self.costs.rounds()[-_RACE_ROUNDS:]
        if len(field) > (room := max(self.config.shortlist, 2)):  # a heat, without the panel
            self.trials.examine(field)
            self.trials.play(product(field, [*self.goal.weights, *HABIT_OPPONENTS]), rounds[0])
            field = sorted(field, key=self.costs.own)[:room]
        for games in rounds:
            self._try(field, games)
            best = self._leader(field)
            bar = self.costs.total(best) + self.costs.error(best)
            alive = [
                each for each in field if self.costs.total(each) - self.costs.error(each) <= bar
            ]
            field = sorted(alive, key=self.costs.total)[: max(2, (len(alive) + 1) // 2)]
            if len(field) == 1:
                break
        return field[0]

    def _leader(self, field: Sequence[Candidate]) -> Candidate:
        """A rare lapse hides in a few games, so the leader is always watched in full."""
        watched = None
        while (best := min(field, key=self.costs.total)) != watched:
            self.costs.watch(watched := best)
        return best

    def _is_careful(self, candidate: Candidate) -> bool:
        if not self.costs.carelessness(candidate):
            self.costs.watch(candidate)
        return not self.costs.carelessness(candidate)

    def _try(self, field: Sequence[Candidate], games: int) -> None:
        taken = self.goal.others.values()
        neighbours = [self.goal.others[at] for at in (-1, 1) if at in self.goal.others]
        own = product(field, [*self.goal.weights, *neighbours, *HABIT_OPPONENTS])
        self.trials.examine([*field, *taken])
        self.trials.play([*own, *product([*field, *taken], self.costs.panel)], games)

    def _too_strong(self, candidate: Candidate) -> bool:
        for games in self.costs.rounds():
            self.trials.play(product([candidate], self.goal.weights), games)
            sure = abs(self.costs.excess(candidate)) > _SURE * self.costs.error(candidate)
            if sure or 2 * games >= self.config.tuning_games:
                break
        return self.costs.excess(candidate) > 0

    def _warm(self, candidate: Candidate) -> Candidate:
        """Bisect its temperature, between too strong and too weak or too careless."""
        cold, tried = candidate.temperature, [candidate]
        hot = cold * _NEXT_IN_SWEEP if candidate.swept and cold < 1 else _SOFTEST
        for _ in range(self.config.refinements):
            # Lean towards the cold end: the neighbouring checkpoint is seldom far away.
            temperature = cold**0.6 * hot**0.4
            tried.append(warmer := candidate.at(temperature))
            stronger = self._too_strong(warmer)
            self.trials.play(product([warmer], ("Hard", *HABIT_OPPONENTS)), self.costs.rounds()[0])
            miss, careless = abs(self.costs.excess(warmer)), self.costs.carelessness(warmer)
            cold, hot = (temperature, hot) if stronger and careless <= miss else (cold, temperature)
            if miss < self.costs.error(warmer) / 2 and not careless:
                break
        return min(
            tried, key=lambda each: abs(self.costs.excess(each)) + self.costs.carelessness(each)
        )

    def _good_enough(self, candidate: Candidate) -> bool:
        """It has to hold on all of the games, but may fail on a few."""
        for games in self.costs.rounds()[-_RACE_ROUNDS:]:
            self._try([candidate], games)
            flaws, error = (
                self.costs.total(candidate) - self.costs.heat(candidate),
                self.costs.error(candidate),
            )
            if flaws > _NEAR + _SURE * error:
                return False
        return flaws < (max(error, _NEAR) if self.goal.is_copy else error + _NEAR)
