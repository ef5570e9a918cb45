"""A GPU's passes and steps, run on the CPU, against the CPU's own."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from doublecross.agents import load_agent
from doublecross.agents.network.base import new_network
from doublecross.agents.network.forward import evaluator, select
from doublecross.agents.network.shape import Shape
from doublecross.agents.network.weights import Weights
from doublecross.env import Board
from doublecross.export.parity import varied_positions
from doublecross.training import PPOConfig, TeacherConfig, TrainConfig
from doublecross.training.descent import Descent
from doublecross.training.graphs import acting
from doublecross.training.graphs.capture import padded_size
from doublecross.training.graphs.learning import ReplayedPasses
from doublecross.training.method import Assignment, Context
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.processes import ProcessGroup
from doublecross.training.run.state import Snapshot, State
from doublecross.training.schedule import Counters
from doublecross.training.selfplay import SelfPlay

CPU = torch.device("cpu")
HARDWARE = Hardware(ProcessGroup(), CPU, bfloat16=False, threads=1)
CONFIG = TrainConfig(
    "unused",
    steps=1000,
    ppo=PPOConfig(learning_rate=1e-3, warmup_updates=3),
    teacher=TeacherConfig(search_moves=3),
)


def stirred(architecture="win-graph"):
    network = new_network(Shape(8, 2, 8, architecture))
    generator = torch.Generator().manual_seed(0)
    for each in network.parameters():
        each.data += 0.1 * torch.randn(each.shape, generator=generator)
    return Weights.of(network, Board(), 0)


def descent(weights, hardware=HARDWARE):
    state = State.restore(Snapshot({}, weights), hardware)
    return Descent(CONFIG, state, hardware), state


@pytest.fixture(scope="module")
def terms():
    """Those of a real update: PPO's with the search, the basics, and solved positions."""
    found, weights = [], stirred()
    config = replace(CONFIG, opponents=replace(CONFIG.opponents, fixed_share=0))
    state = State.restore(Snapshot({}, weights, Counters(500)), HARDWARE)
    method, rng = SelfPlay(Context(config, HARDWARE, state, []), None), np.random.default_rng(0)
    epoch = method.descent.epoch
    method.descent.epoch = lambda terms, steps: found.append(terms) or epoch(terms, steps)
    experience = method.act(Assignment(6, weights, state.counters, []), rng)
    for _ in range(2):
        method.learn(experience, rng)
    names = [term.loss.__name__ for term in found[-1]]
    assert names == ["ppo_and_search_loss", "basics_loss", "solved_loss"]
    return found[-1]


def first_rows(term, count):
    targets = {name: t[:count] if np.ndim(t) else t for name, t in term.targets.items()}
    return term._replace(positions=select(term.positions, slice(count)), targets=targets)


def learn(weights, terms, monkeypatch):
    """Each step's gradient and each epoch's figures, as the rate and the terms' sizes change."""
    (own, state), gradients, figures = descent(weights), [], []
    monkeypatch.setattr(ProcessGroup, "average", lambda _, each: gradients.append(each.clone()))
    for sizes in (90, 20, 110), (41, 2, 77), (60, 7, 3):  # some steps have none of a term
        chosen = [first_rows(term, size) for term, size in zip(terms, sizes, strict=True)]
        chosen[2].targets["weight"] = 1.5 + state.counters.updates
        figures += own.epoch(chosen, steps=3)
        state.counters.updates += 1
    return gradients, figures, state.optimiser.weights


@pytest.mark.parametrize("architecture", ["win-graph", "joint-graph", "chain-graph"])
def test_replayed_steps_give_the_ordinary_losses_gradients_and_weights(
    architecture, terms, pretend_gpu, monkeypatch
):
    monkeypatch.setattr("doublecross.training.graphs.learning._FEWEST_ROWS", 96)
    weights = stirred(architecture)
    gradients, figures, ends_at = learn(weights, terms, monkeypatch)
    with pretend_gpu() as graphs:
        replayed = learn(weights, terms, monkeypatch)
    assert [graph.replays for graph in graphs] == [8, 8]  # the gradient's, and the optimiser's
    for ours, usual in zip(replayed[0], gradients, strict=True):
        assert (ours - usual).norm() < 1e-3 * usual.norm()
    for ours, usual in zip(replayed[1], figures, strict=True):
        assert ours.keys() == usual.keys()
        for name in usual:
            np.testing.assert_allclose(ours[name], usual[name], rtol=1e-3, atol=1e-3)
    moved = ends_at - descent(weights)[1].optimiser.weights
    assert (replayed[2] - ends_at).norm() < 0.02 * moved.norm()


@pytest.mark.slow
def test_nothing_is_read_back_before_the_end_of_an_epoch(terms, pretend_gpu, monkeypatch):
    """`meta` tensors have no values, so any read raises, as does mixing them with the CPU's."""
    steps = []
    monkeypatch.setattr(ProcessGroup, "average", lambda _, each: steps.append(each.device.type))
    monkeypatch.setattr("doublecross.training.graphs.capture.Replayed._capture", lambda *_: None)
    with pretend_gpu(), pytest.raises(NotImplementedError, match="meta") as raised:
        descent(stirred(), replace(HARDWARE, device=torch.device("meta")))[0].epoch(terms, 3)
    assert steps == ["meta"] * 3
    assert ReplayedPasses.figures.__name__ in [entry.name for entry in raised.traceback]


def test_a_replayed_network_gives_the_ordinary_output_as_its_weights_and_batches_change(
    pretend_gpu, monkeypatch
):
    monkeypatch.setattr(acting, "_FEWEST_ROWS", 8)
    monkeypatch.setattr(acting, "_MOST_LINES", 40 * 60)
    lyra, positions = load_agent("lyra").weights, varied_positions(Board(), 100)
    halved = replace(lyra, tensors={name: each / 2 for name, each in lyra.tensors.items()})
    with pretend_gpu() as graphs:
        network = acting.ReplayedNetwork(lyra.shape, Board(), CPU, bfloat16=False)
        for weights in lyra, halved:
            network.load(weights.tensors)
            for count in 0, 1, 8, 9, 32, 100:
                some = select(positions, slice(count))
                ours, usual = network(some), evaluator(weights)(some)
                free = torch.tensor(some.lines == 0)
                torch.testing.assert_close(ours[:3], usual[:3], rtol=1e-3, atol=1e-3)
                torch.testing.assert_close(ours[3][free], usual[3][free], rtol=1e-3, atol=1e-3)
    assert len(graphs) == 3  # of 8, 16 and 32 rows


def test_padding_has_few_sizes_and_wastes_a_quarter_at_most():
    sizes = {rows: padded_size(rows, 512, 4) for rows in range(8193)}
    assert all(rows <= size <= max(512, 1.25 * rows) for rows, size in sizes.items())
    assert sorted(set(sizes.values()))[:6] == [512, 640, 768, 896, 1024, 1280]
    assert len(set(sizes.values())) == 17
