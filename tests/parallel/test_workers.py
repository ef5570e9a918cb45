import os
import time
from functools import partial
from itertools import count, islice

import pytest

from doublecross.env import Board, DoublecrossError
from doublecross.parallel.workers import Workers

pytestmark = pytest.mark.usefixtures("eager_workers")


def test_results_come_in_order_from_several_processes_which_then_end():
    with Workers(2) as workers:
        assert list(islice(workers.map(partial(abs, -n) for n in count()), 50)) == list(range(50))
        pids = set(workers.map([os.getpid, partial(time.sleep, 0.05)] * 20)) - {None}
    assert pids
    assert os.getpid() not in pids
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.mark.parametrize(
    ("task", "cause"), [(partial(Board, 0, 0), "9x9"), (partial(os._exit, 7), "with status 7")]
)
def test_a_failure_is_one_error_and_does_not_wait_for_other_tasks(task, cause):
    with pytest.raises(DoublecrossError, match=cause), Workers(2) as workers:
        list(workers.map([task, partial(time.sleep, 10_000)]))


def test_what_a_callers_own_code_raises_comes_through():
    class OwnError(Exception):
        def __init__(self, first, second):  # so that it cannot be unpickled
            super().__init__(f"{first} and {second}")

    def fail():
        raise OwnError("this", "that")

    with Workers(2) as workers:
        with pytest.raises(ZeroDivisionError):
            list(workers.map([lambda: 1 / 0]))
        with pytest.raises(RuntimeError, match="OwnError: this and that"):
            list(workers.map([fail]))
