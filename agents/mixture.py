"""A player between two others."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.policy import sample
from doublecross.agents.protocols import RatedPolicy
from doublecross.env import Board, Positions
from doublecross.storage import digest


@dataclass(frozen=True)
class Mixture:
    """One draw from the two policies' mean, in which `upper` has the share `weight`."""

    lower: RatedPolicy
    upper: RatedPolicy
    weight: float
    home: Board | None = None

    @property
    def fingerprint(self) -> str:
        return digest([self.lower.fingerprint, self.upper.fingerprint, self.weight])

    def probabilities(self, positions: Positions) -> NDArray[np.float32]:
        lower, upper = self.lower.probabilities(positions), self.upper.probabilities(positions)
        return ((1 - self.weight) * lower + self.weight * upper).astype(np.float32)

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        return sample(self.probabilities(positions), rng)
