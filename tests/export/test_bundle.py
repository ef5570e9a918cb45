import hashlib
import json

import numpy as np
import onnx
import onnxruntime
import pytest

from doublecross.agents import load_agent
from doublecross.arena.ladder import Ladder
from doublecross.env import Board, DoublecrossError, Positions, parse_position
from doublecross.export import bundle
from doublecross.export.bundle import BUNDLE, write_bundle
from doublecross.export.onnx_model import to_onnx
from doublecross.export.parity import run_model, varied_positions


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    out = tmp_path_factory.mktemp("bundle")
    write_bundle(Ladder.shipped(), out)
    return out


def bots(directory):
    return json.loads((directory / "manifest.json").read_text())["bots"]


@pytest.mark.parametrize("batch_size", [1, 257])
def test_every_model_equals_torch(exported, batch_size):
    positions = varied_positions(Board(), 514)
    for bot in bots(exported):
        probs = run_model((exported / bot["file"]).read_bytes(), positions, batch_size)
        expected = load_agent(bot["name"]).probabilities(positions)
        np.testing.assert_allclose(probs, expected, atol=1e-4)
        np.testing.assert_allclose(probs.sum(axis=1), 1, atol=1e-5)
        assert not probs[positions.lines == 1].any()


def test_one_line_left_and_none(exported):
    lines = np.vstack([1 - np.eye(60), np.ones(60)])
    model = (exported / bots(exported)[-1]["file"]).read_bytes()
    assert np.array_equal(run_model(model, Positions(5, 5, lines, np.zeros(61)), 61), 1 - lines)


def test_the_manifest_and_the_models_keep_the_contract(exported):
    manifest = json.loads((exported / "manifest.json").read_text())
    assert (manifest["format"], manifest["board"]) == (1, {"rows": 5, "cols": 5})
    assert [bot["level"] for bot in manifest["bots"]] == list(range(1, 9))
    assert len(list(exported.iterdir())) == 9
    for bot, level in zip(manifest["bots"], Ladder.shipped().levels, strict=True):
        data = (exported / bot["file"]).read_bytes()
        assert bot["sha256"] == hashlib.sha256(data).hexdigest()
        for key in ("name", "elo", "interval", "target_met"):
            assert bot[key] == getattr(level, key)
        assert b".py" not in data
        model, session = onnx.load_from_string(data), onnxruntime.InferenceSession(data)
        assert (model.ir_version, [opset.version for opset in model.opset_import]) == (8, [18])
        assert [
            (x.name, x.shape, x.type) for x in session.get_inputs() + session.get_outputs()
        ] == [
            ("lines", ["N", 60], "tensor(float)"),
            ("lead", ["N"], "tensor(float)"),
            ("probs", ["N", 60], "tensor(float)"),
        ]


@pytest.mark.parametrize("which", ["new", "format 1"])
def test_a_bundle_can_check_itself_against_its_golden_positions(exported, fixtures, which):
    directory = exported if which == "new" else fixtures / "bundle-v1"
    manifest = BUNDLE.read(directory)
    board, golden = Board(**manifest["board"]), manifest["golden"]
    lines = [parse_position(board, text) for text in golden["lines"]]
    positions = Positions(board.rows, board.cols, lines, golden["lead"])
    for bot in manifest["bots"]:
        probs = run_model((directory / bot["file"]).read_bytes(), positions, 8)
        np.testing.assert_allclose(probs, golden["probs"][bot["name"]], atol=golden["tolerance"])


def test_the_id_follows_the_contents(exported, tmp_path):
    ladder, first = Ladder.shipped(), BUNDLE.read(exported)["id"]
    assert write_bundle(ladder, tmp_path)["id"] == first
    del ladder.levels[1:]
    assert write_bundle(ladder, tmp_path)["id"] != first
    assert len(list(tmp_path.iterdir())) == 2


def test_a_model_that_differs_from_torch_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "to_onnx", lambda agent, board: to_onnx(agent.at(9.0), board))
    with pytest.raises(DoublecrossError, match="differs from torch"):
        write_bundle(Ladder.shipped(), tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()
