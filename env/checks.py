"""The range check that every config uses."""

import math

from doublecross.env.errors import DoublecrossError


def check_range(
    key: str, value: float, low: float, high: float = math.inf, *, open_low: bool = False
) -> None:
    """Refuse a value outside `low` to `high`, or one that is not finite, by naming its key."""
    above = value > low if open_low else value >= low
    if above and value <= high and value != math.inf:
        return
    bounds = f"{'above' if open_low else 'at least'} {low:,}"
    bounds += " and finite" if high == math.inf else f" and at most {high:,}"
    raise DoublecrossError(f"{key} must be {bounds}, got {value}")
