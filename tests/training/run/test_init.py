import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network.fused.passes import why_not_compiled
from doublecross.agents.network.weights import Weights
from doublecross.agents.runs import list_checkpoints
from doublecross.env import Board
from doublecross.export.onnx_model import to_onnx
from doublecross.export.parity import check_parity, varied_positions
from doublecross.training.run import directory
from doublecross.training.run.record import read_starts

QUICK = "steps=1", "threads=1", "evaluation.games=2", "evaluation.exam_positions=0"


@pytest.mark.parametrize("kind", ["shipped", "ladder", "step", "file"])
def test_a_run_starts_from_any_bot_on_any_board(cli, fixtures, make_run, tmp_path, kind):
    spec = {
        "shipped": "Orion,temperature=0",
        "ladder": f"{fixtures}/ladder-v1-missed:level2",
        "step": f"{make_run('seed=1,ppo.clip=0.1')}@200",
        "file": str(fixtures / "checkpoint-v1.safetensors"),
    }[kind]
    assert cli("train", f"init={spec}", "out=new", "board=2x7", *QUICK)[0] == 0
    old, new = load_agent(spec), load_agent("new").weights
    shape = old.weights.shape
    if shape.architecture == "joint-graph":
        shape = replace(shape, architecture="win-graph")
    assert (new.shape, new.board, new.step) == (shape, Board(2, 7), 37)
    moved = max(np.abs(new.tensors[name] - t).max() for name, t in old.weights.tensors.items())
    assert 0 < moved < 2e-3  # one small step
    assert read_starts(tmp_path / "new")[0]["config"]["init_fingerprint"] == old.fingerprint


def test_a_network_gains_layers_and_a_win_head_and_keeps_its_weights(cli, refused, fixtures):
    source = fixtures / "checkpoint-v1-joint-graph.safetensors"
    old, keys = load_agent(str(source)), (f"init={source}", "ppo.learning_rate=1e-7", *QUICK)
    assert "can only gain layers" in refused("train", "out=new", "network.width=99", *keys)
    keys += "network.layers=5", "ppo.final_learning_rate=1e-8"
    assert cli("train", "out=new", *keys)[0] == 0
    new = load_agent("new").weights
    assert new.shape == replace(old.weights.shape, layers=5, architecture="win-graph")
    for name, tensor in old.weights.tensors.items():
        np.testing.assert_allclose(new.tensors[name], tensor, atol=1e-5)


def test_it_resumes_once_its_source_is_gone_with_or_without_init(cli, refused, make_run):
    source, keys = make_run(), ("train", "out=new", "board=2x2", *QUICK)
    assert cli(*keys, "init=run")[0] == 0
    shutil.rmtree(source)
    assert cli(*keys, "init=run", "steps=100")[0] == cli(*keys, "steps=200")[0] == 0
    assert "its init is run, not juno" in refused(*keys, "init=juno")
    assert Weights.load([*list_checkpoints(Path("new")).values()][-1]).step >= 200


RELEASED_NETWORK = """
from torch import nn
from doublecross.agents.network import Network

class Shallow(Network):
    def __init__(self, shape):
        super().__init__(shape)
        self.box, self.line = nn.Linear(16, shape.width), nn.Linear(10, shape.width)
        self.hidden = nn.Linear(shape.width, shape.width)
        self.policy, self.value = nn.Linear(shape.width, 1), nn.Linear(14, 1)

    def judge(self, tables, seen):
        hidden = self.hidden(self.line(seen.lines) + tables.incidence @ self.box(seen.boxes))
        return self.policy(hidden.relu())[:, :, 0], self.value(seen.overall)[:, 0]
"""
GUIDE = (Path(__file__).parents[3] / "docs/training.md").read_text(encoding="utf-8")
NETWORKS = {"released": RELEASED_NETWORK, "guide": GUIDE.split("```python\n")[1].split("```")[0]}


@pytest.mark.slow
@pytest.mark.parametrize("module", NETWORKS)
def test_a_users_own_network_trains_resumes_plays_and_exports(
    cli, refused, tmp_path, installing, module
):
    with installing(module, NETWORKS[module], {module: "Shallow"}):
        keys = "train", "out=run", "board=2x2", f"network.architecture={module}", *QUICK
        assert cli(*keys)[0] == cli(*keys, "steps=300", "precision=bfloat16")[0] == 0
        moments = directory.load(tmp_path / "run")[0].moments
        assert ("step/hidden.weight" in moments, "step/policy.weight" in moments) == (False, True)
        assert (why_not_compiled(load_agent("run").weights.shape) is None) == (module == "guide")
        assert type(load_agent("run").network).__name__ == "Shallow"
        assert cli("arena", "run", "easy", "--games", "2")[0] == 0
        agent, positions = load_agent("run"), varied_positions(Board(3, 3), 50)
        assert check_parity(module, to_onnx(agent, Board(3, 3)), agent, positions) < 1e-5
    assert f"the architecture '{module}' is not installed" in refused("arena", "run", "easy")


@pytest.mark.parametrize(("keys", "layers"), [(["network.layers=3"], 3), (["preset=full"], 1)])
def test_a_key_that_is_given_counts_even_at_its_default(cli, keys, layers):
    assert cli("train", "init=juno", "out=new", "board=2x2", *QUICK, *keys)[0] == 0
    assert load_agent("new").weights.shape.layers == layers
