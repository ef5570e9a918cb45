"""The checks that the library's calls make of their numbers."""

import math
import re
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from .errors import DoublecrossError, MoveError, quote

MAX_SEED = 2**63 - 1


def check_range(
    key: str, value: object, low: float, high: float = math.inf, *, open_low: bool = False
) -> None:
    """Refuse a value outside `low` to `high`, or one that is not finite, by naming its key."""
    if not isinstance(value, Real):
        raise DoublecrossError(f"{key} must be a number, got {quote(value)}")
    if bounds := missed_bounds(value, low, high, open_low):
        raise DoublecrossError(f"{key} must be {bounds}, got {value}")


def missed_bounds(value: Any, low: float, high: float, open_low: bool) -> str | None:
    """None if the number is in the range, and otherwise the range in words."""
    above = value > low if open_low else value >= low
    if above and value <= high and value != math.inf:
        return None
    lower = f"{'above' if open_low else 'at least'} {low:,}"
    return f"{lower} and finite" if high == math.inf else f"{lower} and at most {high:,}"


def whole_number(key: str, value: float, low: int, high: int) -> int:
    """As `check_range`, for a count. It may be written `1e4`, or be one of NumPy's."""
    check_range(key, value, low, high)
    if value != int(value):
        raise DoublecrossError(f"{key} must be a whole number, got {value}")
    return int(value)


def exact_integer(name: str, value: object) -> int:
    """An integer of up to 64 bits, signed or not, or a float that holds one exactly."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        if -(2**63) <= int(value) < 2**64:
            return int(value)
        raise MoveError(f"{name} must fit in 64 bits")
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if number.is_integer() and abs(number) < 2**53:
            return int(number)
    raise MoveError(f"{name} must be a whole number, got {quote(value)}")


def read_number(text: str) -> float:
    """For JSON's `parse_float`: 5.0 is 5, as JavaScript reads it and as data frames mean it.

    A number that is too large to be exact stays a float, since it may have lost digits.
    """
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def read_count(text: str) -> int | None:
    """A whole number as people type one: `1000`, `1,000`, `1_000`, `1e3` or `2.5e6`."""
    text = text.strip()
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+", text):
        text = text.replace(",", "")
    # `1.000` is a thousand to some people and one to others.
    if not re.fullmatch(r"[+-]?\d[\d_]{0,40}(\.0|(\.\d{1,40})?e\+?\d{1,2})?", text, re.I):
        return None
    number = Fraction(text.replace("_", ""))
    return int(number) if number.denominator == 1 else None
