import shutil
from pathlib import Path

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network.base import architecture
from doublecross.agents.network.weights import Weights
from doublecross.agents.runs import list_checkpoints
from doublecross.env import Board
from doublecross.export.onnx_model import to_onnx
from doublecross.training.run.record import read_starts

QUICK = "steps=1", "threads=1", "evaluation.games=2", "evaluation.exam_positions=0"


@pytest.mark.parametrize("kind", ["shipped", "ladder", "step", "file"])
def test_a_run_starts_from_any_bot_on_any_board(cli, fixtures, make_run, tmp_path, kind):
    spec = {
        "shipped": "Orion,temperature=0",
        "ladder": f"{fixtures}/ladder-v1:level2",
        "step": f"{make_run('seed=1,ppo.clip=0.1')}@200",
        "file": str(fixtures / "checkpoint-v1.safetensors"),
    }[kind]
    assert cli("train", f"init={spec}", "out=new", "board=2x7", "preset=full", *QUICK)[0] == 0
    old, new = load_agent(spec), load_agent("new").weights
    assert (new.shape, new.board, new.step) == (old.weights.shape, Board(2, 7), 37)
    moved = max(np.abs(new.tensors[name] - t).max() for name, t in old.weights.tensors.items())
    assert 0 < moved < 1e-3  # one small step
    assert read_starts(tmp_path / "new")[0]["config"]["init_fingerprint"] == old.fingerprint


def test_it_resumes_once_its_source_is_gone_with_or_without_init(cli, refused, make_run):
    source, keys = make_run(), ("train", "out=new", "board=2x2", *QUICK)
    assert cli(*keys, "init=run")[0] == 0
    shutil.rmtree(source)
    assert cli(*keys, "init=run", "steps=100")[0] == cli(*keys, "steps=200")[0] == 0
    assert "its init is run, not juno" in refused(*keys, "init=juno")
    assert Weights.load([*list_checkpoints(Path("new")).values()][-1]).step >= 200


def test_the_guides_own_network_trains_resumes_plays_and_exports(
    cli, refused, tmp_path, monkeypatch
):
    guide = (Path(__file__).parents[3] / "docs/training.md").read_text(encoding="utf-8")
    package = tmp_path / "site"
    (package / "mine-1.dist-info").mkdir(parents=True)
    (package / "mine.py").write_text(guide.split("```python\n")[1].split("```")[0])
    (package / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (package / "mine-1.dist-info/entry_points.txt").write_text(
        "[doublecross.architectures]\nshallow = mine:Shallow\n"
    )
    with monkeypatch.context() as patch:
        patch.syspath_prepend(package)
        keys = "train", "out=run", "board=2x2", "network.architecture=shallow", *QUICK
        assert cli(*keys)[0] == cli(*keys, "steps=300")[0] == 0
        assert type(load_agent("run").network).__name__ == "Shallow"
        assert cli("arena", "run", "easy", "--games", "2")[0] == 0
        assert b"probs" in to_onnx(load_agent("run"), Board(2, 2))
    architecture.cache_clear()
    assert "the architecture 'shallow' is not installed" in refused("arena", "run", "easy")
