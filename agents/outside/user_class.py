"""`py:module:attribute`: a user's own agent, which runs inside this process."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn, cast

import numpy as np

from doublecross.agents.outside.outsider import NoMoveError, Outsider, checked
from doublecross.agents.protocols import HasProbabilities
from doublecross.core.errors import DoublecrossError, quote
from doublecross.env import Agent, Positions
from doublecross.env.engine import as_moves


class _Overdue(BaseException):
    """Not an `Exception`, so that the agent's own handlers let it through."""


class UserClass(Outsider):
    games_at_once = 64

    def __init__(self, target: str, seconds: float) -> None:
        super().__init__(f"py:{target}", seconds)
        self._target = target
        if isinstance(_load(target), HasProbabilities):
            self.probabilities = partial(_probabilities, target)

    def attempt(self, positions: Positions, rng: np.random.Generator) -> list[int | NoMoveError]:
        if not len(positions):
            return []
        own = np.random.default_rng(rng.integers(2**63))
        try:
            return self._ask(positions, slice(None), own)
        except NoMoveError as failure:
            if len(positions) == 1:
                return [failure]
        # One at a time, so that only the games in which it fails are lost.
        answers: list[int | NoMoveError] = []
        for game in range(len(positions)):
            try:
                answers += self._ask(positions, slice(game, game + 1), own)
            except NoMoveError as failure:
                answers.append(failure)
        return answers

    def _ask(self, every: Positions, which: slice, rng: np.random.Generator) -> list[Any]:
        agent, lines = _load(self._target), every.lines[which]
        copy = Positions(every.rows, every.cols, lines.copy(), every.lead[which].copy())
        try:
            with redirect_stdout(sys.stderr), _time_limit(self.seconds * len(lines)):
                answer = agent.act(copy, rng)
        except _Overdue:
            raise self.stalled() from None
        except (Exception, SystemExit) as error:
            raise NoMoveError(f"crashed: {quote(error, 200)}") from None
        try:
            return list(map(checked, as_moves(answer, len(lines)).tolist(), lines))
        except ValueError:
            raise NoMoveError(f"returned nonsense: {quote(answer)}") from None


def import_target(target: str) -> object:
    """What `module:attribute` names. The module may be in the current directory."""
    module, _, attribute = target.partition(":")
    if not (module and attribute):
        raise DoublecrossError(f"expected py:module:attribute, got {quote('py:' + target)}")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    module = module.removesuffix(".py").removeprefix("./").replace("/", ".")
    with _loading(target):
        return resolve_name(f"{module}:{attribute}")


@contextmanager
def _loading(target: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        raise DoublecrossError(f"cannot load py:{target}: {quote(error, 200)}") from None


@lru_cache
def _load(target: str) -> Agent:
    """The attribute if it is an agent, or else what calling it gives. Once in each process."""
    found = import_target(target)
    if callable(found) and (isinstance(found, type) or not isinstance(found, Agent)):
        with _loading(target):
            found = found()
    if not isinstance(found, Agent):
        raise DoublecrossError(f"py:{target} is not an agent: it has no act(positions, rng)")
    return found


def _probabilities(target: str, positions: Positions) -> Any:
    """The agent is looked up by name, so that a copy in another process asks its own."""
    return cast(HasProbabilities, _load(target)).probabilities(positions)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Raise `_Overdue` after `seconds`, where that can be done: in a POSIX main thread."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def overdue(*_: object) -> NoReturn:
        raise _Overdue

    usual = signal.signal(signal.SIGALRM, overdue)
    running = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *running)
        signal.signal(signal.SIGALRM, usual)
