"""Reviews and searches, which take a second or so each. Plain moves must never wait for them."""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect

from .caller import current_address, hung_up

MOST_IN_HAND = 8  # so that the last waits some ten seconds
RETRY_SECONDS = 2
# More niceness would starve a lane wherever other programs keep the cores busy.
SEARCH_NICENESS, COACH_NICENESS = 1, 4

T = TypeVar("T")


class BusyError(Exception):
    """Too many are waiting."""


@dataclass(eq=False)
class _Job:
    work: Callable[[], Any]
    outcome: "asyncio.Future[Any]"


class SlowLane:
    """A queue of slow jobs, with one thread to run them. Call it in a request's task.

    Addresses take turns. One address may fill the queue while nobody else wants it. Its last job is
    then dropped for each new caller who has fewer jobs waiting.
    """

    def __init__(self, what: str, niceness: int) -> None:
        self._busy = f"{MOST_IN_HAND} {what} are waiting: ask again soon"
        self._thread = ThreadPoolExecutor(1, initializer=_give_way, initargs=(niceness,))
        self._queues: dict[str, list[_Job]] = {}  # by address, in the order of their turns
        self._running: _Job | None = None

    async def run(self, work: Callable[..., T], *arguments: object) -> T:
        """Raises `ClientDisconnect` if the caller goes. Work that has not begun is then dropped."""
        address = current_address()
        self._make_room(address)
        outcome = asyncio.get_running_loop().create_future()
        job, gone = _Job(partial(work, *arguments), outcome), asyncio.create_task(hung_up())
        self._queues.setdefault(address, []).append(job)
        self._start_next()
        try:
            await asyncio.wait([outcome, gone], return_when=asyncio.FIRST_COMPLETED)
            if not outcome.done():
                raise ClientDisconnect
            found: T = outcome.result()
            return found
        finally:
            gone.cancel()
            if outcome.cancel() and job is not self._running:
                self._remove(address, job)

    def _make_room(self, address: str) -> None:
        if sum(map(len, self._queues.values())) < MOST_IN_HAND:
            return
        longest = max(self._queues.values(), key=len)
        if len(longest) <= len(self._queues.get(address, ())) + 1:
            raise BusyError(self._busy)
        longest.pop().outcome.set_exception(BusyError(self._busy))

    def _start_next(self) -> None:
        """The job keeps its place until the thread is free, even if its caller goes."""
        if self._running is None and self._queues:
            address, (job, *_) = next(iter(self._queues.items()))
            self._running = job
            ended = asyncio.wrap_future(self._thread.submit(job.work))
            ended.add_done_callback(partial(self._finish, address, job))

    def _finish(self, address: str, job: _Job, ended: "asyncio.Future[Any]") -> None:
        error = ended.exception()
        if not job.outcome.cancelled():
            job.outcome.set_exception(error) if error else job.outcome.set_result(ended.result())
        self._queues[address] = self._queues.pop(address)  # its next turn comes last
        self._remove(address, job)
        self._running = None
        self._start_next()

    def _remove(self, address: str, job: _Job) -> None:
        self._queues[address].remove(job)
        if not self._queues[address]:
            del self._queues[address]


def _give_way(niceness: int) -> None:
    if sys.platform == "linux":  # elsewhere it would slow the whole process, and not this thread
        os.nice(niceness)
