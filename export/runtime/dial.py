"""The dial: a bot such as `level4.5`, which is a mix of two neighbours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .model import Model

_SETTING = re.compile(r"level *([0-9]{1,9}(?:[.,][0-9]{1,30})?)")


@dataclass(frozen=True)
class Mix:
    """Runs as a model does. `weight` is the upper one's share."""

    lower: Model
    upper: Model
    weight: float

    def close(self) -> None:
        self.lower.close()
        self.upper.close()

    def run(self, lines: NDArray[Any], lead: NDArray[Any]) -> NDArray[np.float32]:
        lower, upper = (
            each.run(lines, lead).astype(np.float64) for each in (self.lower, self.upper)
        )
        return ((1 - self.weight) * lower + self.weight * upper).astype(np.float32)


def parse_setting(name: str) -> float | None:
    match = _SETTING.fullmatch(name.strip().lower())
    return float(match[1].replace(",", ".")) if match else None


def weight_at(step: Sequence[float], fraction: float) -> float:
    """`step` has the weights at evenly spaced fractions, less the ends."""
    return float(np.interp(fraction, np.linspace(0, 1, len(step) + 2), [0, *step, 1]))


def read_dial(entry: Any, steps: int) -> tuple[tuple[float, ...], ...]:
    """Without one, every step is mixed by the fraction itself."""
    if entry in (None, []):
        return ((),) * steps
    if not (isinstance(entry, list) and len(entry) == steps and all(map(_rises, entry))):
        raise ValueError("its dial needs, for each step, weights that rise from 0 to 1")
    return tuple(map(tuple, entry))


def _rises(step: Any) -> bool:
    if not isinstance(step, list) or any(type(weight) not in (int, float) for weight in step):
        return False
    return all(low <= high for low, high in zip([0, *step], [*step, 1], strict=True))
