"""Running tasks on every core, with results in order and the same as on one core.

A worker is this module, run as a program: it unpickles a task, calls it, and pickles the result. As
in joblib, tasks travel by cloudpickle, so a class from a script or a notebook can be sent.

The standard process pool would run the caller's main module again. Neither it nor joblib's can be
stopped cleanly in the middle of a task, as Ctrl-C and a sequential test need: joblib's can print a
traceback from its own thread, and its workers and semaphores outlive a caller that is killed.
"""

import os
import pickle
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from subprocess import PIPE, Popen
from time import monotonic
from typing import Any, Self, TypeVar

import cloudpickle

from doublecross.core.checks import whole_number
from doublecross.core.errors import DoublecrossError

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
        self._threads = ThreadPoolExecutor(self.count)  # each waits on a process of its own
        self._own = threading.local()
        self._processes: list[Popen[bytes]] = []
        self._starting, self._closed = threading.Lock(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._closed = True
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(BrokenPipeError), process:
                pass

    def submit(self, task: Callable[[], T]) -> Future[T]:
        """Start a long task in a worker, once one is free."""
        self._alone = _SECONDS_ALONE
        return self._threads.submit(self._send, task)

    def map(self, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
        """The result of each task. Only a few are run ahead, so `tasks` may be endless."""
        running: deque[Future[T]] = deque()
        for task in tasks:
            if self.count == 1 or self._alone < _SECONDS_ALONE:
                started, result = monotonic(), _on_one_thread(task)
                self._alone += monotonic() - started
                yield result
                continue
            running.append(self._threads.submit(self._send, task))
            if len(running) >= _TASKS_AHEAD * self.count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def _send(self, task: Callable[[], T]) -> T:
        if not hasattr(self._own, "process"):
            self._own.process = self._start()
        process = self._own.process
        try:
            pickle.dump(cloudpickle.dumps(task), process.stdin)
            process.stdin.flush()
            result: T | Exception = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise DoublecrossError(
                f"a worker process died with status {process.wait()}; if memory ran out, "
                "use fewer workers"
            ) from None
        if isinstance(result, Exception):
            raise result
        return result

    def _start(self) -> Popen[bytes]:
        environment = os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-P", "-m", __name__]
        with self._starting:
            if self._closed:
                raise DoublecrossError("the workers have been stopped")
            # In its own session it does not get the terminal's Ctrl-C, which is ours to handle.
            self._processes.append(
                Popen(command, stdin=PIPE, stdout=PIPE, env=environment, start_new_session=True)
            )
            return self._processes[-1]


def can_send(item: object) -> bool:
    """Whether another process can be given a copy. It cannot, of an open file or a lock."""
    try:
        pickle.loads(cloudpickle.dumps(item))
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


def _serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a user's class prints must not pass for a result
    tasks: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(requests))
        finally:
            os._exit(0)  # the caller has gone

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            result: Any = pickle.loads(tasks.get())()
        except MemoryError:
            raise
        except Exception as error:
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
            result = error if can_send(error) else RuntimeError(error.__notes__[-1])
        with suppress(BrokenPipeError):
            cloudpickle.dump(result, replies)
            replies.flush()


if __name__ == "__main__":
    try:
        _serve()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)  # a usual exit would wait for the listener's file
