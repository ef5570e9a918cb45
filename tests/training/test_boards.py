"""One run on several boards, and a curve for each board and each opponent."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from doublecross.agents import load_agent
from doublecross.env import Board, DoublecrossError
from doublecross.training import (
    EvaluationConfig,
    OpponentsConfig,
    PPOConfig,
    TrainConfig,
    selfplay,
    train,
)
from doublecross.training.loop import run_loop
from doublecross.training.run.state import Snapshot
from doublecross.training.schedule import Batches, Counters, board_of_update, games_in_update

OTHERS = {"other_boards": ["1x2", "3x3"], "other_boards_share": 0.5}


def curves(run):
    return set(EventAccumulator(str(Path(run, "tensorboard"))).Reload().Tags()["scalars"])


def test_other_boards_get_their_share_of_any_stretch_of_updates():
    config = TrainConfig("run", other_boards=["7X7", Board(9, 9), "5x5", "7x7"])
    assert config.boards == [Board(5, 5), Board(7, 7), Board(9, 9)]
    assert board_of_update(config, Counters()) == Board(5, 5)
    for updates in range(80), range(1000, 1320, 4):
        turns = Counter(str(board_of_update(config, Counters(updates=n))) for n in updates)
        assert turns == pytest.approx({"5x5": 60, "7x7": 10, "9x9": 10}, abs=2)


def test_a_larger_board_plays_fewer_games_and_a_smaller_one_no_more():
    config = TrainConfig("run", other_boards=["3x3", "9x9"])
    times = [Counters(updates=n) for n in range(100, 130)]
    games = {
        str(board_of_update(config, at)): games_in_update(config, at, Batches(256, 512), 1)
        for at in times
    }
    assert games == {"5x5": 256, "3x3": 256, "9x9": 28}


def test_each_board_has_its_own_solved_positions_and_curves(tiny, tmp_path):
    result = train(
        tiny(tmp_path, **OTHERS, evaluation=EvaluationConfig(20, 10**6, 0, "WINS/hard/3x3"))
    )
    solved = Snapshot.load(tmp_path / "state.safetensors").solved
    shapes = {str(board): each.values.shape for board, each in solved.items()}
    assert {board: lines for board, (_, lines) in shapes.items()} == {
        "2x2": 12,
        "1x2": 7,
        "3x3": 24,
    }
    assert all(rows for rows, _ in shapes.values())
    assert curves(tmp_path) >= {"wins/hard/1x2", "wins/hard/3x3", "loss/total", "loss/total/3x3"}
    assert load_agent(tmp_path).home == Board(2, 2)
    assert 1500 <= result.steps < 1500 + 24


def test_a_run_on_several_boards_resumes_exactly(tiny, tmp_path):
    whole, broken, alone = (tmp_path / name for name in ("whole", "broken", "alone"))
    run_loop(tiny(whole, **OTHERS))
    run_loop(tiny(alone))
    while run_loop(tiny(broken, **OTHERS), should_stop=lambda: True).done < 1:
        pass
    first, second, third = (load_agent(run).fingerprint for run in (whole, broken, alone))
    assert first == second != third


def test_a_stored_run_on_several_boards_resumes(tiny, tmp_path, fixtures):
    run = shutil.copytree(fixtures / "run-v1-boards", tmp_path / "run")
    before = Snapshot.load(run / "state.safetensors").solved[Board(3, 3)]
    train(tiny(run, **OTHERS, steps=3000))
    after = Snapshot.load(run / "state.safetensors").solved[Board(3, 3)]
    assert 0 < len(before.lead) < len(after.lead)
    assert (after.values[: len(before.lead)] == before.values).all()
    earlier = (fixtures / "run-v1-boards/metrics.jsonl").read_bytes()
    assert (run / "metrics.jsonl").read_bytes().startswith(earlier + b'{"step"')


def test_a_fixed_opponent_is_asked_to_play_only_on_the_runs_own_board(tiny, tmp_path, fixtures):
    bot = f"{fixtures / 'bundle-v1'}:level1"
    keys = {"opponents": OpponentsConfig(fixed_share=1, fixed=[bot]), "ppo": PPOConfig(games=8)}
    board = load_agent(bot).board
    assert bot in train(tiny(tmp_path, **keys, board=board, other_boards=["1x3"])).wins


def test_fixed_opponents_take_few_games_on_other_boards(tiny, tmp_path, monkeypatch):
    shares, draw = set(), selfplay.draw_seating

    def noting(config, games, fixed, *rest):
        shares.add((len(fixed), config.fixed_share))
        return draw(config, games, fixed, *rest)

    monkeypatch.setattr(selfplay, "draw_seating", noting)
    opponents = OpponentsConfig(fixed=["easy"], fixed_share=0.8)
    train(tiny(tmp_path / "run", other_boards=["1x3"], opponents=opponents, steps=2000))
    assert shares >= {(1, 0.8), (2, 0.1)}


def test_each_fixed_opponent_has_a_curve_which_can_be_the_score(cli, tiny_keys):
    keys = "opponents.fixed=Hard,perfect@12,juno,temperature=0.5", "evaluation.games=50"
    score = "evaluation.score=wins/Juno,temperature=0.5"
    status, out, err = cli("train", "out=run", "steps=200", *tiny_keys, *keys, score, "--json")
    result = json.loads(out)
    assert [*result["wins"]] == ["easy", "medium", "hard", "perfect@12", "juno,temperature=0.5"]
    assert (status, result["score"]) == (0, result["wins"]["juno,temperature=0.5"])
    assert curves("run") >= {"wins/perfect@12", "wins/juno,temperature=0.5"}
    assert "it beat juno,temperature=0.5 in" in err


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"other_boards": ["10x10"]}, "other_boards: a board has from"),
        ({"other_boards": ["big"]}, "other_boards: expected a board size"),
        ({"other_boards": "7x7"}, "other_boards should be a valid list"),
        ({"other_boards_share": 1}, "other_boards_share must be"),
        ({"evaluation": EvaluationConfig(score="wins/orion")}, "evaluation.score must be one of"),
    ],
)
def test_impossible_settings_are_refused(keys, cause):
    with pytest.raises(DoublecrossError, match=cause):
        TrainConfig("run", **keys)
