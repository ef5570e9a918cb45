from unittest.mock import Mock

import numpy as np
import pytest
import torch

from doublecross.agents import load_agent
from doublecross.agents.network.forward import evaluator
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


def test_auto_takes_a_gpu_with_mixed_precision(gpus):
    gpus(0)
    cpu = choose(device="auto")
    gpus(2)
    gpu = choose(ProcessGroup(3, 4, 1, 2), device="AUTO")
    assert (str(cpu.device), str(gpu.device), gpu.bfloat16) == ("cpu", "cuda:1", True)
    assert not choose(device="auto", precision="float32").bfloat16


@pytest.mark.parametrize(
    ("device", "board", "ppo", "batches"),
    [
        ("cpu", "5x5", {}, (256, 512, 0)),
        ("cuda", "5x5", {}, (256, 512, 3)),
        ("cuda", "5x5", {"minibatch": 1024}, (256, 1024, 3)),
        ("cuda", "5x5", {"minibatch": 4096}, (256, 4096, 1)),
        ("cuda", "5x5", {"minibatch": 65_536}, (256, 65_536, 0)),
        ("cuda", "9x9", {}, (256, 512, 2)),
        ("cuda", "5x5", {"games": 5, "minibatch": 7}, (5, 7, 0)),
    ],
)
def test_batches_grow_on_a_gpu_within_its_memory_unless_told(gpus, device, board, ppo, batches):
    gpus(1)
    config = TrainConfig("unused", device=device, board=board, ppo=PPOConfig(**ppo))
    assert Hardware.choose(config, ProcessGroup()).batches(config) == batches


def test_with_more_processes_than_gpus_auto_takes_the_cpu_in_them_all(gpus, caplog):
    gpus(1)
    for rank in 0, 1:
        assert str(choose(ProcessGroup(rank, 2, rank, 2), device="auto").device) == "cpu"
    assert "each of 2 processes needs a GPU, and torch finds 1" in caplog.text


def test_if_another_machine_has_no_gpu_this_one_takes_the_cpu(gpus, caplog, monkeypatch):
    gpus(1)
    monkeypatch.setattr(torch.cuda, "set_device", Mock())
    with choose(device="auto").in_use() as hardware:
        assert hardware.is_gpu
    monkeypatch.setattr(ProcessGroup, "gather", lambda _, own: [own, 0])
    with choose(device="auto").in_use() as hardware:
        assert not hardware.is_gpu
    assert "another process of this run has none" in caplog.text


def test_a_run_says_in_one_line_what_it_trains_on(cli, tiny_keys, gpus, monkeypatch):
    err = cli("train", "out=run", "steps=300", "precision=float32", *tiny_keys)[2]
    assert err.count("training on the CPU in float32, with 1 thread\n") == 1
    gpus(2)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "NVIDIA H100")
    assert str(choose(ProcessGroup(0, 2, 0, 2), device="auto", threads=8)) == (
        "cuda:0 (NVIDIA H100) in bfloat16, with 8 threads in each of 2 processes"
    )


def test_what_the_gpus_cannot_do_is_refused(gpus):
    gpus(1, generation=7)
    assert not choose(device="cuda").bfloat16
    with pytest.raises(DoublecrossError, match="too old"):
        choose(device="cuda", precision="bfloat16")
    with pytest.raises(DoublecrossError, match="needs cuda:1, and torch finds 1"):
        choose(ProcessGroup(1, 2, 1, 2), device="cuda")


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
    monkeypatch.setattr("doublecross.agents.network.forward.HAS_BFLOAT16", compiled_too)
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
