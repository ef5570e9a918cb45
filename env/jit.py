"""The one way in which this project compiles a function."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Compile with numba, cached on disk where some directory is writable.

    A compiled function may call only those in its own file: numba's cache does not notice when
    a callee in another file changes.
    """
    try:
        return cast(Callable[P, R], numba.njit(function, cache=True, nogil=True))
    except RuntimeError:  # numba found nowhere to keep its cache, as in a read-only container
        return cast(Callable[P, R], numba.njit(function, nogil=True))
