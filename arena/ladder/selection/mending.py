"""A last look at the ladder as a whole, which changes a level that is likely to be marked.

Levels are chosen one at a time, each for a mark of its own, and a later choice can spoil an earlier
one. Here the only aim is that the whole ladder passes.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from doublecross.agents.network.bot_files import networks_of
from doublecross.agents.policy import SHARP
from doublecross.arena.ladder.config import CLOSE_GAMES, STRONGEST, LadderConfig, model_of
from doublecross.arena.ladder.directory import MIN_TEMPERATURE
from doublecross.arena.ladder.panel import panel
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.selection.costs import Costs, Goal
from doublecross.arena.ladder.selection.risks import Risk, find_risks
from doublecross.arena.ladder.selection.trials import Pair, Trials
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.core.progress import Progress

# As a risk's cost, which is nearly its chance while it is small.
_DOUBTFUL = 0.08  # it gets more games
_SERIOUS = 0.12  # after those, a level is changed for it
_WORTH = 0.05  # the least gain for which a bot is replaced; a mark can shed all of its risk
_SLIGHT = 0.03  # two levels that are truly even for a member of the panel run this risk
_LAPSES = 0.3  # carelessness that a new bot may have, even if the old one had less

_HOPELESS = -2.0  # so far off a mark, the runs are too weak, and the order matters more
_MOST_TRIES = 8  # in all
_FINALISTS = 3
_AS_STRONG = 0.42  # a new top level's least score against the old
_WARMER = 1.35
_SHARES = 0.1, 0.25, 0.45  # of a neighbour
_NUDGES = 0.6, 1.4  # times the share that a mix has


@dataclass
class Mending:
    """`ranked` has the survey's checkpoints, weakest first."""

    trials: Trials
    config: LadderConfig
    ranked: Sequence[Candidate]
    bots: list[Candidate]

    def mend(self, kept: Collection[int], progress: Progress) -> list[Candidate]:
        """The bots, with none of the `kept` levels changed."""
        free, tries = set(range(len(self.bots))) - set(kept), Counter[int]()
        self.trials.play(self._pairs(self.bots), self.config.tuning_games)
        if any(r.test == "mark" and r.room < _HOPELESS for r in self._risks(self.bots, free)):
            return self.bots
        # A level was chosen for looking even with its player, so those games flatter it.
        self.trials.play(self._marks(self.bots, free), self._close_games)
        unsettled = set(free)  # less those for which nothing better was found, beside these others
        while tries.total() < _MOST_TRIES:
            self._look_closer(self.bots, unsettled)
            if not (remedies := list(self._remedies(unsettled))):
                break
            worst = max((risk for _, risk in remedies), key=lambda risk: risk.cost)
            level = min(  # one that copies a player has the least room to move
                (at for at, risk in remedies if risk == worst),
                key=lambda at: (model_of(self._target(at)) is not None, tries[at], -at),
            )
            progress(f"choosing {self.config.names[level]} again", 1)
            tries[level] += 1
            unsettled.remove(level)
            if better := self._better(level, worst):
                self.bots[level], unsettled = better, set(free)
        return self.bots

    def _remedies(self, levels: set[int]) -> Iterator[tuple[int, Risk]]:
        """Each serious risk, with each level that may change for it. No step weakens the top."""
        for risk in self._risks(self.bots, levels):
            for at in levels.intersection(risk.levels):
                is_serious = risk.cost >= (_WORTH if risk.test == "mark" else _SERIOUS)
                if is_serious and (risk.test == "order" or self._target(at) != STRONGEST):
                    yield at, risk

    def _better(self, level: int, risk: Risk) -> Candidate | None:
        """A heat on the games that put it at risk, and then a final on all."""
        own, games = self.bots[level], self.config.tuning_games
        offered = self._equals(own) if self._target(level) == STRONGEST else self._others(level)
        field = [bot for bot in dict.fromkeys(offered) if bot not in self.bots]
        members = set(panel(self.config.criteria)) - {other for _, other in risk.pairs}
        members -= {model_of(self._target(level))}
        pairs = [pair for bot in field for pair in self._pairs(self._with(level, bot))]
        self.trials.play((pair for pair in pairs if pair[1] not in members), games)

        finalists: list[Candidate] = []
        for bot in sorted(field, key=lambda bot: self._cost(level, bot))[: 2 * _FINALISTS]:
            if len(finalists) < _FINALISTS and self._lapses(level, bot) <= self._lapses(level, own):
                finalists.append(bot)
                self.trials.play(self._pairs(self._with(level, bot)), games)
                self.trials.play(self._marks(self._with(level, bot), {level}), self._close_games)
                self._look_closer(self._with(level, bot), {level})
                if self._cost(level, bot) < _WORTH:
                    break
        best = min(finalists, key=lambda bot: self._cost(level, bot), default=own)
        return best if self._cost(level, best) < self._cost(level, own) - _WORTH else None

    def _equals(self, top: Candidate) -> list[Candidate]:
        """Others that are about as strong. A little warmth often gets it out of a losing rut."""
        warmer = [top.at(top.temperature * _WARMER**times) for times in (1, 2)]
        others = [*warmer, *self.ranked[-self.config.shortlist :]]
        self.trials.play(product(others, [top]), self.config.tuning_games)
        return [bot for bot in others if self.trials[bot, top].score >= _AS_STRONG]

    def _others(self, level: int) -> Iterator[Candidate]:
        """Bots that are a little different."""
        own = self.bots[level]
        main = own.at(own.temperature)
        if model := model_of(self._target(level)):
            yield from self._centred(main, model)
        selves = [main, main.at(main.temperature * _WARMER)]
        selves += [main.at(max(main.temperature / _WARMER, SHARP))] * (main.temperature > SHARP)
        yield from selves
        for network, share in networks_of(own.agent):
            if network.fingerprint != main.fingerprint:
                minor = replace(own, agent=network)
                yield from (main.mixed_with(minor, share * nudge) for nudge in _NUDGES)
                yield from (each.mixed_with(minor, share) for each in selves[1:])
        for near in self.bots[max(level - 1, 0) : level + 2]:
            if near.at(near.temperature) != main:
                yield from (main.mixed_with(near, share) for share in _SHARES)

    def _centred(self, bot: Candidate, model: str) -> Iterator[Candidate]:
        """It at the temperature that should be even with `model`, if that is near its own.

        A tenth more can cost ten points, so a fixed step would jump over the whole mark.
        """
        self.trials.play([(bot, model)], self._close_games)
        start = self.trials[bot, model].edge
        factor = _WARMER if start > 0 else 1 / _WARMER
        other = bot.at(max(bot.temperature * factor, MIN_TEMPERATURE))
        self.trials.play([(other, model)], self._close_games)
        if start * (end := self.trials[other, model].edge) < 0:
            ratio = other.temperature / bot.temperature
            yield bot.at(bot.temperature * ratio ** (start / (start - end)))

    def _cost(self, level: int, bot: Candidate) -> float:
        cost = sum(risk.cost for risk in self._risks(self._with(level, bot), {level}))
        if self._target(level) == STRONGEST:
            cost += max(-self.trials[bot, self.bots[level]].edge, 0)
        return cost

    def _lapses(self, level: int, bot: Candidate) -> float:
        others = {at - level: other for at, other in enumerate(self.bots) if at != level}
        costs = Costs(self.trials, self.config, Goal(self.config.names[level], {}, 0, others))
        self.trials.play(product([bot], ("Medium", "Hard")), self.config.tuning_games)
        costs.watch(bot)
        return max(costs.carelessness(bot), _LAPSES)

    def _look_closer(self, bots: Sequence[Candidate], levels: set[int]) -> None:
        doubtful = (risk for risk in self._risks(bots, levels) if risk.cost > _DOUBTFUL)
        self.trials.play((pair for risk in doubtful for pair in risk.pairs), self._close_games)

    @property
    def _close_games(self) -> int:
        return min(CLOSE_GAMES * self.config.tuning_games, MAX_GAMES)

    def _risks(self, bots: Sequence[Candidate], levels: set[int]) -> list[Risk]:
        found = find_risks(self.trials, self.config, bots)
        return [r for r in found if r.cost > _SLIGHT and not levels.isdisjoint(r.levels)]

    def _pairs(self, bots: Sequence[Candidate]) -> list[Pair]:
        return [
            *((upper, lower) for lower, upper in pairwise(bots)),
            *self._marks(bots, range(len(bots))),
            *product(bots, panel(self.config.criteria)),
        ]

    def _marks(self, bots: Sequence[Candidate], levels: Collection[int]) -> list[Pair]:
        return [(bots[at], model) for at in sorted(levels) if (model := model_of(self._target(at)))]

    def _with(self, level: int, bot: Candidate) -> list[Candidate]:
        return [*self.bots[:level], bot, *self.bots[level + 1 :]]

    def _target(self, level: int) -> str:
        return self.config.levels()[self.config.names[level]]
