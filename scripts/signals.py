"""Ctrl-C and SIGTERM during `train` and `pipeline`: they let a trainer save before it leaves."""

import multiprocessing
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from doublecross.env import DoublecrossError


class SignalError(DoublecrossError):
    """A signal ended the command. Its exit status is 128 more than the signal's number."""

    def __init__(self, message: str, number: int) -> None:
        super().__init__(message, number)
        self.status = 128 + number

    def __str__(self) -> str:
        return str(self.args[0])


class _Listener:
    """
    Attributes:
        received: The first signal's number, or 0. It stays, so a sweep starts no further job.
        patient: Whether a signal is only recorded, for the training loop to check after an update.
    """

    def __init__(self) -> None:
        self.received, self.patient = 0, False
        self._interrupts = 0

    def __call__(self, number: int, _: object) -> None:
        self._interrupts += number == signal.SIGINT
        first, self.received = not self.received, self.received or number
        jobs = multiprocessing.active_children()  # of a parallel sweep: each saves, and reports
        if first:
            for job in jobs:
                job.terminate()
        if self._interrupts > 1 or (first and not self.patient and not jobs):
            raise KeyboardInterrupt

    def install(self) -> dict[signal.Signals, Any]:
        """Install our handlers, and return the old ones.

        A scheduler's, such as submitit's, stays.
        """
        if threading.current_thread() is not threading.main_thread():
            return {}
        plain = signal.SIG_DFL, signal.SIG_IGN, signal.default_int_handler
        free = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) in plain]
        return {number: signal.signal(number, self) for number in free}


_listener = _Listener()


def stop_requested() -> bool:
    return bool(_listener.received)


def stopped(detail: str = "") -> SignalError:
    number = _listener.received or signal.SIGINT
    word = "interrupted" if number == signal.SIGINT else "terminated"
    return SignalError(f"{word}: {detail}" if detail else word, number)


@contextmanager
def listening() -> Iterator[None]:
    global _listener
    _listener = _Listener()
    replaced = _listener.install()
    try:
        yield
    except KeyboardInterrupt:
        raise stopped() from None
    except Exception as error:
        if stop_requested() and getattr(error, "status", None) != stopped().status:
            raise stopped("run the command again to resume") from None
        raise
    finally:
        for number, handler in replaced.items():
            signal.signal(number, handler)


def listen_in_worker() -> None:
    """For the rest of the life of a sweep's worker, so that no signal ends it between jobs."""
    _listener.patient = True
    _listener.install()


@contextmanager
def patience(patient: bool) -> Iterator[None]:
    """While patient, a first signal only sets `stop_requested`. Otherwise it interrupts at once."""
    usual, _listener.patient = _listener.patient, patient
    try:
        if stop_requested():
            raise stopped()
        yield
    except KeyboardInterrupt:
        raise stopped() from None
    finally:
        _listener.patient = usual


def lose_patience() -> None:
    """From now on nothing checks `stop_requested`, so a signal interrupts, even an earlier one."""
    _listener.patient = False
    if stop_requested():
        raise stopped()
