import pytest
import torch

from doublecross.agents import load_agent
from doublecross.agents.network.forward import evaluator
from doublecross.env import Board
from doublecross.export.parity import varied_positions
from doublecross.training.graphs.acting import ReplayedNetwork
from doublecross.training.graphs.capture import Replayed
from doublecross.training.graphs.learning import ReplayedPasses
from doublecross.training.loop import run_loop

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize(("bfloat16", "tolerance"), [(False, 1e-4), (True, 0.05)])
def test_a_gpu_gives_the_cpus_policy(bfloat16, tolerance):
    weights, positions = load_agent("orion").weights, varied_positions(Board(), 500)
    on_cpu = evaluator(weights)(positions)[0].softmax(1)
    network = ReplayedNetwork(weights.shape, Board(), torch.device("cuda"), bfloat16)
    network.load(weights.tensors)
    for _ in range(3):  # eagerly, captured, and replayed
        assert (on_cpu - network(positions)[0].softmax(1)).abs().sum(1).mean() < tolerance


def test_a_gpu_captures_every_pass_and_resumes_exactly(tiny, tmp_path, caplog):
    keys = {"steps": 6000, "device": "cuda", "threads": 4}
    (whole, cut), updates = (tiny(tmp_path / name, **keys) for name in ("whole", "cut")), []
    run_loop(whole)
    run_loop(cut, updates.append, lambda: len(updates) == 5)
    run_loop(cut)
    assert "without CUDA graphs" not in caplog.text
    assert load_agent(whole.out).fingerprint == load_agent(cut.out).fingerprint


def test_a_gpu_is_not_waited_for_within_an_epoch(tiny, tmp_path, monkeypatch):
    """Torch raises at any wait between an epoch's first step and the reading of its figures."""

    def setting(mode, function):
        return lambda *given: torch.cuda.set_sync_debug_mode(mode) or function(*given)

    def capturing(*given):
        before = torch.cuda.get_sync_debug_mode()
        setting("default", capture)(*given)
        torch.cuda.set_sync_debug_mode(before)

    capture = Replayed._capture
    monkeypatch.setattr(Replayed, "_capture", capturing)
    monkeypatch.setattr(ReplayedPasses, "gradient", setting("error", ReplayedPasses.gradient))
    monkeypatch.setattr(ReplayedPasses, "figures", setting("default", ReplayedPasses.figures))
    try:
        assert run_loop(tiny(tmp_path, steps=6000, device="cuda")).done == 1
    finally:
        torch.cuda.set_sync_debug_mode("default")


def test_a_run_moves_between_a_gpu_and_a_cpu(tiny, tmp_path):
    bots = set()
    for steps, device in (600, "cuda"), (1200, "cpu"), (1800, "cuda"):
        assert run_loop(tiny(tmp_path, steps=steps, device=device)).counters.step == steps
        bots.add(load_agent(tmp_path).fingerprint)
    assert len(bots) == 3
