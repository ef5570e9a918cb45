import pytest
import torch

from doublecross.agents import load_agent
from doublecross.agents.network.agent import evaluator
from doublecross.env import Board
from doublecross.export.parity import varied_positions
from doublecross.training.loop import run_loop

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize(("bfloat16", "tolerance"), [(False, 1e-4), (True, 0.05)])
def test_a_gpu_gives_the_cpus_policy(bfloat16, tolerance):
    weights, positions = load_agent("orion").weights, varied_positions(Board(), 500)
    on_cpu = evaluator(weights)(positions)[0].softmax(1)
    on_gpu = evaluator(weights, torch.device("cuda"), bfloat16)(positions)[0].softmax(1)
    assert (on_cpu - on_gpu).abs().sum(1).mean() < tolerance


def test_a_run_moves_between_a_gpu_and_a_cpu(tiny, tmp_path):
    bots = set()
    for steps, device in (600, "cuda"), (1200, "cpu"), (1800, "cuda"):
        assert run_loop(tiny(tmp_path, steps=steps, device=device)).counters.step == steps
        bots.add(load_agent(tmp_path).fingerprint)
    assert len(bots) == 3
