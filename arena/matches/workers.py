"""Running tasks on every core, with results in order and the same as on one core.

The pool is joblib's, which never runs the caller's main module again, and can send a class that was
defined there. `joblib.Parallel` would run ahead of a slow consumer without limit, and keep its
processes afterwards, so its executor is used directly.
"""

import os
import re
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing import Pipe, resource_tracker
from time import monotonic
from typing import Any, Self, TypeVar

import cloudpickle

from doublecross.env import DoublecrossError
from doublecross.env.checks import whole_number

MAX_WORKERS = 1024

_SECONDS_ALONE = 2.0  # about what starting a worker costs, so a short job starts none
_TASKS_AHEAD = 4  # for each worker
_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    # Or glibc gives each large tensor back to the kernel, to fault it in again at once.
    "MALLOC_TRIM_THRESHOLD_": str(512 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}

T = TypeVar("T")


class Workers:
    """Up to `count` processes, by default one for each usable core. Use it in a `with`."""

    def __init__(self, count: int | None = None) -> None:
        if count is None:
            from joblib import cpu_count  # it knows of affinity and containers' quotas

            count = min(cpu_count(), MAX_WORKERS)
        self.count = whole_number("workers", count, 1, MAX_WORKERS)
        self._alone = 0.0
        self._pool: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            for end in self._lifeline:
                end.close()

    def map(self, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
        """The result of each task. Only a few are run ahead, so `tasks` may be endless."""
        running: deque[Future[T]] = deque()
        try:
            for task in tasks:
                if self.count == 1 or self._alone < _SECONDS_ALONE:
                    started, result = monotonic(), _on_one_thread(task)
                    self._alone += monotonic() - started
                    yield result
                    continue
                running.append(self._submit(task))
                if len(running) >= _TASKS_AHEAD * self.count:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor as error:
            status = re.search(r"exit codes.*?\((-?[0-9]+)\)", str(error))
            cause = "could not be given its task; use one worker"
            if status:
                cause = f"died with status {status[1]}; if memory ran out, use fewer workers"
            raise DoublecrossError(f"a worker process {cause}") from error

    def _submit(self, task: Callable[[], T]) -> Future[T]:
        if self._pool is None:
            from joblib.externals.loky import ProcessPoolExecutor

            self._lifeline = Pipe(duplex=False)
            self._pool = ProcessPoolExecutor(
                self.count,
                initializer=_set_up_worker,
                initargs=(self._lifeline[0], "torch" in sys.modules),
                env=_ENVIRONMENT,
            )
        with _ctrl_c_held():
            future: Future[T] = self._pool.submit(task)
        return future


def can_send(item: object) -> bool:
    """Whether a worker can be given a copy. It cannot, of an open file or a lock."""
    try:
        cloudpickle.dumps(item)
    except Exception:  # an object's own `__reduce__` may raise anything
        return False
    return True


def _on_one_thread(task: Callable[[], T]) -> T:
    """As a worker would run it: on more threads, torch may round differently."""
    torch = sys.modules.get("torch")
    if torch is None:
        return task()
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        return task()
    finally:
        torch.set_num_threads(usual)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A process started here never gets the terminal's Ctrl-C, which is ours to handle."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it would let the signal through again
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _set_up_worker(lifeline: Any, with_torch: bool) -> None:
    def leave_with_the_caller() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()  # nothing is ever sent: it ends when the caller does, even by SIGKILL
        os._exit(0)

    threading.Thread(target=leave_with_the_caller, daemon=True).start()
    os.dup2(2, 1)  # whatever a user's class prints must not pass for a result
    if with_torch:  # now, or joblib would take its size for a leak, and replace this process
        import_module("torch")
