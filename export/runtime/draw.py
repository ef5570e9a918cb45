"""Drawing one line from a bot's probabilities."""

from hashlib import sha256
from random import SystemRandom
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.checks import exact_integer
from ...core.rules import Position

_UNSEEDED = SystemRandom()  # unaffected by a fork, or by the caller's own seeding


def draw(probs: NDArray[np.floating[Any]], position: Position, seed: int | None) -> int:
    """The first line at which the running sum of `probs` `[L]` passes a uniform share of it all.

    The share comes from the position as well as the seed: one number for a whole game would make a
    bot always lucky or always unlucky.
    """
    share = _UNSEEDED.random() if seed is None else uniform(position, seed)
    running = probs.cumsum(dtype=np.float64)
    return int((running > share * running[-1]).argmax())


def uniform(position: Position, seed: int) -> float:
    text = f"{exact_integer('seed', seed)}:{position}"
    return int.from_bytes(sha256(text.encode()).digest()[:6], "big") / 2**48
