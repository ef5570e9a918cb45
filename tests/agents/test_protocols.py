import pickle
import sys

import numpy as np
import pytest

from doublecross.agents import Closable, HasBatchSize, HasProbabilities, load_agent
from doublecross.arena import play_match
from doublecross.env import Board, Games


class Own:
    def __init__(self, games_at_once):
        self.games_at_once, self.batches, self.closed = games_at_once, [], False

    def act(self, positions, rng):
        self.batches.append(len(positions))
        return positions.lines.argmin(axis=1)

    def close(self):
        self.closed = True


@pytest.mark.parametrize(
    ("spec", "offers"),
    [
        ("hard", {HasProbabilities, HasBatchSize}),
        ("juno", {HasProbabilities}),
        ("cmd:true", {HasBatchSize, Closable}),
        ("py:doublecross.arena.ladder.games.panel:Predictable", {HasBatchSize, Closable}),
    ],
)
def test_each_kind_of_agent_offers_what_it_has(monkeypatch, spec, offers):
    monkeypatch.setattr(sys, "path", list(sys.path))
    agent = load_agent(spec)
    assert {p for p in (HasProbabilities, HasBatchSize, Closable) if isinstance(agent, p)} == offers


def test_a_class_named_by_a_spec_keeps_its_probabilities_in_a_copy(tmp_path, monkeypatch):
    (tmp_path / "states.py").write_text(
        "from doublecross.agents import load_agent\nbot = load_agent('hard')"
    )
    monkeypatch.syspath_prepend(tmp_path)
    agent = pickle.loads(pickle.dumps(load_agent("py:states:bot")))
    assert isinstance(agent, HasProbabilities)
    np.testing.assert_equal(agent.probabilities(Games(Board(1, 1)).positions()), [[0.25] * 4])


@pytest.mark.parametrize(("asked", "given"), [(1, 2), (7, 4), (8, 8)])
def test_a_batch_holds_whole_pairs_and_a_callers_agent_stays_open(asked, given):
    own = Own(asked)
    result = play_match(own, own, games=16, board=Board(1, 1))
    assert (2 * max(own.batches), result.by_seat.tolist()) == (given, [[0, 0, 8], [8, 0, 0]])
    assert not own.closed
