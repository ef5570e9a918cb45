"""A style's reward reaches the policy, and the basics keep a bot from looking broken."""

from pathlib import Path

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network.shape import NetworkShape
from doublecross.arena import play_tournament
from doublecross.env import Board, DoublecrossError, parse_move, parse_moves
from doublecross.training import StyleConfig, TeacherConfig, train
from doublecross.training.gae import own_returns
from doublecross.training.styles import close, gambit, load_style

SMALL = {"board": Board(3, 3), "network": NetworkShape(16, 1, 16), "steps": 40_000}


def habit(run, name, opponent="medium"):
    table = play_tournament([run, opponent], games=400, habits=True, workers=1)
    return table.habits[str(run)][name]


@pytest.mark.slow
def test_a_users_style_changes_how_the_bot_plays(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shy.py").write_text(
        "from doublecross.env import Games\n"
        "def reward(positions, lines):\n"
        "    return -8 * Games.from_positions(positions).play(lines)\n"
    )
    keys = SMALL | {"network": NetworkShape()}
    train(tiny("shy", **keys, style=StyleConfig("py:shy:reward")))
    train(tiny("weightless", **keys, style=StyleConfig("py:shy:reward", weight=0)))
    assert habit("shy", "declines_capture") > 0.4 > 4 * habit("weightless", "declines_capture")


@pytest.mark.slow
def test_the_basics_make_a_young_bot_less_inclined_to_leave_boxes(tiny, tmp_path):
    def declines(weight):
        keys = {"board": Board(4, 4), "network": NetworkShape(32, 2, 32), "steps": 40_000}
        train(tiny(tmp_path / str(weight), **keys, teacher=TeacherConfig(basics=weight)))
        return habit(f"{tmp_path}/{weight},temperature=1", "declines_capture", "easy")

    assert declines(2) < 0.7 * declines(0)


def test_a_reward_goes_back_to_its_own_movers_moves_alone():
    rewards = np.float32([[0], [0], [0], [1], [8]])
    moves_again = np.array(
        [[False], [True], [False], [False], [False]]
    )  # Blue, Red, Red, Blue, Red
    assert own_returns(rewards, moves_again, 0.5).ravel().tolist() == [0.5, 2, 4, 1, 8]


def test_the_built_in_styles_reward_what_they_say(played):
    board = Board()
    twice = played("5x5", parse_moves(board, "a1b1 a2b2")).copy([0, 0]).positions()
    offer_or_not = np.array([parse_move(board, move) for move in ("a1a2", "e5f5")])
    assert gambit(twice, offer_or_not).tolist() == [3, 0]
    boxes = "a1b1 a2b2 a1a2 e1f1 e2f2 f1f2 a5b5 a6b6 a5a6 e5f5 e6f6 f5f6"
    game, rewards = played("5x5", parse_moves(board, boxes)), []
    for line in parse_moves(board, "b1b2 e1e2 b5b6 e5e6"):
        rewards += close(game.positions(), np.array([line])).tolist()
        game.play(line)
    assert rewards == [0, 0, 0, -4]


def nothing(positions, lines):
    return np.full(len(lines), np.nan)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (np.add, "top of a module|failed"),
        (lambda *_: 0, "top of a module"),
        ("py:math:pi", "must be"),
    ],
)
def test_what_is_no_style_is_refused(played, function, cause):
    with pytest.raises(DoublecrossError, match=cause):
        load_style(StyleConfig(function))(played("1x1", []).positions(), np.array([0]))


def test_a_styles_answer_is_checked(played, monkeypatch):
    monkeypatch.setattr("doublecross.training.styles.import_target", lambda _: nothing)
    with pytest.raises(DoublecrossError, match="one finite number for each"):
        load_style(StyleConfig(nothing))(played("1x1", []).positions(), np.array([0]))


def test_a_run_keeps_the_weights_that_scored_best(tiny, tmp_path, monkeypatch):
    scores, steps = iter([0.1, 0.9, 0.2, 0.3, 0.3]), []

    def evaluate(config, state, *_):
        steps.append(state.counters.step)
        return dict.fromkeys(("wins/easy", "wins/medium", "wins/hard"), next(scores))

    monkeypatch.setattr("doublecross.training.loop.evaluate", evaluate)
    train(tiny(tmp_path / "run", steps=3000))
    assert load_agent(f"{tmp_path}/run@BEST").weights.step == steps[1] < steps[-1]
