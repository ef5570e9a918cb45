"""The compiled passes, against the torch modules that they are traced from."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
import torch
from torch import nn

from doublecross.agents.network import base
from doublecross.agents.network.base import JointNetwork, new_network
from doublecross.agents.network.features.geometry import geometry
from doublecross.agents.network.forward import evaluator, select
from doublecross.agents.network.fused import passes
from doublecross.agents.network.fused.loss_trace import TOTAL
from doublecross.agents.network.fused.network_machine import HAS_BFLOAT16
from doublecross.agents.network.fused.passes import (
    CompiledNetwork,
    Term,
    products,
    why_not_compiled,
)
from doublecross.agents.network.joint_graph import Layer
from doublecross.agents.network.shape import Shape
from doublecross.agents.network.weights import Weights
from doublecross.env import Board, Positions
from doublecross.export.parity import varied_positions
from doublecross.parallel.threads import Job, helper_threads, in_parallel


def stirred(shape):
    """A new network's policy and biases are 0, which would hide faults."""
    network, generator = new_network(shape), torch.Generator().manual_seed(0)
    for each in network.parameters():
        each.data += torch.randn(each.shape, generator=generator) * 0.3 / each.shape[-1] ** 0.5
    return network


def weighted_sum(output, by_line, by_position):
    total = (output.logits * by_line).sum(dim=1) + output.values * by_position
    if output.win is not None:
        total = total + (output.line_wins * by_line.square()).sum(dim=1) - 2 * output.win
    return {TOTAL: total}


def term_for(positions):
    rng = np.random.default_rng(1)
    by_line = rng.normal(size=positions.lines.shape) * (positions.lines == 0)
    targets = {"by_line": by_line, "by_position": rng.normal(size=len(positions))}
    return Term(weighted_sum, positions, targets)


def compiled(network, positions, bfloat16=False):
    """The heads, and the gradient of each parameter."""
    tensors = Weights.of(network, positions.board, 0).tensors
    own = CompiledNetwork.of(network.shape, tensors, bfloat16)
    sizes = [each.numel() for each in network.parameters()]
    gradient = np.zeros(sum(sizes), np.float32)
    own.add_gradient([(own.prepare(term_for(positions)), slice(0, len(positions)))], gradient)
    return [h for h in own(positions) if h is not None] + [*torch.tensor(gradient).split(sizes)]


def by_definition(network, positions):
    tables = geometry(positions.board, network.device)
    inputs = (torch.tensor(column).float() for column in (positions.lines, positions.lead))
    output = network(tables, network.describe(tables, *inputs))
    targets = {k: torch.tensor(v).float() for k, v in term_for(positions).targets.items()}
    loss = weighted_sum(output, **targets)[TOTAL].mean()
    gradients = torch.autograd.grad(loss, [*network.parameters()], materialize_grads=True)
    return [h.detach() for h in output if h is not None] + [each.ravel() for each in gradients]


def assert_alike(network, positions):
    found = (way(network, positions) for way in (compiled, by_definition))
    for ours, theirs in zip(*found, strict=True):
        size = float(torch.where(theirs > -1e8, theirs, 0).abs().max())
        torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-3 * size + 1e-6)


SHAPES = [
    (Shape(), Board(), 70),
    (Shape(24, 1, 24, "joint-graph"), Board(2, 3), 33),
    (Shape(1, 1, 2), Board(1, 1), 1),
    (Shape(61, 2, 7), Board(9, 9), 17),
    (Shape(112, 1, 80), Board(3, 3), 16),
]


@pytest.mark.parametrize(("shape", "board", "count"), SHAPES)
def test_outputs_and_gradients_are_those_of_the_definition(shape, board, count):
    assert_alike(stirred(shape), varied_positions(board, count))


@pytest.mark.skipif(not HAS_BFLOAT16, reason="this processor has no quick bfloat16")
@pytest.mark.parametrize(("shape", "board", "count"), SHAPES)
def test_bfloat16_products_are_close(shape, board, count):
    network, positions = stirred(shape), varied_positions(board, count)
    rounded, exact = (compiled(network, positions, each) for each in (True, False))
    for ours, theirs in zip(rounded, exact, strict=True):
        assert (ours - theirs).norm() <= 0.15 * theirs[theirs > -1e8].norm()
    assert not all(map(torch.equal, rounded, exact))


def test_a_position_is_judged_alike_in_any_batch():
    judge, many = (
        evaluator(Weights.of(stirred(Shape()), Board(), 0)),
        varied_positions(Board(), 300),
    )
    whole = judge(many)
    for rows in slice(0, 0), slice(299, None), slice(5, 40):
        assert all(
            torch.equal(a, b[rows]) for a, b in zip(judge(select(many, rows)), whole, strict=True)
        )


def test_a_finished_game_has_a_value_and_no_line():
    assert_alike(stirred(Shape()), Positions(2, 2, np.ones((1, 12)), np.array([2])))


@pytest.fixture
def fresh_traces():
    passes._traced.cache_clear()
    yield
    passes._traced.cache_clear()


def test_an_edit_to_a_layer_takes_effect(monkeypatch, fresh_traces):
    network, positions = stirred(Shape(8, 2, 8)), varied_positions(Board(3, 3), 20)
    before = by_definition(network, positions)[0]

    def forward(self, chains, joints, overall, features):
        return features.ends.spread(joints, self.out(chains.relu()) * 3), overall

    monkeypatch.setattr(Layer, "forward", forward)
    assert not torch.allclose(by_definition(network, positions)[0], before)
    assert_alike(network, positions)


