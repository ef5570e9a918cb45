"""Writing a file so that a crash loses nothing, and naming one that cannot be read."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

import safetensors
import safetensors.numpy

from doublecross.core.errors import DoublecrossError


class DamagedError(DoublecrossError):
    """A file that is not what it should be, as opposed to one that needs a later release."""


def write_atomically(
    path: Path, data: bytes | Iterable[bytes], previous: Path | None = None
) -> None:
    """Afterwards `path` holds either all of `data` or whatever it held before.

    Given `previous`, the old contents move there once the new ones are on disk. A crash between
    the two renames leaves only `previous`.
    """
    partial = path.with_name(f".{path.name}.partial")
    try:
        with naming(path), partial.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        if previous and path.exists():
            path.replace(previous)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A write to an open file fails without that file's name, so give the error this one."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def check_writable(directory: Path) -> None:
    """Find out before the work that its result can be written. Nothing is left behind."""
    nearest = next(each for each in (directory, *directory.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise DoublecrossError(f"cannot create {directory}: {nearest} is a file")
    try:
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise DoublecrossError(f"cannot write to {directory}: {error.strerror}") from None


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn what a missing or damaged file raises into one line that names it.

    A `TypeError` or a `KeyError` is a bug, and passes: check a document with `validated` first.
    """
    try:
        yield
    except DoublecrossError as error:
        raise DoublecrossError(f"cannot use the {kind} {path}: {error}") from None
    except OSError as error:
        cause = error.strerror or "it is missing, or is not a file"
        raise DoublecrossError(f"cannot read the {kind} {path}: {cause}") from None
    except MemoryError:
        raise DoublecrossError(
            f"cannot read the {kind} {path}: it does not fit in memory"
        ) from None
    except (RecursionError, ValueError, safetensors.SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise DamagedError(f"{path} is damaged or is not a {kind}: {cause}") from None
