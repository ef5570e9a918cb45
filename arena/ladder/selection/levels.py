"""Choosing a bot for each level.

Elo does not add up in this game, so each choice rests on games against the very bots that the
level is compared with. The top is chosen first, then the levels that copy a scripted bot, then the
even steps between those. Then steps that are too steep are eased with mixes of levels, and last
the whole is mended.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from doublecross.arena.ladder.config import (
    CLOSE_GAMES,
    EVEN,
    STRONGEST,
    LadderConfig,
    model_of,
    opponent_name,
)
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.selection.costs import ROOM, Goal, noise, steepest
from doublecross.arena.ladder.selection.mending import Mending
from doublecross.arena.ladder.selection.search import Search
from doublecross.arena.ladder.selection.survey import look_at, mean_margin
from doublecross.arena.ladder.selection.trials import Opponent, Trials, log_odds
from doublecross.arena.matches.blocks import MAX_GAMES
from doublecross.core.progress import Progress

_NEVER_TOO_STRONG = -100.0
# In standard errors of the published games, how near to its limit a step is eased, and how near to
# its own a level that copies a player may go for that.
_STEEP, _LEEWAY = 1.5, 3.3


class Selection:
    """Fills the levels that are not `kept`, from the survey's `margins`."""

    def __init__(
        self,
        trials: Trials,
        margins: Mapping[Candidate, float],
        config: LadderConfig,
        kept: Mapping[str, Candidate],
        progress: Progress,
    ) -> None:
        self._trials, self._margins, self._config = trials, margins, config
        self._progress = progress
        self._ranked = list(margins)
        self._names, self._targets = config.names, list(config.levels().values())
        self._chosen = {at: kept[name] for at, name in enumerate(self._names) if name in kept}
        self._kept = set(self._chosen)

    def choose(self) -> dict[str, Candidate]:
        """A distinct bot for each name."""
        for level in reversed(range(len(self._names))):
            if level not in self._chosen and self._targets[level] != EVEN:
                self._announce(level)
                top = self._targets[level] == STRONGEST
                self._assign(level, self._strongest(level) if top else self._copy(level))
        for low, high in pairwise(sorted(self._chosen)):
            self._spread(low, high)
        self._ease()
        bots = [self._chosen[level] for level in range(len(self._names))]
        if self._config.tuning_games >= LadderConfig.tuning_games:  # fewer tell no risk from noise
            mending = Mending(self._trials, self._config, self._ranked, bots)
            bots = mending.mend(self._kept, self._progress)
        return dict(zip(self._names, bots, strict=True))

    def _strongest(self, level: int) -> Candidate:
        """Of the leaders, the best against exact play, the survey's first and the latest."""
        latest = max(self._ranked, key=lambda candidate: candidate.step)
        weights = _shares(["perfect@24", self._ranked[-1], latest])
        leaders = [latest, *self._ranked[-self._config.shortlist :]]
        return self._search(level, weights, _NEVER_TOO_STRONG).race(leaders)

    def _copy(self, level: int) -> Candidate:
        """Match another player, unless that leaves no room for the levels above."""
        model = opponent_name(self._targets[level])
        pick = self._search(level, {model: 1}, 0).find(self._ranked)
        above = min((at for at in self._chosen if at > level), default=None)
        if above is None:
            return pick
        upper, room = self._chosen[above], (above - level) * ROOM * log_odds(self._config.min_step)
        self._trials.play([(upper, pick)], self._config.tuning_games)
        if self._trials[upper, pick].edge >= room:
            return pick
        return self._search(level, {upper: 1}, room).find(self._ranked)

    def _spread(self, low: int, high: int) -> None:
        """Space the levels between two others: by the survey, and then twice by their games."""
        between, ends = range(low + 1, high), [self._chosen[low], self._chosen[high]]
        if not between:
            return
        look_at(self._trials, ends, self._config.survey_games)
        margins = [mean_margin(self._trials, end) for end in ends]
        guesses = {
            level: self._nearest(float(np.interp(level, [low, high], margins))) for level in between
        }
        for level in [*between, *(between if len(between) > 1 else ())]:
            self._announce(level)
            chain = [(guesses | self._chosen)[at] for at in range(level + 1, high + 1)]
            steps = list(zip(chain[1:], chain, strict=False))
            self._trials.play(steps, self._config.tuning_games)
            # Its step should be the mean of all from here up: its own, the next and these.
            rest, count = sum(self._trials[step].edge for step in steps), len(chain) + 1
            weights = _shares([*[self._chosen[level - 1]] * len(chain), chain[0]])
            search = self._search(level, weights, -rest / count)
            self._assign(level, search.find(self._ranked, self._chosen.get(level)))

    def _ease(self) -> None:
        """Levels that copy a player lean towards their steep steps; then the others even out."""
        ends = [level for level, target in enumerate(self._targets) if target != EVEN]
        leanings: dict[int, int] = {}
        for low, high in pairwise(ends):  # of a level's two leanings, the upward one counts
            if any(self._is_steep(level) for level in range(low, high)):
                leanings |= {low: 1, high: -1} if high - low == 1 else {low: 1}
        before = dict(self._chosen)
        for level, side in leanings.items():
            if level not in self._kept and (model := model_of(self._targets[level])):
                self._lean(level, model, side, before[level + side])
        for level in range(len(self._names)):
            is_free = level not in ends and level not in self._kept
            if is_free and (self._is_steep(level - 1) or self._is_steep(level)):
                self._announce(level)
                weights = _shares([self._chosen[level - 1], self._chosen[level + 1]])
                pick = self._search(level, weights, 0).even_out(self._chosen[level])
                self._assign(level, replace(pick, is_close=True))

    def _lean(self, level: int, model: str, side: int, towards: Candidate) -> None:
        """Mix it with its neighbour, as far as its tolerance surely allows."""
        self._announce(level)
        config = self._config
        room = config.tolerance - _LEEWAY * noise(config, 0.5) / math.sqrt(CLOSE_GAMES)
        search = self._search(level, {model: 1}, -side * log_odds(0.5 + min(max(room, 0), 0.4)))
        close = replace(config, tuning_games=min(CLOSE_GAMES * config.tuning_games, MAX_GAMES))
        pick = replace(search, config=close).mix(self._chosen[level], towards)
        self._assign(level, replace(pick or self._chosen[level], is_close=True))

    def _is_steep(self, level: int) -> bool:
        """Whether the step up from it may well be over the limit."""
        step, games = (self._chosen[level + 1], self._chosen[level]), self._config.tuning_games
        for looks in 1, CLOSE_GAMES:
            self._trials.play([step], min(looks * games, MAX_GAMES))
            if self._trials[step].edge <= steepest(self._config, _STEEP):
                return False
        return self._config.max_step < 1

    def _nearest(self, margin: float) -> Candidate:
        return min(self._ranked, key=lambda candidate: abs(self._margins[candidate] - margin))

    def _search(self, level: int, weights: Mapping[Opponent, float], offset: float) -> Search:
        others = {at - level: bot for at, bot in self._chosen.items() if at != level}
        is_copy = model_of(self._targets[level]) is not None
        goal = Goal(self._names[level], weights, offset, others, is_copy)
        return Search(self._trials, self._config, goal)

    def _assign(self, level: int, pick: Candidate) -> None:
        self._chosen.pop(level, None)
        while pick in self._chosen.values():
            pick = pick.at(pick.temperature * 1.05 + 0.001)
        self._chosen[level] = pick

    def _announce(self, level: int) -> None:
        done = (len(self._chosen) - (level in self._chosen)) / len(self._names)
        self._progress(f"choosing {self._names[level]}", done)


def _shares(opponents: list[Opponent]) -> dict[Opponent, float]:
    return {each: count / len(opponents) for each, count in Counter(opponents).items()}
