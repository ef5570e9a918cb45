"""The checks that configs and the library's calls make of their values."""

import math
import re
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import DoublecrossError, MoveError, quote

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


def conform(config: Any, prefix: str = "") -> None:
    """Give a frozen config's fields their declared types, or refuse one by naming its key."""
    from pydantic import ValidationError  # late, because few commands make a config

    for field in fields(config):
        key, value = prefix + field.name, getattr(config, field.name)
        if isinstance(field.type, type) and is_dataclass(field.type):
            if not isinstance(value, field.type):
                raise DoublecrossError(f"{key} must be a {field.type.__name__}, got {quote(value)}")
            continue
        try:
            plain = value.item() if isinstance(value, np.generic) else value
            object.__setattr__(config, field.name, _adapter(field.type).validate_python(plain))
        except ValidationError as error:
            cause = error.errors()[0]["msg"].removeprefix("Input ")
            raise DoublecrossError(f"{key} {cause}, got {quote(value)}") from None


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
