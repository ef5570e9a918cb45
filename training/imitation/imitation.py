"""What the two kinds of imitation share."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from doublecross.storage import Document
from doublecross.training import schedule
from doublecross.training.descent import descend
from doublecross.training.imitation.examples import Examples, losses
from doublecross.training.method import Method, Scalars, Workshop
from doublecross.training.run.state import BEST


class Imitation(Method):
    def __init__(self, shop: Workshop, source: str) -> None:
        super().__init__(shop)
        self.state.imitates = source
        if not self.state.counters.step:
            self.state.temperature = 1.0  # until it is fitted

    @abstractmethod
    def settle(self) -> Document:
        """Choose its weights and its temperature, and compare it with its source."""

    def study(self, moves: int, draw: Callable[[int], Examples]) -> Scalars:
        """Learn from about so many moves, a minibatch at a time."""
        config, state, hardware, history = self.config, self.state, self.hardware, []
        steps = max(round(moves / hardware.minibatch), 1)
        with self.stopwatch("learning"):
            for _ in range(steps):
                batch = draw(max(moves // steps, 1))
                policy, loss = losses(
                    state.network, self.board, batch, config.ppo.win_reward, hardware.mixed
                )
                history.append((policy.item(), descend(state, loss, config, hardware.team).item()))
        scalars = dict(
            zip(("loss/policy", "loss/total"), np.mean(history, axis=0).tolist(), strict=True)
        )
        return scalars | {"schedule/learning_rate": schedule.learning_rate(config, state.counters)}

    @property
    def is_unfinished(self) -> bool:
        return bool(self.state.notes.get("finished_at") != self.state.counters.step)

    def finish(self) -> None:
        state = self.state
        found = self.settle()
        summary = {"source": state.imitates, "temperature": state.temperature}
        state.notes |= {"imitation": summary | found, "finished_at": state.counters.step}
        state.kept[BEST] = state.weights(self.board)
