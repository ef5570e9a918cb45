"""What the pipeline does side by side, and what it need not do again."""

from dataclasses import replace
from pathlib import Path

import pytest

from doublecross.agents.network import NetworkShape
from doublecross.agents.runs import list_stages
from doublecross.arena import Ladder, LadderConfig
from doublecross.env import DoublecrossError
from doublecross.parallel.workers import Workers
from doublecross.pipeline import run_pipeline
from doublecross.training import (
    CurriculumConfig,
    EvaluationConfig,
    PPOConfig,
    StoppedError,
    TrainConfig,
)
from doublecross.training.loop import run_loop

pytestmark = pytest.mark.usefixtures("cli")  # for its empty directory

QUIET = EvaluationConfig(4, exam_positions=0)
FEW = {"survey_games": 8, "tuning_games": 16, "rating_games": 40, "shortlist": 1, "refinements": 1}


@pytest.mark.slow
def test_a_second_pipeline_keeps_the_lower_levels_and_their_dial():
    shipped, gentle = Ladder.shipped(), PPOConfig(learning_rate=1e-5)
    names = [*(level.name for level in shipped.levels[:4]), "Top"]
    targets = [*(level.target for level in shipped.levels[:4]), "strongest"]
    config = TrainConfig("run", init="lyra", steps=60, ppo=gentle, evaluation=QUIET)
    levels = LadderConfig(names=names, targets=targets, lower="shipped", **FEW)
    first = run_pipeline(config, levels, curriculum=CurriculumConfig(games=1)).ladder
    assert [stage.name for stage in list_stages(Path("run"))] == ["whole-game"]
    assert [lv.fingerprint for lv in first.levels[:4]] == [
        lv.fingerprint for lv in shipped.levels[:4]
    ]
    assert (first.dial[:3], first.levels[4].source["run"]) == (shipped.dial[:3], "run")

    again = replace(config, out="next", seed=1), replace(levels, lower=Path("run"))
    second = run_pipeline(*again, curriculum=CurriculumConfig(enabled=False)).ladder
    same = [
        a.fingerprint == b.fingerprint for a, b in zip(first.levels, second.levels, strict=True)
    ]
    assert same == [True, True, True, True, False]


@pytest.mark.parametrize(
    ("board", "keys", "cause"),
    [
        ("4x4", {"lower": "shipped"}, "shipped is for 5x5, and this ladder for 4x4"),
        ("5x5", {"lower": "nowhere"}, "nowhere is not a ladder"),
        (
            "5x5",
            {"lower": "shipped", "names": ["A", "B"]},
            r"Altair \(easy\), and this .* A \(easy",
        ),
    ],
)
def test_lower_levels_that_do_not_fit_are_refused_before_any_training(board, keys, cause):
    with pytest.raises(DoublecrossError, match=f"^ladder.lower: .*{cause}"):
        run_pipeline(TrainConfig("run", board=board), LadderConfig(**keys))
    assert not list(Path().iterdir())


@pytest.mark.parametrize("cores", [2, 3])
def test_the_curriculum_goes_beside_the_main_run_only_with_a_core_to_spare(monkeypatch, cores):
    started = []
    monkeypatch.setattr("joblib.cpu_count", lambda: cores)
    monkeypatch.setattr(Workers, "submit", lambda _, task: started.append(task))
    config = TrainConfig("run", board="2x2", network=NetworkShape(4, 1, 4), evaluation=QUIET)
    with pytest.raises(StoppedError):
        run_pipeline(config, should_stop=lambda: True)
    assert sum(task.func is run_loop for task in started) == (5 if cores > 2 else 0)


def test_a_player_that_cannot_judge_the_ladder_is_refused_before_any_training(fixtures):
    config = TrainConfig("run", board="2x2", steps=1, evaluation=QUIET)
    with pytest.raises(DoublecrossError, match="exported for the 3x3 board"):
        run_pipeline(config, LadderConfig(panel=[f"{fixtures}/bundle-v1:orion"], **FEW))
    assert not list(Path().iterdir())


@pytest.mark.slow
def test_a_pipeline_makes_a_ladder_and_a_bundle_for_each_board_and_for_its_own(cli):
    keys = [f"ladder.{key}={value}" for key, value in FEW.items()]
    keys += ["board=2x2", "init=lyra", "steps=60", "curriculum.enabled=false", "evaluation.games=4"]
    keys += ["evaluation.exam_positions=0", "ladder.names=[Low,High]", "ladder.boards=[2X3]"]
    status, out, _ = cli("pipeline", "out=run", *keys)
    assert (status, out.count("Wrote bundle"), "Elo on each board" in out) == (0, 2, True)
    for board in "2x2", "2x3":
        assert str(Ladder.load(Path("run/ladder", board)).board) == board
        assert Path("run/bundle", board, "manifest.json").exists()
