import shutil
from dataclasses import replace
from itertools import pairwise

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from doublecross.agents import load_agent
from doublecross.agents.runs import list_checkpoints
from doublecross.agents.shape import NetworkShape
from doublecross.arena import play_match, take_exam
from doublecross.env import Board, DoublecrossError
from doublecross.training.config import EvaluationConfig, PPOConfig, TrainConfig
from doublecross.training.evaluation import small_exam
from doublecross.training.schedule import Counters, entropy_bonus, finished
from doublecross.training.trainer import train


def tiny(out, **changes):
    small = {"board": Board(2, 2), "network": NetworkShape(4, 1, 4), "steps": 1500}
    return TrainConfig(
        str(out), evaluation=EvaluationConfig(4, exam_positions=0), **small | changes
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    train(TrainConfig(str(run), board=Board(3, 3), steps=40_000))
    return run


def test_self_play_learns(trained):
    first, easy = f"{trained}@{min(list_checkpoints(trained))}", load_agent("easy")
    before, after = (
        play_match(load_agent(spec), easy, games=400, board=Board(3, 3)).score
        for spec in (first, str(trained))
    )
    assert before < 0.3
    assert after > 0.9


def test_checkpoints_are_logarithmic_from_the_first_update(trained):
    steps = list(list_checkpoints(trained))
    assert steps[0] == PPOConfig().first_games * 24
    assert 40_000 <= steps[-1] < 40_000 + 24
    assert all(1.15 <= later / earlier < 1.35 for earlier, later in pairwise(steps[5:-1]))


def test_tensorboard_gets_every_curve(trained):
    events = EventAccumulator(str(trained / "tensorboard")).Reload()
    expected = """loss/policy loss/value ppo/entropy ppo/kl ppo/clip_fraction ppo/explained_variance
        speed/moves_per_second time/environment time/forward time/learning
        wins/easy wins/medium wins/hard exam/12-29 exam/free_box exam/double_deal"""
    assert set(expected.split()) <= set(events.Tags()["scalars"])
    wins = events.Scalars("wins/easy")
    assert wins[-1].value > wins[0].value + 0.4
    boxes = events.Scalars("exam/free_box")
    assert boxes[-1].value > boxes[0].value + 0.4


def test_on_the_standard_board_the_exam_is_a_small_part_of_the_shipped_one():
    marks = take_exam(load_agent("hard"), small_exam(TrainConfig("unused")))
    assert [marks[band].positions >= 100 for band in ("12-29", "30-35", "36-39")] == [True] * 3
    assert len(small_exam(TrainConfig("unused"))) <= 700
    assert small_exam(tiny("unused")) == []


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    def interrupt(report):
        if report.counters.updates == 9:
            raise KeyboardInterrupt

    train(tiny(tmp_path / "whole"))
    with pytest.raises(KeyboardInterrupt):
        train(tiny(tmp_path / "broken"), interrupt)
    updates = []
    train(tiny(tmp_path / "broken"), lambda report: updates.append(report.counters.updates))
    train(tiny(tmp_path / "other", seed=1))
    whole, broken, other = (
        load_agent(str(tmp_path / name)).fingerprint for name in ("whole", "broken", "other")
    )
    assert updates[0] in (9, 10)
    assert whole == broken != other


def test_a_finished_run_trains_no_further(tmp_path):
    first = train(tiny(tmp_path))
    assert train(tiny(tmp_path), lambda _: pytest.fail("it trained")).counters == first.counters


def test_a_run_whose_budget_is_cut_ends_with_a_checkpoint_of_its_state(tmp_path, monkeypatch):
    def interrupt(report):
        if report.counters.checkpoint_step < report.counters.step:
            raise KeyboardInterrupt

    monkeypatch.setattr("doublecross.training.trainer._SAVE_EVERY_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(tiny(tmp_path), interrupt)
    before = max(list_checkpoints(tmp_path))
    assert before < train(tiny(tmp_path, steps=1)).counters.step == max(list_checkpoints(tmp_path))


def test_minutes_bound_a_run(tmp_path):
    report = train(tiny(tmp_path, steps=None, minutes=1e-9))
    assert (report.counters.updates, len(list_checkpoints(tmp_path))) == (1, 1)


def test_steps_turn_off_the_default_minutes_and_drive_the_schedules():
    late = Counters(step=500, seconds=1e6)
    assert finished(TrainConfig("run"), late)
    assert not finished(TrainConfig("run", steps=1000), late)
    assert finished(TrainConfig("run", steps=1000, minutes=1), late)
    config = TrainConfig(
        "run", steps=1000, minutes=1, ppo=PPOConfig(entropy=0.3, final_entropy=0.1)
    )
    assert entropy_bonus(config, late) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"board": Board(3, 3)}, "board is 2x2, not 3x3"),
        ({"network": NetworkShape(4, 2, 4)}, "network.layers is 1, not 2"),
        ({"seed": 5}, "seed is 0, not 5"),
    ],
)
def test_resuming_as_something_else_names_the_difference(tmp_path, change, cause):
    train(tiny(tmp_path, steps=1))
    with pytest.raises(DoublecrossError, match=cause):
        train(replace(tiny(tmp_path), **change))


def test_checkpoints_without_a_state_are_not_trained_over(make_run):
    with pytest.raises(DoublecrossError, match="has checkpoints but no state"):
        train(tiny(make_run()))


def test_a_loss_that_is_not_finite_is_never_saved(tmp_path):
    with pytest.raises(DoublecrossError, match="not finite"):
        train(tiny(tmp_path, ppo=PPOConfig(value_weight=1e300)))
    assert not list_checkpoints(tmp_path)


def test_a_format_1_run_resumes(fixtures, tmp_path):
    run, updates = shutil.copytree(fixtures / "run-v1", tmp_path / "run"), []
    train(tiny(run, steps=500), lambda report: updates.append(report.counters.updates))
    assert updates[0] == 3
