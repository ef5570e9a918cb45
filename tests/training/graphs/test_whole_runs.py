"""Runs that take a GPU's path, on the CPU."""

import gc
import logging
from itertools import pairwise
from weakref import WeakSet

import numpy as np
import pytest
import torch

from doublecross.agents import load_agent
from doublecross.agents.network.fused import passes
from doublecross.agents.network.joint_graph import Layer
from doublecross.env import DoublecrossError
from doublecross.training import ImitateConfig, PPOConfig, schedule, train
from doublecross.training.descent import Descent
from doublecross.training.graphs.capture import Replayed, why_not_captured
from doublecross.training.loop import run_loop


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    """A real run's batches, a sixteenth of the size, which double every five updates."""
    monkeypatch.setattr("doublecross.training.run.hardware._GAMES", 16)
    monkeypatch.setattr("doublecross.training.run.hardware._MINIBATCH", 32)
    monkeypatch.setattr("doublecross.training.graphs.learning._FEWEST_ROWS", 32)
    monkeypatch.setattr("doublecross.training.graphs.acting._FEWEST_ROWS", 16)
    monkeypatch.setattr(schedule, "_DOUBLED_EVERY", 5)


@pytest.fixture(autouse=True)
def _fresh_caches():
    """These tests change the network's layers."""
    why_not_captured.cache_clear()
    yield
    why_not_captured.cache_clear()
    passes._traced.cache_clear()


def in_each_layer(monkeypatch, change):
    usual = Layer.forward
    monkeypatch.setattr(Layer, "forward", lambda s, chains, *rest: usual(s, change(chains), *rest))


def assert_alike(*runs):
    first, second = (load_agent(run).weights.tensors for run in runs)
    assert all(np.array_equal(first[name], second[name]) for name in first)


@pytest.mark.slow
def test_the_batches_grow_and_a_few_graphs_serve_the_whole_run(
    tiny, tmp_path, pretend_gpu, monkeypatch, caplog
):
    steps, epoch, seen, in_python = [], Descent.epoch, [0], []
    in_each_layer(monkeypatch, lambda chains: in_python.append(chains.ndim == 3) or chains)
    monkeypatch.setattr(Descent, "epoch", lambda *given: steps.append(given[2]) or epoch(*given))
    with pretend_gpu() as graphs:
        config = tiny(tmp_path, steps=60_000, ppo=PPOConfig(first_games=16))
        run_loop(config, lambda report: seen.append(report.counters.step))
    games = [(after - before) // 12 for before, after in pairwise(seen)]
    assert (games[4], games[9], games[14], games[15], max(games)) == (16, 32, 64, 128, 128)
    assert max(steps[3:]) < 1.5 * min(steps[3:-1])  # so the minibatch has grown with them
    assert len(graphs) < 20
    assert sum(in_python) < 40  # each shape's first two passes
    assert sum(graph.replays for graph in graphs) > 1000
    assert "without CUDA graphs" not in caplog.text


def small_values(output, moves):
    return output.values.square()


FURTHER = {"other_boards": ["1x3"], "ppo": PPOConfig(extra_loss=small_values)}


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{}, {"precision": "bfloat16"}, {"threads": 3}, FURTHER])
def test_a_run_resumes_exactly_though_its_graphs_are_new(tiny, tmp_path, pretend_gpu, keys):
    whole, cut = (tiny(tmp_path / name, steps=3000, **keys) for name in ("whole", "cut"))
    updates = []
    with pretend_gpu():
        run_loop(whole)
        assert run_loop(cut, updates.append, lambda: len(updates) == 5).done < 1
        run_loop(cut)
    assert_alike(whole.out, cut.out)


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{}, {"imitate": ImitateConfig(agent="hard")}])
def test_a_run_moves_between_the_two_paths(tiny, tmp_path, pretend_gpu, keys):
    train(tiny(tmp_path, steps=500, **keys))
    with pretend_gpu() as graphs:
        train(tiny(tmp_path, steps=1000, **keys))
    assert sum(graph.replays for graph in graphs) > 20
    assert train(tiny(tmp_path, steps=1500, **keys)).steps == 1500


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x * (x.sum() < 1e9).item(), "because its pass depends on its tensors' values"),
        (lambda x: x * x.new_tensor([1.0]), "goes on without CUDA graphs, which is slower, after"),
    ],
)
def test_a_network_that_cannot_be_captured_trains_alike_and_is_told_why(
    tiny, tmp_path, pretend_gpu, monkeypatch, caplog, change, message
):
    with pretend_gpu(), caplog.at_level(logging.INFO):
        run_loop(tiny(tmp_path / "captured", steps=600))
        why_not_captured.cache_clear()
        in_each_layer(monkeypatch, change)
        run_loop(tiny(tmp_path / "eager", steps=600))
    assert caplog.text.count(message) == caplog.text.count("without CUDA graphs") == 1
    assert_alike(tmp_path / "captured", tmp_path / "eager")


@pytest.mark.slow
@pytest.mark.parametrize("room", [0, 60])
def test_running_out_of_memory_is_one_line_and_its_advice_resumes_the_run(
    tiny, tmp_path, pretend_gpu, monkeypatch, room
):
    def needs_memory(chains):
        if not chains.is_meta and chains.ndim == 3 and len(chains) > room:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.\nMore")
        return chains

    with pretend_gpu():
        in_each_layer(monkeypatch, needs_memory)
        with pytest.raises(DoublecrossError, match=r"^cpu ran out of memory; .*ppo\.games=\d+ .*$"):
            train(tiny(tmp_path, steps=3000, save_seconds=0))
        room = 60
        assert train(tiny(tmp_path, steps=3000, ppo=PPOConfig(16, 8, 16))).steps == 3000


@pytest.mark.slow
def test_the_rehearsals_graphs_are_freed_at_once(tiny, tmp_path, pretend_gpu, monkeypatch):
    """Left to the garbage collector, they could be freed during a capture, and that would fail."""
    alive, counts, make = WeakSet(), [], Replayed.__init__
    monkeypatch.setattr(Replayed, "__init__", lambda *given: alive.add(given[0]) or make(*given))
    gc.disable()
    try:
        with pretend_gpu():
            run_loop(tiny(tmp_path, steps=1), lambda _: counts.append(len(alive)))
    finally:
        gc.enable()
    assert counts == [3]  # for acting, the gradient and the optimiser