@pytest.fixture
def own_network(monkeypatch, fresh_traces):
    """A user's network, in which `middle(self, chains, features)` gives the hidden rows."""

    def install(middle, **methods):
        def init(self, shape):
            JointNetwork.__init__(self, shape)
            self.chain, self.overall = nn.Linear(23, 8), nn.Linear(26, 8)
            self.hidden, self.wide = nn.Linear(8, 8), nn.Linear(16, 8)
            self.norm, self.relu = nn.LayerNorm(8, eps=0.1), nn.ReLU(inplace=True)
            self.policy, self.value = nn.Linear(8, 3), nn.Linear(8, 1)

        def judge(self, tables, features):
            overall = self.overall(features.overall)
            chains = features.position.spread(overall, self.chain(features.chains))
            by_kind = self.policy(middle(self, chains, features))
            return features.per_line(by_kind), features.per_position(self.value(overall.relu()))

        own = type("Own", (JointNetwork,), {"__init__": init, "judge": judge} | methods)
        monkeypatch.setattr(base, "architecture", lambda _: own)
        return stirred(Shape())

    return install


def changes_in_place(self, x, _):
    alias, before = x, x * 1
    x += self.hidden(before)
    self.relu(x)
    return alias


@pytest.mark.parametrize(
    "middle",
    [
        lambda self, x, _: self.hidden(x.relu()).relu(),
        lambda self, x, _: self.hidden(torch.relu(self.hidden(x))) + x + x,
        lambda self, x, _: 2 * self.norm(x) + self.norm(x / 4).relu(),
        lambda self, x, _: self.wide(torch.cat([x, x.relu()], dim=-1)),
        lambda _, x, f: f.ends.spread(f.ends.collect(x).relu(), x * 0.5),
        changes_in_place,
    ],
)
def test_a_users_network_of_the_same_operations_is_compiled(own_network, middle):
    assert_alike(own_network(middle), varied_positions(Board(3, 4), 40))


@pytest.mark.parametrize(
    ("middle", "cause"),
    [
        (lambda self, x, _: x.tanh(), "it uses Tensor.tanh"),
        (lambda self, x, _: nn.functional.gelu(x), "it uses gelu"),
        (lambda self, x, _: x * x, "a product of tensors"),
        (lambda self, x, _: x * self.value.bias.item(), "it uses item"),
        (lambda self, x, _: x if self.value.bias > 0 else x * 2, "it uses gt"),
        (lambda self, x, _: x + self.hidden.bias, "a sum of unlike things"),
        (lambda self, x, _: x - x * 2, "unsupported operand"),
    ],
)
def test_any_other_network_is_left_to_torch_with_the_reason(own_network, middle, cause):
    network, positions = own_network(middle), varied_positions(Board(2, 2), 9)
    assert cause in why_not_compiled(Shape())
    ours = evaluator(Weights.of(network, Board(), 0))(positions).logits
    torch.testing.assert_close(ours, by_definition(network, positions)[0])


def test_a_network_with_features_of_its_own_is_left_to_torch(own_network):
    own_network(lambda self, x, _: x, describe=lambda *_: None)
    assert "its describe is not" in why_not_compiled(Shape())


def test_helpers_change_no_bit():
    network, positions = stirred(Shape()), varied_positions(Board(), 600)
    alone = compiled(network, positions)
    with helper_threads(3):
        assert all(map(torch.equal, alone, compiled(network, positions)))


def test_an_idle_helper_takes_a_share_and_a_busy_one_is_not_waited_for():
    both, free = threading.Barrier(2, timeout=60), threading.Event()
    with helper_threads(1):
        assert sorted(in_parallel(lambda _: both.wait(), [0, 1])) == [0, 1]
        busy = Job(free.wait, [60])
        assert set(in_parallel(lambda _: threading.get_ident(), [0, 1])) == {threading.get_ident()}
        free.set()
        assert busy.results() == [True]


def test_a_helpers_error_is_raised_by_whoever_wants_the_results():
    started = threading.Event()
    with helper_threads(1):
        job = Job(lambda _: started.set() or 1 / 0, [0])
        assert started.wait(60)
        with pytest.raises(ZeroDivisionError):
            job.results()


@pytest.mark.parametrize("size", [(48, 32), (30, 16), (16, 7)])
def test_products_are_torchs(size):
    tall = torch.randn(3, *size, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(gram := products(tall.mT, tall), tall.mT @ tall, atol=1e-4, rtol=0)
    torch.testing.assert_close(products(tall, gram), tall @ gram, atol=1e-3, rtol=0)


def test_the_vectors_follow_what_numba_compiles_for_and_not_the_machine():
    """Machines that share a cache, as all do under `generic`, must agree on them."""
    code = "from doublecross.agents.network.fused.network_machine import LANES; print(LANES)"
    targets = {"NUMBA_CPU_NAME": "generic"}, {"NUMBA_CPU_FEATURES": "+avx512f"}
    lanes = [
        int(subprocess.check_output([sys.executable, "-c", code], env=os.environ | target))
        for target in targets
    ]
    assert lanes == [8, 16]
