"""A player that makes some of its moves at random."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.scripted import SCRIPTED
from doublecross.env import Agent, Positions


@dataclass(frozen=True)
class CarelessAgent:
    """Plays as `agent` does, except for a share `lapses` of its moves, which are random."""

    agent: Agent
    lapses: float

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        careful, careless = self.agent.act(positions, rng), SCRIPTED["random"].act(positions, rng)
        return np.where(rng.random(len(positions)) < self.lapses, careless, careful)


CARELESS = CarelessAgent(SCRIPTED["medium"], 0.3)
