"""The library as a program meets it: quiet, typed, and with one kind of error."""

import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network import NetworkShape
from doublecross.arena import (
    LadderConfig,
    Sprt,
    build_ladder,
    check_ladder,
    play_tournament,
    revise_ladder,
)
from doublecross.env import Board, DoublecrossError, FailedError
from doublecross.export import export_bundle, export_networks
from doublecross.export.runtime import load_bundle
from doublecross.pipeline import run_pipeline
from doublecross.training import (
    CurriculumConfig,
    EvaluationConfig,
    OpponentsConfig,
    PPOConfig,
    StoppedError,
    TrainConfig,
    train,
)

PAGE = Path(__file__).parents[2] / "docs/library.md"
LEVELS = {
    "survey_games": 8,
    "tuning_games": 16,
    "rating_games": 40,
    "shortlist": 1,
    "refinements": 1,
}

pytestmark = pytest.mark.usefixtures("cli")  # for its empty directory


def small(out="run", **changes):
    keys = {"board": Board(2, 2), "network": NetworkShape(4, 1, 4), "steps": 600, "threads": 1}
    return TrainConfig(out, **keys | changes, evaluation=EvaluationConfig(4, exam_positions=0))


def as_printed(result):
    return json.loads(json.dumps(result.to_json()))


def run_script(code):
    Path("script.py").write_text(code, encoding="utf-8")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


class FirstFreeLine:
    def act(self, positions, rng):
        return positions.lines.argmin(axis=1)


@pytest.mark.slow
def test_the_manual_goes_from_nothing_to_a_bundle_and_only_it_prints():
    [code] = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)
    printed, bundle = run_script(code), load_bundle("bundle")
    assert re.fullmatch(rf"Top scores \d+% in bundle {bundle.id}\n", printed)
    assert [bot.name for bot in bundle.bots] == ["Low", "Mid", "Top"]
    assert bundle.bots[0].elo < bundle.bots[-1].elo


def test_a_scripts_own_class_plays_in_workers_and_the_script_runs_once():
    printed = run_script("""
import os, pathlib
from doublecross.arena import play_tournament
from doublecross.parallel import workers
workers._SECONDS_ALONE = 0
print("started")

class Mine:
    def act(self, positions, rng):
        pathlib.Path(f"{os.getpid()}.pid").touch()
        return positions.lines.argmin(axis=1)

one, two = (play_tournament([Mine(), "easy"], games=600, board="2x2", workers=n) for n in (1, 2))
print(one.to_json() == two.to_json(), *one.ratings)
""")
    assert printed == "started\nTrue Mine easy\n"
    assert len(list(Path().glob("*.pid"))) > 1


def test_an_agent_that_cannot_be_copied_plays_here(eager_workers):
    agent = FirstFreeLine()
    agent.lock = threading.Lock()
    table = play_tournament({"mine": agent, "rival": "random"}, games=4, board="1x1", workers=2)
    assert table.matches["mine", "rival"].games == 4


def test_the_runtime_loads_none_of_the_training_packages():
    heavy = "{'torch', 'numba', 'gymnasium', 'onnx'}"
    code = f"import sys, doublecross.export.runtime; print({heavy} & sys.modules.keys())"
    assert run_script(code) == "set()\n"


@pytest.mark.slow
def test_the_pipeline_and_each_stage_give_what_their_commands_print(cli):
    def command(*arguments):
        return json.loads(cli(*arguments, "--json")[1])

    told, names = [], ["Ann", "Bob"]
    result = run_pipeline(
        small(Path("run"), seed=np.int64(3), steps=6e2),
        LadderConfig(names=tuple(names), **LEVELS),
        progress=lambda *status: told.append(status),
        curriculum=CurriculumConfig(games=640),
    )
    stages = dict.fromkeys(doing.partition(": ")[0] for doing, _ in told)
    assert list(stages) == ["train", "curriculum", "ladder", "export"]
    assert all(0 <= done <= 1 for _, done in told)
    assert load_agent(result.train.checkpoint).weights.step == result.train.steps == 600

    keys = ["board=2x2", "steps=600", "seed=3", "evaluation.games=4", "evaluation.exam_positions=0"]
    keys += ["network.width=4", "network.layers=1", "network.global_width=4", "out=run"]
    keys += [
        "ladder.names=[Ann,Bob]",
        "curriculum.games=640",
        *(f"ladder.{key}={value}" for key, value in LEVELS.items()),
    ]
    assert command("pipeline", *keys) == as_printed(result)
    assert command("train", *keys) == as_printed(result.train)
    assert command("export", "run/ladder", "--out", "run/bundle") == as_printed(result.bundle)

    check = check_ladder(result.ladder, games=8)
    assert (check.passed, command("ladder", "--check", "run/ladder", "--games=8")) == (
        True,
        as_printed(check),
    )
    revised = revise_ladder(Path("run/ladder"), "new", replace={"bob": "juno"}, games=8)
    assert revised.changes == {"Ann": "identical", "Bob": "changed"}
    revision = "--from=run/ladder", "--out=new", "--replace=bob=juno", "--games=8"
    assert command("ladder", *revision) == as_printed(revised)
    table = play_tournament(["new:bob", "hard"], games=10, board=Board(2, 2), seed=1, openings=2)
    match = "new:bob", "hard", "--games=10", "--board=2x2", "--seed=1", "--openings=2"
    assert command("arena", *match) == as_printed(table)


