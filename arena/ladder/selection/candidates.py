"""The checkpoints that a ladder may be built from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.runs import find_runs, whole_checkpoints
from doublecross.env import Board, DoublecrossError

SHARP = 0.3
"""Where every checkpoint starts. At 1, training's entropy bonus shows as blunders, and a level
should be weak for what it has not learned. This is still warm enough to vary its games."""


@dataclass(frozen=True)
class Candidate:
    """A checkpoint at some temperature. Two are equal if they are the same bot."""

    agent: NeuralAgent = field(compare=False)
    run: str = field(compare=False)
    fingerprint: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "fingerprint", self.agent.fingerprint)

    @property
    def step(self) -> int:
        return self.agent.weights.step

    def at(self, temperature: float) -> "Candidate":
        return replace(self, agent=self.agent.at(round(temperature, 3)))


def load_candidates(runs: Sequence[Path], board: Board | None = None) -> list[Candidate]:
    """Every checkpoint of the runs, which must share one board: `board`, if it is given."""
    candidates, names = [], []
    for run in dict.fromkeys(run.resolve() for run in find_runs(runs)):
        names.append(run.name)
        name = run.name if (count := names.count(run.name)) == 1 else f"{run.name} #{count}"
        whole = [weights for _, weights in whole_checkpoints(run)]
        candidates += [Candidate(NeuralAgent(weights, SHARP), name) for weights in reversed(whole)]
    boards = {candidate.agent.weights.board: candidate.run for candidate in candidates}
    if len(boards := boards | ({board: "the ladder"} if board else {})) > 1:
        listed = ", ".join(f"{run} on {board}" for board, run in boards.items())
        raise DoublecrossError(f"a ladder is for one board, but these differ: {listed}")
    return candidates
