"""The dial: a bot such as `level4.5`, which is a mix of two neighbouring levels.

A dial has, for each step between levels, the upper one's weights at evenly spaced fractions of the
step, less the 0 and the 1 at the ends.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

Dial = Sequence[Sequence[float]]

_SETTING = re.compile(r"level *([0-9]{1,9}(?:[.,][0-9]{1,30})?)")


def parse_setting(name: str) -> float | None:
    """The number in `level4.5` or `Level 4,5`."""
    match = _SETTING.fullmatch(name.strip().lower())
    return float(match[1].replace(",", ".")) if match else None


def upper_weight(dial: Dial, setting: float) -> float:
    """At a setting between two levels, the upper one's share. With no dial it is the fraction."""
    step = dial[int(setting) - 1] if dial else ()
    return float(np.interp(setting % 1, np.linspace(0, 1, len(step) + 2), [0, *step, 1]))


def read_dial(entry: Any, levels: int) -> list[list[float]]:
    """A stored dial, which may be left out. A bad one is a `ValueError`."""
    if entry in (None, []):
        return []
    if not (isinstance(entry, list) and len(entry) == levels - 1 and all(map(_rises, entry))):
        raise ValueError("its dial needs, for each step, weights that rise from 0 to 1")
    return entry


def _rises(step: Any) -> bool:
    if not isinstance(step, list) or any(type(weight) not in (int, float) for weight in step):
        return False
    return all(low <= high for low, high in zip([0, *step], [*step, 1], strict=True))
