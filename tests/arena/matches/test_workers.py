import os
import signal
import time
from functools import partial
from itertools import count, islice

import pytest

from doublecross.arena.matches.workers import Workers
from doublecross.env import Board, DoublecrossError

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


def test_the_terminals_ctrl_c_is_left_to_the_caller():
    with Workers(2) as workers:
        masks = workers.map([partial(signal.pthread_sigmask, signal.SIG_BLOCK, [])] * 4)
        assert list(masks) == [{signal.SIGINT}] * 4
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])
