from types import SimpleNamespace

import numpy as np
import torch

from doublecross.agents.network.base import NetworkOutput
from doublecross.env import Board, Games
from doublecross.export.parity import varied_positions
from doublecross.training.config import TeacherConfig
from doublecross.training.loop import run_loop
from doublecross.training.losses import ppo_and_search_loss
from doublecross.training.teachers import search

BOARD = Board(5, 5)


def by_the_lead(_, positions):
    """A network to which all lines are alike, and that expects the player ahead to win."""
    return -1e4 * positions.lines.astype(np.float32), np.float32(1 / (1 + 2.0**-positions.lead))


def test_advice_prefers_the_lines_that_lead_to_the_better_chances(monkeypatch):
    monkeypatch.setattr(search, "policy_and_chances", by_the_lead)
    seen, rng = varied_positions(BOARD, 1500), np.random.default_rng(0)
    batch = SimpleNamespace(
        positions=seen, log_policy=by_the_lead(None, seen)[0], temperatures=np.ones(len(seen))
    )
    advice = search.advise(None, batch, 12, rng)
    assert (advice.searched == np.isin((seen.lines == 0).sum(1), range(36, 49))).all()

    captures = 0
    for row in np.flatnonzero(advice.searched):
        lines, wins, policy = (column[row] for column in advice[1:])
        games = Games.from_positions(seen).copy(np.full(12, row))
        took = games.play(lines) > 0
        captures += took.any() and not took.all()
        assert len(set(lines)) == 12 and wins[policy.argmax()] == wins.max()
        assert (wins[took] > 1 / (1 + 2.0 ** -seen.lead[row])).all()
        assert (wins[~took] <= 1 / (1 + 2.0 ** -seen.lead[row]) + 1e-6).all()
    assert captures > 3


def test_its_loss_moves_the_policy_and_the_chances_to_the_advice_in_searched_rows_alone():
    rows = [[0, 2]] * 2, [[0.9, 0.1]] * 2, [[1.0, 0.0]] * 2
    advice = search.Advice(np.array([True, False]), np.array(rows[0]), *map(np.float32, rows[1:]))
    logits, line_wins, win = (torch.zeros(s, requires_grad=True) for s in ((2, 3), (2, 3), (2,)))
    moves = [
        "old_log_probs",
        "advantages",
        "returns",
        "clip",
        "value_weight",
        "entropy_bonus",
        "variety_bonus",
        "enough_variety",
        "sharpness",
        "weight",
    ]
    targets = dict.fromkeys(moves, torch.zeros(2)) | {"actions": torch.tensor([0, 0])}
    targets |= {name: torch.tensor(column) for name, column in advice._asdict().items()}
    figures = ppo_and_search_loss(NetworkOutput(logits, win.detach(), win, line_wins), **targets)
    figures["loss/search"].mean().backward()
    assert logits.grad.sign().tolist() == line_wins.grad.sign().tolist() == [[-1, 0, 1], [0, 0, 0]]
    assert win.grad.sign().tolist() == [-1, 0]


def test_a_run_is_advised_after_its_first_tenth(tiny, tmp_path):
    curves = []
    for moves in 0, 3:
        keys, reports = {"board": BOARD, "teacher": TeacherConfig(search_moves=moves, work=10)}, []
        run_loop(tiny(tmp_path / str(moves), **keys), reports.append)
        curves.append([report.scalars["loss/policy"] for report in reports])
    assert curves[0][0] == curves[1][0] and curves[0][-1] != curves[1][-1]
