"""The checks that configs and the library's calls make of their values."""

import math
from numbers import Real

from doublecross.env.errors import DoublecrossError, quote

MAX_SEED = 2**63 - 1


def check_range(
    key: str, value: float, low: float, high: float = math.inf, *, open_low: bool = False
) -> None:
    """Refuse a value outside `low` to `high`, or one that is not finite, by naming its key."""
    if not isinstance(value, Real):
        raise DoublecrossError(f"{key} must be a number, got {quote(value)}")
    above = value > low if open_low else value >= low
    if above and value <= high and value != math.inf:
        return
    bounds = f"{'above' if open_low else 'at least'} {low:,}"
    bounds += " and finite" if high == math.inf else f" and at most {high:,}"
    raise DoublecrossError(f"{key} must be {bounds}, got {value}")


def whole_number(key: str, value: float, low: int, high: int) -> int:
    """As `check_range`, for a count. It may be written `1e4`, or be one of NumPy's."""
    check_range(key, value, low, high)
    if value != int(value):
        raise DoublecrossError(f"{key} must be a whole number, got {value}")
    return int(value)
