import json
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from doublecross.agents import load_agent
from doublecross.agents.network.forward import policy_and_chances
from doublecross.agents.network.weights import Weights
from doublecross.env import DoublecrossError, Positions, parse_position
from doublecross.storage import pack_tensors


def test_weights_survive_a_file(tmp_path, noisy_weights):
    weights = noisy_weights(step=7)
    (tmp_path / "w").write_bytes(weights.to_bytes())
    assert Weights.load(tmp_path / "w").to_bytes() == weights.to_bytes()


@pytest.mark.parametrize(
    "name", ["checkpoint-v1", "checkpoint-v1-joint-graph", "checkpoint-v1-win-graph"]
)
def test_a_format_1_checkpoint_plays_as_it_always_did(fixtures, name):
    golden = json.loads((fixtures / f"{name}.json").read_text())
    agent = load_agent(f"{fixtures / name}.safetensors,temperature=1")
    board = agent.weights.board
    lines = [parse_position(board, text) for text in golden["lines"]]
    positions = Positions(board.rows, board.cols, lines, golden["lead"])
    np.testing.assert_allclose(agent.probabilities(positions), golden["probs"], atol=1e-5)
    assert agent.fingerprint == golden["fingerprint"]
    if "win" in golden:
        np.testing.assert_allclose(
            policy_and_chances(agent.evaluate, positions)[1], golden["win"], atol=1e-5
        )


def test_the_fingerprint_follows_play_and_nothing_else(noisy_weights):
    weights = noisy_weights()
    assert weights.fingerprint(1) == replace(weights, step=99).fingerprint(1.0)
    assert weights.fingerprint(1) != weights.fingerprint(0.9)
    assert weights.fingerprint(1) != noisy_weights(seed=1).fingerprint(1)


def test_unknown_keys_are_ignored(tmp_path, noisy_weights):
    weights = noisy_weights()
    header = weights.header() | {"later": 1}
    header["network"]["later"] = header["board"]["later"] = 2
    (tmp_path / "w").write_bytes(pack_tensors(header, weights.tensors))
    assert Weights.load(tmp_path / "w").fingerprint(1) == weights.fingerprint(1)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda w: b"", "damaged"),
        (lambda w: w.to_bytes()[:-10], "damaged"),
        (lambda w: safetensors.numpy.save(w.tensors), "did not write it"),
        (lambda w: pack_tensors(w.header() | {"format": 2}, w.tensors), "format 2.*upgrade"),
        (lambda w: pack_tensors(w.header() | {"architecture_version": 9}, w.tensors), "version 9"),
        (lambda w: pack_tensors(w.header(), {}), "do not fit"),
        (
            lambda w: pack_tensors(w.header(), {k: t * np.nan for k, t in w.tensors.items()}),
            "finite",
        ),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, noisy_weights, damage, cause):
    (tmp_path / "broken").write_bytes(damage(noisy_weights()))
    with pytest.raises(DoublecrossError, match=f"broken.*{cause}"):
        Weights.load(tmp_path / "broken")
