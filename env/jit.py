"""The one way in which this project compiles a function."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.registry import cpu_target

P = ParamSpec("P")
R = TypeVar("R")

KERNEL = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True}
"""Numba's options for no counting of references, no check for division by 0, and no way in from
Python. Such a function is quicker to run and to compile."""


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Compile with numba, cached on disk where some directory is writable.

    A compiled function may call only those in its own file: numba's cache does not notice when
    a callee in another file changes.
    """
    return compiled_with()(function)


def compiled_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """As `compiled`, for a function that makes no array, and that only compiled code calls.

    Its sums may be reordered for vector instructions.
    """
    return compiled_with(**KERNEL, fastmath={"reassoc"})(function)


def compiled_with(**options: Any) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """As `compiled`, with numba's options."""

    options |= {"nogil": True, "no_cfunc_wrapper": True}

    def compile_(function: Callable[P, R]) -> Callable[P, R]:
        try:
            decorate = numba.njit(cache=True, **options)
            return cast(Callable[P, R], decorate(function))
        except RuntimeError:  # numba found nowhere to keep its cache, as in a read-only container
            return cast(Callable[P, R], numba.njit(**options)(function))

    return compile_


def compiles_for(feature: str) -> bool:
    """Whether compiled code may use this feature of a processor, such as `avx512f`.

    Ask this, and never the machine itself. The cache is filed under what numba compiles for, so
    with `NUMBA_CPU_NAME=generic` unlike machines share it.
    """
    *_, features = cpu_target.target_context.codegen().magic_tuple()
    return f"+{feature}" in features.split(",")
