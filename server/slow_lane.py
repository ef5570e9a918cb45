"""Reviews and searches, which take a second or so each. Plain moves must never wait for them."""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

MOST_IN_HAND = 8  # so that the last waits some ten seconds
RETRY_SECONDS = 2
_NICENESS = 4  # more would starve reviews wherever other programs keep the cores busy

T = TypeVar("T")


class BusyError(Exception):
    """Too many are waiting."""


class SlowLane:
    """One thread, whose solver and network free the interpreter. Call it from the event loop."""

    def __init__(self) -> None:
        self._thread, self._in_hand = ThreadPoolExecutor(1, initializer=_give_way), 0

    async def run(self, job: Callable[..., T], *arguments: object) -> T:
        if self._in_hand >= MOST_IN_HAND:
            raise BusyError(f"{MOST_IN_HAND} reviews and searches are waiting: ask again soon")
        self._in_hand += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(job, *arguments))
        finally:
            self._in_hand -= 1


def _give_way() -> None:
    if sys.platform == "linux":  # elsewhere it would slow the whole process, and not this thread
        os.nice(_NICENESS)
