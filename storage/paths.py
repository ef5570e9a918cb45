"""Paths as callers give them."""

import os
from collections.abc import Iterable
from pathlib import Path

from doublecross.core.errors import DoublecrossError, quote

AnyPath = str | os.PathLike[str]


def user_path(path: AnyPath) -> Path:
    """A path as typed. The shell leaves `~` alone inside quotes and after `=`."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise DoublecrossError(f"expected a path, got {quote(path)}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib raises on an unknown `~name`)


def user_paths(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    """Several paths, or one."""
    if isinstance(paths, str | os.PathLike) or not isinstance(paths, Iterable):
        return [user_path(paths)]
    return [user_path(path) for path in paths]
