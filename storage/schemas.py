"""Checking configs and stored documents against their declared types, with pydantic.

It is imported late, because it is slow to load and many commands need none of it.
"""

import math
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import Annotated, Any, TypeVar, cast

import numpy as np

from doublecross.core.checks import missed_bounds
from doublecross.core.errors import DoublecrossError, quote

T = TypeVar("T")


class InvalidError(ValueError):
    """A value that is not of its declared type. `reading` takes it for a damaged file."""

    def __init__(self, message: str, fault: str = "") -> None:
        super().__init__(message)
        self.fault = fault or message


@dataclass(frozen=True)
class Range:
    """In `Annotated`: the number is finite, and within these bounds."""

    low: float
    high: float = math.inf
    open_low: bool = False

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import AfterValidator

        return AfterValidator(self._check).__get_pydantic_core_schema__(source, handler)

    def _check(self, value: float | None) -> float | None:
        if value is not None and (
            bounds := missed_bounds(value, self.low, self.high, self.open_low)
        ):
            raise InvalidError(f"must be {bounds}")
        return value


@dataclass(frozen=True)
class Holding:
    """In `Annotated`: the dict has the keys of this `TypedDict`, and keeps any others."""

    keys: Any

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import WrapValidator

        def keep_the_rest(entry: Any, check: Any) -> Any:
            checked = check(entry)
            return entry | checked

        return WrapValidator(keep_the_rest).__get_pydantic_core_schema__(self.keys, handler)


@dataclass(frozen=True)
class Whole:
    """In `Annotated`: the dataclass is stored with all its fields, so no default fills a gap."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import BeforeValidator

        def check(entry: object) -> object:
            names = [field.name for field in fields(source)]
            if isinstance(entry, dict) and not entry.keys() >= set(names):
                raise InvalidError(f"must have {', '.join(names)}")
            return entry

        return BeforeValidator(check).__get_pydantic_core_schema__(source, handler)


Share = Annotated[float, Range(0, 1)]
Count = Annotated[int, Range(0, 2**63)]
Number = Annotated[float, Range(-(10**12), 10**12)]


def validated(kind: type[T], value: object, key: str = "") -> T:
    """The value as that type. A dataclass is built from a dict, whose other keys are ignored."""
    from pydantic import ValidationError

    try:
        found: T = _adapter(cast(Any, kind)).validate_python(value)
    except ValidationError as failure:
        error = failure.errors()[0]
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, DoublecrossError):  # from a dataclass's own checks
            raise cause from None
        where = ".".join(str(part) for part in (key, *error["loc"]) if part != "")
        if error["type"] == "missing":
            raise InvalidError(f"it has no {quote(where)}") from None
        fault = str(cause or error["msg"].removeprefix("Input "))
        raise InvalidError(f"{where or 'it'} {fault}, got {quote(error['input'])}", fault) from None
    return found


def conform(config: Any, prefix: str = "") -> None:
    """Give a frozen config's fields their declared types, or refuse one by naming its key."""
    for field in fields(config):
        kind: Any = field.type
        key, value = prefix + field.name, getattr(config, field.name)
        if isinstance(kind, type) and is_dataclass(kind):
            if not isinstance(value, kind):
                raise DoublecrossError(f"{key} must be a {kind.__name__}, got {quote(value)}")
            continue
        try:
            plain = value.item() if isinstance(value, np.generic) else value
            object.__setattr__(config, field.name, validated(kind, plain, key))
        except InvalidError as error:
            raise DoublecrossError(f"{key} {error.fault}, got {quote(value)}") from None


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
