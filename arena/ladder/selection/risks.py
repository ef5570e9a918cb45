"""How likely the published games are to mark a chosen ladder, going by selection's own."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, product
from typing import Literal

from scipy.special import log_ndtr

from doublecross.arena.ladder.config import CLOSE_GAMES, EVEN, LadderConfig, model_of
from doublecross.arena.ladder.panel import panel
from doublecross.arena.ladder.selection.candidates import Candidate
from doublecross.arena.ladder.selection.costs import disorder_shown
from doublecross.arena.ladder.selection.trials import Pair, Trials


@dataclass(frozen=True)
class Risk:
    """One test of a level.

    Attributes:
        levels: Those whose bots it depends on.
        pairs: The games that decide it.
        room: The standard errors by which it should pass, or less than 0 if it should fail.
    """

    test: Literal["step", "mark", "evenness", "order"]
    levels: tuple[int, ...]
    pairs: tuple[Pair, ...]
    room: float

    @property
    def cost(self) -> float:
        """Minus the log of its chance to pass, so that risks add up."""
        return -float(log_ndtr(self.room))


def find_risks(trials: Trials, config: LadderConfig, bots: Sequence[Candidate]) -> list[Risk]:
    """The tests of the steps, the marks and the panel's order, as far as they have been played."""
    found = [*_steps_and_marks(trials, config, bots), *_order(trials, config, bots)]
    return [risk for risk in found if all(trials[pair].games for pair in risk.pairs)]


def _steps_and_marks(
    trials: Trials, config: LadderConfig, bots: Sequence[Candidate]
) -> Iterator[Risk]:
    def error(pair: Pair, limit: float) -> float:
        """Of the gap between its score so far and the published one, were it at the limit."""
        is_close = any(isinstance(bot, Candidate) and bot.is_close for bot in pair)
        published = config.rating_games * (CLOSE_GAMES if is_close else 1)
        return math.sqrt(limit * (1 - limit) * (1 / published + 1 / (trials[pair].games + 1)))

    steps = [(upper, lower) for lower, upper in pairwise(bots)]
    for low, step in enumerate(steps):
        for limit, side in (config.min_step, 1), (config.max_step, -1):
            if limit < 1:
                room = side * (trials[step].score - limit) / error(step, limit)
                yield Risk("step", (low, low + 1), (step,), room)
    for at, target in enumerate(config.levels().values()):
        if model := model_of(target):
            pair = bots[at], model
            spare = config.tolerance - abs(trials[pair].score - 0.5)
            yield Risk("mark", (at,), (pair,), spare / error(pair, 0.5))
        elif target == EVEN:
            both = steps[at - 1], steps[at]
            spare = 2 * config.tolerance - abs(trials[both[0]].score - trials[both[1]].score)
            errors = (error(step, trials[step].score) for step in both)
            yield Risk("evenness", (at - 1, at, at + 1), both, spare / math.hypot(*errors))


def _order(trials: Trials, config: LadderConfig, bots: Sequence[Candidate]) -> Iterator[Risk]:
    for (low, high), member in product(combinations(range(len(bots)), 2), panel(config.criteria)):
        lower, upper = (bots[low], member), (bots[high], member)
        shown = disorder_shown(trials[lower], trials[upper], config.rating_games)
        yield Risk("order", (low, high), (lower, upper), -shown)
