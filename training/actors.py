"""The actors, which play the next update's games while the learner makes this one.

So the weights that play an update's games are one update old. They are kept in the state, and the
random numbers come from the seed and the update's number. A resumed run can therefore play the
same games again, and none need be stored.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from doublecross.parallel.threads import Job
from doublecross.training import schedule
from doublecross.training.method import Assignment, Method
from doublecross.training.run.state import ACTOR
from doublecross.training.schedule import Counters

_STREAM = 106  # keeps these games apart from evaluation's and the arena's


class Actors:
    def __init__(self, method: Method[Any]) -> None:
        self._method = method
        self._playing: tuple[Job[Any], int] | None = None  # the running games, and their steps

    def take(self) -> tuple[Any, int]:
        """The experience for the update that is due, and its steps. It starts on the next."""
        method, state = self._method, self._method.state
        now, current = replace(state.counters), state.weights(method.board)
        state.kept.setdefault(ACTOR, current)
        job, steps = self._playing = self._playing or self._begin(now)
        with method.stopwatch("actors"):
            [experience] = job.results()
        state.kept[ACTOR] = current
        following = replace(now, step=now.step + steps, updates=now.updates + 1)
        is_last = schedule.finished(method.config, following)
        self._playing = None if is_last else self._begin(following)
        return experience, steps

    def wait(self) -> None:
        """Let the running games end. No other thread then uses the agents until `take`."""
        if self._playing:
            self._playing[0].results()

    def stop(self) -> None:
        """Give up the running games. Afterwards no other thread uses the run's agents."""
        self._method.context.is_over.set()
        if self._playing:
            self._playing[0].abandon()
            self._playing = None

    def _begin(self, counters: Counters) -> tuple[Job[Any], int]:
        method, config, group = self._method, self._method.config, self._method.hardware.group
        weights = method.state.kept[ACTOR]
        games = schedule.games_in_update(config, counters, method.batches, group.size)
        older = [each for each in method.state.pool if each.step < weights.step]
        assignment = Assignment(games, weights, counters, older[-config.opponents.pool_size :])
        rng = np.random.default_rng([config.seed, _STREAM, counters.updates, group.rank])
        job = Job(lambda own: method.act(own, rng), [assignment])
        return job, games * group.size * schedule.board_of_update(config, counters).num_lines
