from unittest.mock import Mock

import numpy as np
import pytest
import torch

from doublecross.agents import load_agent
from doublecross.agents.network.agent import evaluator
from doublecross.agents.network.shape import Shape
from doublecross.env import Board, DoublecrossError
from doublecross.export.parity import varied_positions
from doublecross.scripts.hydra.app import launch
from doublecross.training.config import PPOConfig, TeacherConfig, TrainConfig
from doublecross.training.loop import run_loop
from doublecross.training.run import devices
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.team import Team


def choose(team=None, **keys):
    return Hardware.choose(TrainConfig("unused", **keys), team or Team())


@pytest.fixture
def gpus(monkeypatch):
    """Make torch say that it has some GPUs. Only the choice of settings is tested with them."""

    def pretend(count, generation=8, fault=None):
        monkeypatch.setattr(devices, "_try_kernel", Mock(side_effect=fault))
        monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (generation, 0))

    return pretend


def test_auto_takes_a_gpu_with_mixed_precision_and_larger_batches(gpus):
    gpus(0)
    cpu = choose(device="auto")
    gpus(2)
    gpu = choose(Team(3, 4, 1, 2), device="AUTO")
    assert (str(cpu.device), str(gpu.device), gpu.mixed) == ("cpu", "cuda:1", True)
    assert (gpu.games > cpu.games, gpu.minibatch > cpu.minibatch) == (True, True)
    told = choose(device="auto", precision="float32", ppo=PPOConfig(games=5, minibatch=7))
    assert (told.mixed, told.games, told.minibatch) == (False, 5, 7)


def test_what_the_gpus_cannot_do_is_refused(gpus):
    gpus(1, generation=7)
    assert not choose(device="cuda").mixed
    with pytest.raises(DoublecrossError, match="too old"):
        choose(device="cuda", precision="bfloat16")
    with pytest.raises(DoublecrossError, match="needs cuda:1, and torch finds 1"):
        choose(Team(1, 2, 1, 2), device="auto")


def test_a_gpu_that_cannot_be_used_is_named_with_the_remedy(gpus, caplog, monkeypatch):
    gpus(1, fault=RuntimeError("The NVIDIA driver on your system is too old\nmore"))
    assert str(choose(device="auto").device) == "cpu"
    assert "too old); update NVIDIA's driver" in caplog.text
    with pytest.raises(DoublecrossError, match=r"too old\).*whl/cu126"):
        choose(device="cuda")
    gpus(0)
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setattr("shutil.which", lambda name: name)
    assert str(choose(device="auto").device) == "cpu"
    assert "built for the CPU alone; install a CUDA build" in caplog.text


def test_the_jobs_of_a_sweep_take_the_gpus_in_turn(gpus, tmp_path):
    gpus(2)
    seen = []
    for device in "auto", "cuda:0":
        keys = ["-m", f"out={tmp_path}", "seed=1,2,3", f"device={device}"]
        launch("train", keys, lambda config: seen.append(config.device), print)
    assert seen == ["cuda:0", "cuda:1", "cuda:0", *["cuda:0"] * 3]


@pytest.mark.parametrize("mixed", [False, True])
def test_every_process_takes_the_leaders_precision(monkeypatch, mixed):
    monkeypatch.setattr(Team, "from_leader", lambda *_: mixed)
    with choose(precision="float32" if mixed else "bfloat16").in_use() as hardware:
        assert hardware.mixed == mixed


def test_threads_follow_the_usable_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("doublecross.training.run.hardware.cpu_count", lambda **_: 6)
    assert (choose().threads, choose(teacher=TeacherConfig(enabled=False)).threads) == (5, 6)
    assert (choose(Team(0, 4, 0, 2)).threads, choose(threads=9).threads) == (2, 9)
    for limit, expected in {"1": 1, "3": 2, "64": 5, "many": 5}.items():
        monkeypatch.setenv("OMP_NUM_THREADS", limit)
        assert choose().threads == expected


@pytest.mark.parametrize(
    ("flags", "mixed"),
    [("sse4a", False), ("avx512_bf16", False), ("avx512_bf16 sse4a", True), ("amx_bf16", True)],
)
def test_a_cpu_uses_bfloat16_where_that_is_quicker(monkeypatch, flags, mixed):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(flags.split(), True))
    assert [choose(precision=p).mixed for p in ("auto", "bfloat16", "float32")] == [mixed, 1, 0]


def test_a_run_uses_its_threads_and_gives_them_back(tiny, tmp_path):
    usual, seen = torch.get_num_threads(), []
    for precision in "bfloat16", "float32":  # a fused network has threads of its own
        config = tiny(tmp_path / precision, steps=1, threads=3, precision=precision)
        run_loop(config, lambda _: seen.append(torch.get_num_threads()))
    assert (seen, torch.get_num_threads()) == ([3, 1], usual)


@pytest.mark.parametrize(
    ("shape", "precision", "mixed"),
    [
        (Shape(), "auto", False),
        (Shape(), "bfloat16", True),
        (Shape(width=128), "auto", True),
        (Shape(architecture="chain-graph"), "auto", True),
    ],
)
def test_a_narrow_built_in_network_is_fused_unless_told(monkeypatch, shape, precision, mixed):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"amx_bf16": True})
    config = TrainConfig("unused", precision=precision)
    with choose(precision=precision).in_use() as usual, usual.for_network(shape, config) as own:
        assert own.mixed == mixed


def test_mixed_precision_is_close_to_full_and_stores_float32(tiny, tmp_path):
    network, positions = load_agent("juno").network, varied_positions(Board(5, 5), 40)
    full, mixed = (evaluator(network, m)(positions)[0].softmax(1) for m in (False, True))
    assert 0 < (full - mixed).abs().sum(1).mean() < 0.05
    assert not mixed.numpy()[positions.lines == 1].any()

    for precision in ("float32", "bfloat16"):
        run_loop(tiny(tmp_path / precision, steps=300, precision=precision))
    full, mixed = (load_agent(str(tmp_path / name)) for name in ("float32", "bfloat16"))
    assert full.fingerprint != mixed.fingerprint
    assert all(tensor.dtype == np.float32 for tensor in mixed.weights.tensors.values())
