"""Threads that help with a pass whenever they have nothing else to do."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_HELPERS: ContextVar[Sequence[Executor]] = ContextVar("helpers", default=())


@contextmanager
def helped_by(threads: Executor, count: int) -> Iterator[None]:
    """Within this, passes may use so many of these threads."""
    token = _HELPERS.set([threads] * count)
    try:
        yield
    finally:
        _HELPERS.reset(token)


def share_out(work: Callable[[int, int], T], ranges: Sequence[tuple[int, int]]) -> list[T]:
    """The result for each range. It never waits for a thread that is busy with something else."""
    left, done = deque(ranges), {}

    def take_turns() -> None:
        while left:
            try:
                own = left.popleft()
            except IndexError:  # another thread took the last
                return
            done[own] = work(*own)

    offers = [threads.submit(take_turns) for threads in _HELPERS.get()[: len(ranges) - 1]]
    take_turns()
    for offer in offers:
        if not offer.cancel():
            offer.result()
    return [done[each] for each in ranges]
