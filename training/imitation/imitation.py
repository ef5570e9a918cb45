"""What the two kinds of imitation share."""

from abc import abstractmethod

from doublecross.agents.network.fused.passes import Term
from doublecross.storage import Document
from doublecross.training import schedule
from doublecross.training.descent import means
from doublecross.training.method import Context, Experience, Method, Scalars
from doublecross.training.run.state import BEST


class Imitation(Method[Experience]):
    def __init__(self, context: Context, source: str) -> None:
        super().__init__(context)
        self.state.imitates = source
        if not self.state.counters.step:
            self.state.temperature = 1.0  # until it is fitted

    @abstractmethod
    def settle(self) -> Document:
        """Choose its weights and its temperature, and compare it with its source."""

    def study(self, term: Term) -> Scalars:
        """Learn from these examples, a minibatch at a time."""
        size = min(self.hardware.group.gather(len(term.positions)))
        with self.stopwatch("learning"):
            figures = self.descent.epoch([term], max(round(size / self.minibatch), 1))
        rate = schedule.learning_rate(self.config, self.state.counters)
        return means(figures) | {"schedule/learning_rate": rate}

    @property
    def is_unfinished(self) -> bool:
        return bool(self.state.notes.get("finished_at") != self.state.counters.step)

    def finish(self) -> None:
        state = self.state
        found = self.settle()
        summary = {"source": state.imitates, "temperature": state.temperature}
        state.notes |= {"imitation": summary | found, "finished_at": state.counters.step}
        state.kept[BEST] = state.weights(self.board)
