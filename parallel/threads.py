"""Work in pieces, which any idle thread may take.

The pieces are cut without regard to the number of threads, and their results come back in order.
So that number changes only how long the work takes.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_HELPERS: ContextVar[Sequence[Executor]] = ContextVar("helpers", default=())


@contextmanager
def helper_threads(count: int) -> Iterator[None]:
    """Within this, so many further threads take pieces of work. With 0, the caller does it all."""
    helpers: list[Executor] = []
    pool = ThreadPoolExecutor(count or 1, "doublecross", _HELPERS.set, (helpers,))
    helpers += [pool] * count
    token = _HELPERS.set(helpers)
    try:
        yield
    finally:
        _HELPERS.reset(token)
        helpers.clear()
        pool.shutdown(wait=False, cancel_futures=True)


class Job(Generic[R]):
    """`work(piece)` for each piece. Helpers begin at once, and take jobs in the order made."""

    def __init__(
        self, work: Callable[[T], R], pieces: Iterable[T], helpers: int | None = None
    ) -> None:
        self._work, self._left, self._done = work, deque(enumerate(pieces)), dict[int, R]()
        wanted = len(self._left) if helpers is None else helpers
        pools = _HELPERS.get()[:wanted]
        self._offers = [pool.submit(self._take_pieces, _HELPERS.get) for pool in pools]

    def results(self) -> list[R]:
        """Do the pieces that nobody has taken, and wait for the others. It raises their errors."""
        self._take_pieces()
        for offer in self._offers:
            if not offer.cancel():  # never wait for a helper that is busy with another job
                offer.result()
        return [self._done[number] for number in range(len(self._done))]

    def abandon(self) -> None:
        """Drop the pieces that nobody has taken, and wait for the others, ignoring their errors."""
        self._left.clear()
        with suppress(Exception):
            self.results()

    def _take_pieces(self, goes_on: Callable[[], object] = lambda: True) -> None:
        """A helper stops once `helper_threads` has ended, so that an error does not wait for it."""
        while self._left and goes_on():
            try:
                number, piece = self._left.popleft()
            except IndexError:  # another thread took the last
                return
            self._done[number] = self._work(piece)


def in_parallel(work: Callable[[T], R], pieces: Sequence[T]) -> list[R]:
    """`work(piece)` for each piece, by this thread and any helpers that are idle."""
    return Job(work, pieces, len(pieces) - 1).results()
