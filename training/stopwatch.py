"""Where the time goes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Stopwatch:
    """Threads may time their phases at once, so the shares can add up to more than 1."""

    def __init__(self) -> None:
        self._seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def __call__(self, phase: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self._seconds[phase] += perf_counter() - start

    def shares(self, seconds: float) -> dict[str, float]:
        """Each phase's share of so many seconds."""
        return {phase: own / seconds for phase, own in self._seconds.copy().items()}
