"""The errors that bad input raises. Each message is one line that names the cause."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"
"""Invisible characters that are part of the spelling of words in Indian scripts and Persian."""


class DoublecrossError(ValueError):
    """Input that the project refuses. The command line prints its message and exits."""


class BundleError(DoublecrossError):
    """A bundle that is damaged, altered or too new, or that this machine runs wrongly."""


class MoveError(DoublecrossError):
    """A question with no answer: an unknown bot, a bad position, lead or seed, or a game over."""


class NotationError(MoveError):
    """Text that does not name a board, a move or a position."""


class IllegalMoveError(MoveError):
    """A move that the rules forbid in this position."""


class BudgetError(DoublecrossError):
    """A position that is too large for the solver, or needs more work than it may do."""


class SolverMemoryError(DoublecrossError):
    """The machine will not give the solver the memory that it needs."""


class FailedError(DoublecrossError):
    """The work was done, and its result fails a test that was asked for."""


@contextmanager
def refusing_system_errors() -> Iterator[None]:
    """For the library's calls: a full disk or a forbidden directory is refused like bad input."""
    try:
        yield
    except BrokenPipeError:  # from a callback that prints, to a reader who has gone
        raise
    except OSError as error:
        raise DoublecrossError(describe(error)) from error


def describe(error: Exception) -> str:
    """An error's message. One from the system names its file, and not its number."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"cannot write {error.filename or 'the output or a cache'}: {error.strerror}"
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror


def quote(text: object, limit: int = 60) -> str:
    """Show a user's value in a message: on one line, and cut short if it is long."""
    try:
        shown = repr(text)
    except RecursionError:
        return "a value that is nested too deeply"
    return shown if len(shown) <= limit else f"{shown[: limit - 3]}..."


def printable(text: str) -> str:
    """A user's text, without the control characters that a terminal would act on."""
    return "".join(c if c.isprintable() or c in JOINERS else ascii(c)[1:-1] for c in text)
