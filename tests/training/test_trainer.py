import re
from itertools import pairwise

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from doublecross.agents import load_agent
from doublecross.agents.runs import list_checkpoints
from doublecross.arena import play_match, take_exam
from doublecross.env import Board
from doublecross.training import selfplay, train
from doublecross.training.config import (
    OpponentsConfig,
    PPOConfig,
    StyleConfig,
    TeacherConfig,
    TrainConfig,
)
from doublecross.training.evaluation import small_exam
from doublecross.training.loop import run_loop
from doublecross.training.run.state import Snapshot
from doublecross.training.schedule import (
    Counters,
    checkpoint_due,
    curves_due,
    entropy_bonus,
    evaluation_due,
    finished,
    shortest_opening,
    teacher_weight,
)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    run_loop(TrainConfig(str(run), board=Board(3, 3), steps=40_000))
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
        loss/basics loss/lessons teacher/horizon teacher/lessons time/teacher
        time/actors speed/cores_busy
        wins/easy wins/medium wins/hard exam/12-29 exam/free_box exam/double_deal"""
    assert set(expected.split()) <= set(events.Tags()["scalars"])
    wins = events.Scalars("wins/easy")
    assert wins[-1].value > wins[0].value + 0.4
    boxes = events.Scalars("exam/free_box")
    assert boxes[-1].value > boxes[0].value + 0.4


def test_on_the_standard_board_the_exam_is_a_small_part_of_the_shipped_one(tiny):
    marks = take_exam(load_agent("hard"), small_exam(TrainConfig("unused")))
    assert [marks[band].positions >= 100 for band in ("12-29", "30-35", "36-39")] == [True] * 3
    assert len(small_exam(TrainConfig("unused"))) <= 700
    assert small_exam(tiny("unused")) == []


def test_a_finished_run_trains_no_further(tiny, tmp_path):
    first = run_loop(tiny(tmp_path))
    assert run_loop(tiny(tmp_path), lambda _: pytest.fail("it trained")).counters == first.counters


def test_minutes_bound_a_run(tiny, tmp_path):
    report = run_loop(tiny(tmp_path, steps=None, minutes=1e-9))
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
    ("keys", "weights", "openings"),
    [
        ({}, [2, 1.1, 0.2], [0.33, 0.2475, 0.165]),
        ({"teacher": TeacherConfig(fade=0), "ppo": PPOConfig(opening_fade=0)}, [2] * 3, [0.33] * 3),
        ({"style": StyleConfig("close")}, [2] * 3, [0.33] * 3),
        ({"init": "juno", "ppo": PPOConfig(hold=1)}, [2] * 3, [0.33] * 3),
    ],
)
def test_the_teacher_and_the_openings_fade_unless_a_bot_has_its_own_ways(keys, weights, openings):
    config, times = TrainConfig("run", steps=1000, **keys), [Counters(n) for n in (400, 600, 900)]
    assert [teacher_weight(config, at) for at in times] == pytest.approx(weights)
    assert [shortest_opening(config, at) for at in times] == pytest.approx(openings)


def test_the_learner_takes_over_more_of_the_opening_as_a_run_goes_on(tiny, tmp_path, monkeypatch):
    earliest, real = [], selfplay.collect

    def collect(*arguments):
        batch, played = real(*arguments)
        earliest.append(batch.positions.lines.sum(axis=1).min())
        return batch, played

    monkeypatch.setattr(selfplay, "collect", collect)
    half = {"shortest_opening": 0.5, "longest_opening": 0.5, "opening_share": 1}
    run_loop(tiny(tmp_path, steps=3000, ppo=PPOConfig(games=16, opening_fade=1, **half)))
    assert earliest[1] == 6  # the first is a rehearsal
    assert earliest[-1] <= 2


def test_checkpoints_evaluations_and_curves_grow_with_the_log_of_a_runs_length():
    def written(updates):
        config, counters, counts = TrainConfig("run"), Counters(), [0, 0, 0]
        for counters.updates in range(1, updates):
            counters.step += 128 * 60
            due = checkpoint_due(config, counters), evaluation_due(config, counters)
            counters.checkpoint_step = counters.step if due[0] else counters.checkpoint_step
            counters.evaluation_step = counters.step if due[1] else counters.evaluation_step
            counts = np.add(counts, [*due, curves_due(counters)])
        return counts

    assert (written(200_000) < 2 * written(20_000)).all()


def test_the_pool_and_the_directory_keep_no_more_than_they_must(trained):
    pool = Snapshot.load(trained / "state.safetensors").pool
    assert [weights.step for weights in pool] == list(list_checkpoints(trained))[-10:]
    assert sorted(path.name for path in trained.glob("[!.]*")) == [
        "best.safetensors",
        "checkpoints",
        "metrics.jsonl",
        "run.json",
        "state.previous.safetensors",
        "state.safetensors",
        "tensorboard",
    ]


def test_any_agent_can_be_an_opponent(tiny, tmp_path, monkeypatch):
    (tmp_path / "sparring.py").write_text(
        "import pathlib\n"
        "class First:\n"
        "    def act(self, positions, rng):\n"
        "        pathlib.Path(__file__).with_name('played').touch()\n"
        "        return positions.lines.argmin(axis=1)\n"
    )
    monkeypatch.chdir(tmp_path)
    opponents = OpponentsConfig(0, 1, 1, ["py:sparring:First", "juno", "perfect@8"])
    assert run_loop(tiny("run", steps=300, opponents=opponents)).done == 1
    assert (tmp_path / "played").exists()


def test_a_checkpoint_is_a_mean_of_recent_weights_which_ends_at_the_network(tiny, tmp_path):
    def distance():
        raw = Snapshot.load(tmp_path / "state.safetensors").weights.tensors
        kept = load_agent(tmp_path).weights.tensors
        return sum(np.abs(raw[name] - kept[name]).sum() for name in raw)

    ppo = PPOConfig(games=8, learning_rate=8e-3)  # it falls 80-fold
    config, reports = tiny(tmp_path, steps=12 * 8 * 40, ppo=ppo), []
    run_loop(config, reports.append, lambda: len(reports) == 20)
    midway = distance()
    run_loop(config)
    assert 0 < 100 * distance() < midway


def test_progress_says_when_its_score_was_measured(tiny, tmp_path):
    told = []
    train(tiny(tmp_path, steps=400), progress=lambda doing, _: told.append(doing))
    steps = [
        re.match(r"(\d+) steps, .*; at step (\d+) it beat Hard", each).groups() for each in told
    ]
    assert steps[:2] == [("96", "96"), ("204", "96")] and steps[-1] == ("408", "408")
