from unittest.mock import Mock

import numpy as np
import pytest
import torch

from doublecross.agents import load_agent
from doublecross.agents.network.agent import evaluator
from doublecross.agents.network.shape import NetworkShape, Shape
from doublecross.env import Board, DoublecrossError
from doublecross.export.parity import varied_positions
from doublecross.scripts.hydra.app import launch
from doublecross.training.config import PPOConfig, TrainConfig
from doublecross.training.loop import run_loop
from doublecross.training.run import devices
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.processes import ProcessGroup


def choose(group=None, **keys):
    return Hardware.choose(TrainConfig("unused", **keys), group or ProcessGroup())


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
    gpu = choose(ProcessGroup(3, 4, 1, 2), device="AUTO")
    assert (str(cpu.device), str(gpu.device), gpu.bfloat16) == ("cpu", "cuda:1", True)
    assert (gpu.games > cpu.games, gpu.minibatch > cpu.minibatch) == (True, True)
    told = choose(device="auto", precision="float32", ppo=PPOConfig(games=5, minibatch=7))
    assert (told.bfloat16, told.games, told.minibatch) == (False, 5, 7)


def test_what_the_gpus_cannot_do_is_refused(gpus):
    gpus(1, generation=7)
    assert not choose(device="cuda").bfloat16
    with pytest.raises(DoublecrossError, match="too old"):
        choose(device="cuda", precision="bfloat16")
    with pytest.raises(DoublecrossError, match="needs cuda:1, and torch finds 1"):
        choose(ProcessGroup(1, 2, 1, 2), device="auto")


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


@pytest.mark.parametrize("bfloat16", [False, True])
def test_every_process_takes_rank_zeros_precision(monkeypatch, bfloat16):
    monkeypatch.setattr(ProcessGroup, "from_rank_zero", lambda *_: bfloat16)
    with choose(precision="float32" if bfloat16 else "bfloat16").in_use() as hardware:
        assert hardware.bfloat16 == bfloat16


def test_threads_follow_the_usable_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("doublecross.training.run.hardware.cpu_count", lambda **_: 6)
    assert (choose().threads, choose(threads=9).threads) == (6, 9)
    for limit, expected in {"3": 3, "64": 6, "many": 6, "1": 1}.items():
        monkeypatch.setenv("OMP_NUM_THREADS", limit)
        assert choose().threads == expected
    assert choose(ProcessGroup(0, 4, 0, 2)).threads == 3  # that 1 is torchrun's, not the user's


@pytest.mark.parametrize(
    ("flags", "bfloat16"),
    [("sse4a", False), ("avx512_bf16", False), ("avx512_bf16 sse4a", True), ("amx_bf16", True)],
)
def test_a_cpu_uses_bfloat16_where_that_is_quicker(monkeypatch, flags, bfloat16):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(flags.split(), True))
    assert [choose(precision=p).bfloat16 for p in ("auto", "bfloat16", "float32")] == [
        bfloat16,
        1,
        0,
    ]


def test_a_run_uses_its_threads_and_gives_them_back(tiny, tmp_path):
    usual, seen = torch.get_num_threads(), []
    for name in "chain-graph", "win-graph":  # the compiled passes have threads of their own
        config = tiny(tmp_path / name, steps=1, threads=6, network=NetworkShape(4, 1, 4, name))
        run_loop(config, lambda _: seen.append(torch.get_num_threads()))
    assert (seen, torch.get_num_threads()) == ([3, 1], usual)


@pytest.mark.parametrize(
    ("shape", "precision", "compiled_too", "bfloat16"),
    [
        (Shape(), "auto", True, True),
        (Shape(), "auto", False, False),
        (Shape(), "float32", True, False),
        (Shape(), "bfloat16", False, True),
        (Shape(width=128), "auto", False, True),
        (Shape(architecture="chain-graph"), "auto", False, True),
    ],
)
def test_a_narrow_network_is_compiled_unless_told(
    monkeypatch, shape, precision, compiled_too, bfloat16
):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"amx_bf16": True})
    monkeypatch.setattr("doublecross.agents.network.agent.HAS_BFLOAT16", compiled_too)
    config = TrainConfig("unused", precision=precision)
    with choose(precision=precision).in_use() as usual, usual.for_network(shape, config) as own:
        assert own.bfloat16 == bfloat16


def test_a_run_says_once_that_its_network_is_not_compiled(cli, tiny_keys):
    for name, times in ("win-graph", 0), ("chain-graph", 1):
        err = cli("train", f"out={name}", f"network.architecture={name}", "steps=300", *tiny_keys)[
            2
        ]
        assert err.count(f"{name} trains in torch") == times


def test_bfloat16_is_close_to_float32_and_stores_float32(tiny, tmp_path):
    weights, positions = load_agent("juno").weights, varied_positions(Board(5, 5), 40)
    full, bfloat16 = (
        evaluator(weights, bfloat16=b)(positions)[0].softmax(1) for b in (False, True)
    )
    assert 0 < (full - bfloat16).abs().sum(1).mean() < 0.05
    assert not bfloat16.numpy()[positions.lines == 1].any()

    for precision in ("float32", "bfloat16"):
        run_loop(tiny(tmp_path / precision, steps=300, precision=precision, network=NetworkShape()))
    full, bfloat16 = (load_agent(str(tmp_path / name)) for name in ("float32", "bfloat16"))
    assert full.fingerprint != bfloat16.fingerprint
    assert all(tensor.dtype == np.float32 for tensor in bfloat16.weights.tensors.values())
