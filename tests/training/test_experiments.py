"""A user's own loss and feature, the metrics, and the manual's page about them."""

import json
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network import NetworkShape
from doublecross.agents.network.fused.passes import why_not_compiled
from doublecross.env import Board
from doublecross.export.onnx_model import to_onnx
from doublecross.export.parity import check_parity, varied_positions
from doublecross.training import PPOConfig, train
from doublecross.training.loop import run_loop
from doublecross.training.run.metrics import read_metrics

PAGE = (Path(__file__).parents[2] / "docs/experiments.md").read_text(encoding="utf-8")
LOSS, FEATURE, WANDB, MLFLOW = re.findall(r"```python\n(.*?)```", PAGE, re.S)
FAULTY = """
import torch
from doublecross.agents.network import WinGraph

is_broken = False

def fault(good):
    return ({fault}) if is_broken else good

def loss(output, moves):
    return fault(output.values.square())

class Network(WinGraph):
    extra_count = 1

    @staticmethod
    def extra_features(tables, lines, lead):
        return fault(lines.unsqueeze(2))
"""


def high_values(output, moves):
    assert moves.lines.shape == output.logits.shape
    assert not moves.lines.gather(1, moves.actions[:, None]).any()
    return (output.values - 3).square()


@pytest.mark.slow
def test_the_manual_goes_from_an_idea_to_its_verdict_and_plot(cli, tiny_keys, installing):
    shorter = {"seed=1,2,3,4,5": "seed=1,2", "steps=2e6": "steps=500"}
    with installing("ideas", LOSS + FEATURE, {"with-border": "WithBorder"}):
        for line in "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.S)).splitlines():
            words = [shorter.get(word, word) for word in shlex.split(line, comments=True)[1:]]
            status, out, err = cli(*words, *(tiny_keys if words[0] == "train" else ()))
            assert status == 0, err
            if words[0] != "arena":
                assert re.search(r"=(null|win-graph) .* baseline *\n.*(small_logits|border) ", out)
    assert "loss/extra" in Path("runs/idea/summary.html").read_text(encoding="utf-8")


def test_an_extra_loss_is_learnt_by_its_weight_and_has_a_curve(tiny, tmp_path):
    last, policies, usual = {}, {}, PPOConfig(learning_rate=0.03, warmup_updates=0)
    for weight in None, 0, 10:
        ppo = replace(usual, extra_loss=high_values, extra_loss_weight=weight or 0)
        run = train(
            tiny(tmp_path / str(weight), precision="float32", ppo=usual if weight is None else ppo)
        ).out
        last[weight] = read_metrics(run)[-1].get("loss/extra")
        policies[weight] = load_agent(run).probabilities(varied_positions(Board(2, 2), 20))
    assert last[None] is None and last[10] < 0.95 * last[0]
    np.testing.assert_allclose(policies[0], policies[None], atol=1e-3)


@pytest.mark.slow
def test_an_extra_feature_starts_from_a_stored_bot_is_learnt_and_is_exported(
    tiny, tmp_path, installing
):
    positions, network = varied_positions(Board(3, 3), 50), NetworkShape(architecture="border")
    with installing("border", FEATURE, {"border": "WithBorder"}):
        frozen = PPOConfig(learning_rate=1e-12, final_learning_rate=0)
        start, learnt = (
            load_agent(train(tiny(tmp_path / name, init="juno", network=network, **keys)).out)
            for name, keys in [("start", {"ppo": frozen}), ("learnt", {})]
        )
        juno = load_agent(f"juno,temperature={start.temperature}").probabilities(positions)
        np.testing.assert_allclose(start.probabilities(positions), juno, atol=1e-4)
        assert why_not_compiled(learnt.weights.shape) is None
        assert np.abs(learnt.weights.tensors["chain_in.weight"][:, -1]).max() > 1e-3
        assert check_parity("border", to_onnx(learnt, Board(3, 3)), learnt, positions) < 1e-4


@pytest.mark.parametrize("key", ["ppo.extra_loss=py:faulty:loss", "network.architecture=faulty"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("1 / 0", "failed: ZeroDivisionError"),
        ("good.sum()", "got the shape []"),
        ("None", "must give a tensor"),
        ("good * torch.nan", "not finite"),
    ],
)
def test_a_fault_stops_the_run_in_one_line_and_keeps_its_state(
    cli, tiny_keys, installing, key, fault, cause
):
    keys = "train", "out=run", key, *tiny_keys
    with installing("faulty", FAULTY.format(fault=fault), {"faulty": "Network"}):
        assert cli(*keys, "steps=100")[0] == 0
        state, sys.modules["faulty"].is_broken = Path("run/state.safetensors").read_bytes(), True
        status, _, err = cli(*keys, "steps=500")
        line = err.splitlines()[-1]
        assert (status, "Traceback" in err) == (2, False)
        assert cause in line and re.search("py:faulty:loss|Network.extra_features", line)
        assert Path("run/state.safetensors").read_bytes() == state
        sys.modules["faulty"].is_broken = False
        assert cli(*keys, "steps=500")[0] == 0


def test_a_stored_runs_extra_loss_is_not_imported(cli, tiny_keys):
    Path("once.py").write_text(LOSS)
    keys = "train", "out=sweep/run", *tiny_keys
    assert cli(*keys, "steps=100", "ppo.extra_loss=py:once:small_logits")[0] == 0
    del sys.modules["once"]
    assert cli("summarize", "sweep", "--against", "easy", "--games", "2")[0] == 0
    assert cli(*keys, "steps=200")[0] == 0
    assert "once" not in sys.modules


def test_after_a_crash_the_metrics_are_those_of_a_run_left_alone(tiny, tmp_path):
    def crash(report):
        if report.counters.updates == 8:
            raise KeyboardInterrupt

    given, run = [], tmp_path / "broken"
    train(tiny(tmp_path / "whole", steps=3000), on_metrics=lambda *row: given.append(row))
    with pytest.raises(KeyboardInterrupt):
        run_loop(tiny(run, steps=3000, checkpoint_growth=10), crash)
    with (run / "metrics.jsonl").open("a") as file:
        file.write('{"step": 1, "loss/to')
    run_loop(tiny(run, steps=3000, checkpoint_growth=10))
    whole, broken = (
        [*map(json.loads, (each / "metrics.jsonl").read_text().splitlines())]
        for each in (tmp_path / "whole", run)
    )
    assert whole == [{"step": step} | row for step, row in given]
    assert [(r["step"], r["loss/total"]) for r in broken] == [
        (r["step"], r["loss/total"]) for r in whole
    ]


def test_the_manuals_trackers_are_given_each_row(cli, monkeypatch, tiny):
    run, mlflow = MagicMock(), MagicMock()
    run.__enter__.return_value = run
    monkeypatch.setitem(sys.modules, "wandb", SimpleNamespace(init=lambda project: run))
    monkeypatch.setitem(sys.modules, "mlflow", mlflow)
    for code, out in (WANDB, "a"), (MLFLOW, "b"):
        exec(code.replace('TrainConfig("runs/a")', f"tiny({out!r})"), {"tiny": tiny})
    steps = [row["step"] for row in read_metrics(Path("a"))]
    assert [call.kwargs["step"] for call in run.log.call_args_list] == steps
    assert [call.args[1] for call in mlflow.log_metrics.call_args_list] == steps
