"""The checkpoints that a ladder may be built from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from doublecross.agents.neural import NeuralAgent
from doublecross.agents.runs import require_checkpoints
from doublecross.agents.weights import Weights
from doublecross.env import DoublecrossError


@dataclass(frozen=True, eq=False)
class Candidate:
    """A checkpoint at some temperature, and the run that it is from."""

    agent: NeuralAgent
    run: Path

    def at(self, temperature: float) -> "Candidate":
        return replace(self, agent=self.agent.at(round(temperature, 3)))


def load_candidates(runs: Sequence[Path]) -> list[Candidate]:
    """Every checkpoint of the runs, which must share one board."""
    candidates = [
        Candidate(NeuralAgent(Weights.load(path)), run)
        for run in dict.fromkeys(run.resolve() for run in runs)
        for path in require_checkpoints(run).values()
    ]
    boards = {candidate.agent.weights.board: candidate.run for candidate in candidates}
    if len(boards) > 1:
        listed = ", ".join(f"{run.name} on {board}" for board, run in boards.items())
        raise DoublecrossError(f"a ladder is for one board, but the runs differ: {listed}")
    return candidates
