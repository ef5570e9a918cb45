import hashlib
import json
import shutil
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.base import new_network
from doublecross.agents.network.shape import Shape
from doublecross.agents.network.weights import Weights
from doublecross.arena.ladder.directory import Ladder
from doublecross.env import Board, DoublecrossError
from doublecross.export import bundle, bundle_specs, onnx_model
from doublecross.export.bundle import BUNDLE, write_bundle
from doublecross.export.onnx_model import refilled, to_onnx
from doublecross.export.parity import check_parity, varied_positions
from doublecross.export.runtime import load_bundle
from doublecross.export.runtime.model import Model
from doublecross.parallel.workers import Workers
from doublecross.storage import directories


def bots(directory):
    return json.loads((directory / "manifest.json").read_text())["bots"]


def test_every_model_equals_torch_on_a_batch(exported):
    positions = varied_positions(Board(), 514)
    for bot in bots(exported):
        probs = Model((exported / bot["file"]).read_bytes()).run(positions.lines, positions.lead)
        expected = load_agent(bot["name"]).probabilities(positions)
        np.testing.assert_allclose(probs, expected, atol=1e-4)
        np.testing.assert_allclose(probs.sum(axis=1), 1, atol=1e-5)
        assert not probs[positions.lines == 1].any()


def test_one_line_left_and_none(exported):
    lines = np.vstack([1 - np.eye(60), np.ones(60)])
    model = (exported / bots(exported)[-1]["file"]).read_bytes()
    assert np.array_equal(Model(model).run(lines, np.zeros(61)), 1 - lines)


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
            ("win", ["N"], "tensor(float)"),
        ]


def test_the_id_follows_the_contents(exported, tmp_path):
    ladder, first = Ladder.shipped(), BUNDLE.read(exported)
    assert write_bundle(ladder, tmp_path).id == first["id"]
    del ladder.levels[1:]
    second = write_bundle(ladder, tmp_path)
    assert second.id != first["id"] and second.bots == first["bots"][:1]
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.slow
def test_a_bot_of_a_shipped_shape_is_not_traced_and_gets_the_model_that_tracing_gives(monkeypatch):
    board, agent = Board(), NeuralAgent(Weights.of(new_network(Shape(), seed=1), Board(), 0), 0.7)
    traced = onnx.load_from_string(to_onnx(agent, board))
    monkeypatch.delattr(onnx_model, "_template")
    model = bundle._model(agent, bundle._graphs([agent], board, Workers(1)))
    assert check_parity("it", model, agent, varied_positions(board, 20)) < 1e-5
    ours, theirs = (
        {t.name: t for t in each.graph.initializer if t.name in agent.weights.tensors}
        for each in (onnx.load_from_string(model), traced)
    )
    assert ours == theirs != {}


def test_a_model_that_differs_from_torch_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "refilled", lambda other, agent: refilled(other, agent.at(9.0)))
    with pytest.raises(DoublecrossError, match="differs from torch"):
        write_bundle(Ladder.shipped(), tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_a_reader_finds_a_whole_bundle_at_every_step_of_an_export(fixtures, tmp_path, monkeypatch):
    out = shutil.copytree(fixtures / "bundle-v1", tmp_path / "bundle")
    old, seen, write = load_bundle(out).id, [], directories.write_atomically
    monkeypatch.setattr(
        directories,
        "write_atomically",
        lambda *file: (write(*file), seen.append(load_bundle(out).id)),
    )
    new = write_bundle(Ladder.shipped(), out).id
    assert seen == [old] * 8 + [new]


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_export_leaves_a_directory_that_is_not_a_bundle(refused, tmp_path, name):
    (tmp_path / name).write_text('{"name": "My app"}')
    assert "not a bundle" in refused("export", "shipped", "--out", ".")
    assert [file.read_text() for file in tmp_path.iterdir()] == ['{"name": "My app"}']


def test_the_shipped_bots_have_one_id_whatever_torch_would_trace(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "to_onnx", lambda *_: b"as another release of torch writes it")
    packaged = BUNDLE.read(Ladder.shipped().directory / "bundle")["id"]
    assert bundle.export_bundle("shipped", tmp_path / "out").id == packaged
    monkeypatch.delattr(bundle, "write_bundle")  # so it is today's ladder's, and needs no export
    assert bundle_specs.open_bundle("Shipped").id == packaged


def test_a_ladder_put_in_place_of_the_shipped_one_is_not_served_the_old_bots(monkeypatch):
    shorter = replace(Ladder.shipped(), levels=Ladder.shipped().levels[:2])
    monkeypatch.setattr(Ladder, "shipped", lambda _: replace(shorter, dial=shorter.dial[:1]))
    assert [bot.name for bot in bundle_specs.open_bundle("shipped").bots] == ["Altair", "Halley"]
