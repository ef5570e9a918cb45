from dataclasses import replace

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.runs import list_stages
from doublecross.arena.ladder.games.table import Context, Table
from doublecross.core.progress import quietly
from doublecross.env import Board, Positions, parse_move, parse_moves
from doublecross.parallel.workers import Workers
from doublecross.training import CurriculumConfig, StoppedError, TrainConfig
from doublecross.training.curriculum import Curriculum, _stages
from doublecross.training.horizons import HORIZONS, Moves
from doublecross.training.loop import run_loop

# A corridor of three boxes along the top, and a corner box with two sides.
SETTING = "a1-b1 a2-b2 b1-c1 b2-c2 c1-d1 c2-d2 e6-f6 f5-f6"


@pytest.mark.parametrize(
    ("horizon", "ranks"),
    [
        ("some-boxes", [0, 0, 0]),
        ("boxes", [0, 0, 0]),
        ("few-gifts", [1, 0, 0]),
        ("long-chains", [1, 1, 0]),
        ("third-sides", [1, 0, 0]),
        ("shortest-chain", [2, 1, 0]),
    ],
)
def test_each_horizon_tells_apart_only_what_it_sees(played, horizon, ranks):
    board = Board()
    lines = played("5x5", parse_moves(board, SETTING)).lines.repeat(3, axis=0)
    safe_one_three = np.array([parse_move(board, m) for m in ("a5-a6", "e5-f5", "a1-a2")])
    worth = HORIZONS[horizon](Moves.of(Positions(5, 5, lines, np.zeros(3)), safe_one_three))
    assert np.unique(worth, return_inverse=True)[1].tolist() == ranks


def test_a_stage_learns_its_horizon_and_no_more(tmp_path):
    board = Board(4, 4)
    stage = _stages(TrainConfig(tmp_path, board=board), CurriculumConfig(games=2000))["long-chains"]
    run_loop(stage)
    bot = load_agent(f"{stage.out},temperature=0.3")
    table = Table(Context(0, Workers(1)), board, "", {"bot": bot})
    table.play({("bot", "Medium"): 200, ("bot", "Careless"): 200}, "")
    habits = table.habits("bot")
    assert habits["early_third_side"] > 0.5
    assert habits["gives_three"] < 0.15
    assert habits["passes_box"] < 0.03


@pytest.mark.slow
def test_a_stopped_curriculum_resumes_to_the_same_bots(tiny, tmp_path):
    def bots(name, workers, should_stop=lambda: False):
        with Workers(workers) as pool:
            stages = Curriculum(tiny(tmp_path / name), CurriculumConfig(games=1300), pool)
            stages.finish(quietly, should_stop)
        return {s.name: load_agent(s).fingerprint for s in list_stages(tmp_path / name)}

    with pytest.raises(StoppedError, match="in its curriculum;"):
        bots("stopped", 1, lambda: len(list_stages(tmp_path / "stopped")) > 1)
    assert len(list_stages(tmp_path / "stopped")) < 5
    whole = bots("whole", 2)
    assert bots("stopped", 1) == whole
    assert whole.keys() == HORIZONS.keys() - {"few-gifts"}


def test_a_large_board_gets_another_first_stage(tmp_path):
    mains = (TrainConfig(tmp_path, board=Board(side, side)) for side in (6, 7))
    small, large = (_stages(main, CurriculumConfig()) for main in mains)
    assert (small.keys() - large, large.keys() - small) == ({"some-boxes"}, {"few-gifts"})


def test_a_run_that_starts_strong_gets_a_stage_that_starts_from_nothing(tiny):
    fresh = tiny("run")
    stages = [_stages(main, CurriculumConfig()) for main in (fresh, replace(fresh, init="orion"))]
    assert stages[1].keys() - stages[0].keys() == {"whole-game"}
    assert {stage.init for stage in stages[1].values()} == {None}
