"""A player that mixes several policies."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.policy import sample
from doublecross.agents.protocols import RatedPolicy
from doublecross.env import Agent, Board, Positions
from doublecross.storage import digest

P = TypeVar("P", bound=RatedPolicy)


@dataclass(frozen=True)
class Mixture(Generic[P]):
    """One draw from a weighted mean of policies. The shares add up to 1."""

    parts: tuple[P, ...]
    shares: tuple[float, ...]
    home: Board | None = None

    @classmethod
    def between(
        cls, lower: "P | Mixture[P]", upper: "P | Mixture[P]", weight: float, home: Board | None
    ) -> "Mixture[P]":
        """`upper` has the share `weight`. If both are mixes, a part of both is counted once."""
        parts: dict[str, P] = {}
        shares: dict[str, float] = {}
        for whole, outer in (lower, 1 - weight), (upper, weight):
            mix = whole if isinstance(whole, Mixture) else Mixture((whole,), (1.0,))
            for part, share in zip(mix.parts, mix.shares, strict=True):
                parts[part.fingerprint] = part
                shares[part.fingerprint] = min(shares.get(part.fingerprint, 0) + outer * share, 1)
        return cls(tuple(parts.values()), tuple(shares.values()), home)

    @property
    def fingerprint(self) -> str:
        return digest([*(part.fingerprint for part in self.parts), *self.shares[1:]])

    def probabilities(self, positions: Positions) -> NDArray[np.float32]:
        pairs = zip(self.parts, self.shares, strict=True)
        mean = sum(share * part.probabilities(positions) for part, share in pairs)
        return np.asarray(mean, np.float32)

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        return sample(self.probabilities(positions), rng)


def quickened(agent: Agent) -> Agent:
    """An equal player that runs only one network for each move. Its seeded games differ."""
    return _Quick(agent) if isinstance(agent, Mixture) else agent


@dataclass(frozen=True)
class _Quick:
    """A mix that draws one of its parts at random for each move, and lets that part choose."""

    mix: Mixture[Any]

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        edges, lines = np.cumsum(self.mix.shares[:-1]), np.empty(len(positions), np.int64)
        choosers = edges.searchsorted(rng.random(len(positions)), side="right")
        for number, part in enumerate(self.mix.parts):
            if (own := choosers == number).any():
                size = positions.rows, positions.cols
                lines[own] = part.act(
                    Positions(*size, positions.lines[own], positions.lead[own]), rng
                )
        return lines