def test_a_path_is_never_taken_for_a_name(make_run):
    make_run("juno"), make_run("shipped")
    assert load_agent(Path("juno")).weights.step == 3000
    play_tournament([Path("juno"), "juno"], games=2, board="1x1", out="out")
    first, second = json.loads(Path("out/tournament.json").read_text())["players"]
    assert (first["fingerprint"], second["name"]) == (load_agent("./juno").fingerprint, "juno #2")
    train(TrainConfig("new", init=Path("juno"), board="1x1", steps=1))
    assert load_agent("new").weights.shape.width == 8
    with pytest.raises(DoublecrossError, match="shipped is not a ladder"):
        export_bundle(Path("shipped"), "bundle")


def test_one_sequential_test_serves_many_tournaments():
    test = Sprt()
    pairs = ["hard", "medium"], ["medium", "hard"]
    verdicts = [play_tournament(pair, sprt=test).sprt for pair in pairs]
    assert ([each.verdict for each in verdicts], test.llr) == (["better", "not better"], 0)


def test_a_stopped_pipeline_saves_goes_no_further_and_resumes():
    with pytest.raises(StoppedError, match="saved run at step 96;"):
        run_pipeline(small(), should_stop=lambda: True)
    assert (load_agent("run").weights.step, Path("run/ladder").exists()) == (96, False)
    assert train(small()).steps == 600


@pytest.mark.slow
def test_a_strict_ladder_that_misses_is_not_written():
    train(TrainConfig("run", init="halley", board="3x3", steps=1))
    config = LadderConfig(names=["A", "B"], max_step=0.6, strict=True, **LEVELS)
    with pytest.raises(FailedError, match="off target"):
        build_ladder("run", "out", config=config)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: TrainConfig(None), "out should be"),
        (lambda: TrainConfig("run", steps=1.5), "steps should be a valid integer"),
        (lambda: TrainConfig("run", minutes="soon"), "minutes should be a valid number"),
        (lambda: TrainConfig("run", board=(3, 3)), "such as 5x5"),
        (lambda: TrainConfig("run", ppo={"clip": 0.1}), "ppo must be a PPOConfig"),
        (lambda: PPOConfig(clip=None), "ppo.clip should be a valid number"),
        (lambda: OpponentsConfig(fixed="hard"), "opponents.fixed should be a valid list"),
        (lambda: OpponentsConfig(fixed=[FirstFreeLine()]), "opponents.fixed should be"),
        (lambda: LadderConfig(names="Top"), "ladder.names should be a valid list"),
        (lambda: train("run"), "expected a TrainConfig"),
        (lambda: run_pipeline(small(), {"names": []}), "expected a LadderConfig"),
        (lambda: run_pipeline(small(), curriculum=True), "expected a CurriculumConfig"),
        (lambda: export_networks([], "out"), "from 1 to 32 bots"),
        (lambda: revise_ladder("shipped", "out", board="big"), "such as 5x5"),
        (lambda: build_ladder([], "out"), "at least one"),
        (lambda: build_ladder("nowhere", "out"), "nowhere is not a training run"),
        (lambda: build_ladder(["run"], None), "expected a path"),
        (lambda: build_ladder(["run"], "out", seed=-1), "seed must be"),
        (lambda: revise_ladder("shipped", "out", replace=["orion"]), "a bot for each name"),
        (lambda: revise_ladder("shipped", "out", runs="run"), "no level is to be retuned"),
        (lambda: revise_ladder("shipped", "out", replace={"nova": FirstFreeLine()}), "agent=py:"),
        (lambda: check_ladder(games=0), "games must be"),
        (lambda: export_bundle("nowhere", "out"), "nowhere is not a ladder"),
        (lambda: export_bundle("shipped", "x" * 300), "too long"),
        (lambda: play_tournament("hard"), "a list of players"),
        (lambda: play_tournament(["hard", FirstFreeLine]), "an object with act"),
        (lambda: play_tournament(["hard", "easy"], games=2.5), "games must be a whole number"),
        (lambda: play_tournament(["hard", "easy"], games="many"), "games must be a number"),
        (lambda: play_tournament(["hard", "easy"], workers=0), "workers must be"),
        (lambda: play_tournament(["hard", "easy"], sprt=True), "such as Sprt"),
        (lambda: play_tournament(["hard", "easy"], out="x" * 300), "too long"),
    ],
)
def test_bad_arguments_are_refused_by_name_and_leave_nothing(call, cause):
    with pytest.raises(DoublecrossError, match=cause):
        call()
    assert not list(Path().iterdir())
