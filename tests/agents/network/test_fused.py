"""The fused passes, against the torch modules that define the networks."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from doublecross.agents.network.base import new_network
from doublecross.agents.network.features.geometry import geometry
from doublecross.agents.network.fused.helpers import helped_by, share_out
from doublecross.agents.network.fused.passes import Fused, judge_to_learn, products
from doublecross.agents.network.fused.program import has_program
from doublecross.agents.network.shape import Shape
from doublecross.agents.network.win_graph import WinGraph
from doublecross.env import Board, Positions
from doublecross.export.parity import varied_positions


def stirred(shape):
    """A new network's policy and biases are 0, which would hide faults."""
    network, generator = new_network(shape), torch.Generator().manual_seed(0)
    for each in network.parameters():
        each.data += torch.randn(each.shape, generator=generator) * 0.3 / each.shape[-1] ** 0.5
    return network


def fused(network, positions):
    return judge_to_learn(network, positions.board, positions.lines, positions.lead)


def by_definition(network, positions):
    tables = geometry(positions.board, network.device)
    inputs = (torch.tensor(column).float() for column in (positions.lines, positions.lead))
    return network(tables, network.describe(tables, *inputs))


def heads_and_gradients(way, network, positions):
    heads = [head for head in way(network, positions) if head is not None]
    generator = torch.Generator().manual_seed(1)
    slopes = [torch.randn(head.shape, generator=generator) for head in heads]
    return [*heads, *torch.autograd.grad(heads, list(network.parameters()), slopes)]


@pytest.mark.parametrize(
    ("shape", "board", "count"),
    [
        (Shape(), Board(), 70),
        (Shape(24, 1, 24, "joint-graph"), Board(2, 3), 33),
        (Shape(1, 1, 2), Board(1, 1), 1),
        (Shape(61, 2, 7), Board(9, 9), 17),
        (Shape(112, 1, 80), Board(3, 3), 16),
    ],
)
def test_outputs_and_gradients_are_those_of_the_definition(shape, board, count):
    network, positions = stirred(shape), varied_positions(board, count)
    found = (heads_and_gradients(way, network, positions) for way in (fused, by_definition))
    for ours, theirs in zip(*found, strict=True):
        size = float(theirs.detach()[theirs > -1e8].abs().max())
        torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-3 * size + 1e-6)


def test_a_position_is_judged_alike_in_any_batch():
    judge, many = Fused.of(stirred(Shape())).judge, varied_positions(Board(), 1100)
    whole = judge(many)
    for rows in slice(0, 0), slice(1099, None), slice(5, 40):
        part = judge(Positions(5, 5, many.lines[rows], many.lead[rows]))
        assert all(torch.equal(a, b[rows]) for a, b in zip(part, whole, strict=True))


def test_a_finished_game_has_a_value_and_no_line():
    network, over = stirred(Shape()), Positions(2, 2, np.ones((1, 12)), np.array([2]))
    torch.testing.assert_close(fused(network, over), by_definition(network, over))


def test_helpers_change_no_bit():
    network, positions = stirred(Shape()), varied_positions(Board(), 600)
    alone = heads_and_gradients(fused, network, positions)
    with ThreadPoolExecutor(3) as threads, helped_by(threads, 3):
        helped = heads_and_gradients(fused, network, positions)
    assert all(map(torch.equal, alone, helped))


def test_two_passes_may_await_their_gradients_at_once():
    network, few = stirred(Shape()), varied_positions(Board(), 20)
    alone = heads_and_gradients(fused, network, few)

    def interrupted(*arguments):
        judged = fused(*arguments)
        heads_and_gradients(fused, network, varied_positions(Board(), 19))
        return judged

    assert all(map(torch.equal, alone, heads_and_gradients(interrupted, network, few)))


def test_an_idle_helper_takes_a_share_and_a_busy_one_is_not_waited_for():
    both, free = threading.Barrier(2, timeout=60), threading.Event()
    with ThreadPoolExecutor(1) as threads, helped_by(threads, 1):
        assert sorted(share_out(lambda *_: both.wait(), [(0, 1), (1, 2)])) == [0, 1]
        busy = threads.submit(free.wait, 60)
        assert (share_out(max, [(0, 1), (1, 2)]), busy.done()) == ([1, 2], False)
        free.set()


@pytest.mark.parametrize("size", [(48, 32), (30, 16), (16, 7)])
def test_products_are_torchs(size):
    tall = torch.randn(3, *size, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(gram := products(tall.mT, tall), tall.mT @ tall, atol=1e-4, rtol=0)
    torch.testing.assert_close(products(tall, gram), tall @ gram, atol=1e-3, rtol=0)


def test_a_users_subclass_is_not_taken_for_its_parent(monkeypatch):
    own = type("Own", (WinGraph,), {})
    monkeypatch.setattr("doublecross.agents.network.fused.program.architecture", lambda _: own)
    assert not has_program(Shape())


def test_the_vectors_follow_what_numba_compiles_for_and_not_the_machine():
    """Machines that share a cache, as all do under `generic`, must agree on them."""
    code = "from doublecross.agents.network.fused.machine import LANES; print(LANES)"
    targets = {"NUMBA_CPU_NAME": "generic"}, {"NUMBA_CPU_FEATURES": "+avx512f"}
    lanes = [
        int(subprocess.check_output([sys.executable, "-c", code], env=os.environ | target))
        for target in targets
    ]
    assert lanes == [8, 16]
