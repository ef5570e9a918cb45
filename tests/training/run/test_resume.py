import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from doublecross.agents import load_agent
from doublecross.agents.network.shape import NetworkShape
from doublecross.agents.runs import list_checkpoints
from doublecross.training.config import OpponentsConfig, PPOConfig
from doublecross.training.loop import run_loop
from doublecross.training.run import directory
from doublecross.training.run.record import read_starts

ROOT = Path(__file__).parents[3]
posix = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")


class Crash(Exception):
    pass


def crash_when(condition):
    def on_update(report):
        if condition(report.counters):
            raise Crash

    return on_update


def unsaved(counters):
    return counters.checkpoint_step < counters.step


def fingerprint(run):
    return load_agent(str(run)).fingerprint


def curve(run):
    events = EventAccumulator(str(run / "tensorboard"), purge_orphaned_data=False).Reload()
    return [(point.step, point.value) for point in events.Scalars("loss/total")]


@pytest.mark.slow
@posix
def test_a_run_killed_at_random_moments_ends_as_one_left_alone(tiny_keys):
    script = [sys.executable, ROOT / "tests/support/kills.py", "--kills", "4"]
    done = subprocess.run([*script, *tiny_keys, "steps=80000"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("identical")) == (0, 2), done.stdout + done.stderr


def test_after_a_crash_the_weights_and_the_curves_go_on_as_if_there_was_none(tiny, tmp_path):
    whole, broken, other = (tmp_path / name for name in ("whole", "broken", "other"))
    keys = {"opponents": OpponentsConfig(pool_share=0.5), "steps": 3000, "checkpoint_growth": 1.4}
    keys["network"] = NetworkShape(32, 1, 4)  # wide enough for Muon
    run_loop(tiny(whole, **keys))
    run_loop(tiny(other, **keys, seed=1))
    with pytest.raises(Crash):
        run_loop(tiny(broken, **keys), crash_when(unsaved))
    saved = directory.load(broken)[0].counters
    assert curve(broken)[-1][0] > saved.step
    with next((broken / "tensorboard").iterdir()).open("ab") as events:
        events.write(b"half an event")
    shutil.rmtree(broken / "checkpoints")  # the pool is in the state

    reports = []
    run_loop(tiny(broken, **keys), reports.append)
    assert reports[0].counters.updates == saved.updates + 1
    assert fingerprint(whole) == fingerprint(broken) != fingerprint(other)
    assert curve(whole) == curve(broken)


@posix
@pytest.mark.parametrize(
    ("number", "word"), [(signal.SIGINT, "interrupted"), (signal.SIGTERM, "terminated")]
)
def test_a_signal_saves_and_leaves(cli, tiny_keys, tmp_path, monkeypatch, number, word):
    def status(_, report):
        if report.counters.updates == 10:
            signal.raise_signal(number)
        return ""

    keys, before = [*tiny_keys, "steps=3000", "checkpoint_growth=3"], signal.getsignal(number)
    with monkeypatch.context() as patch:
        patch.setattr("doublecross.training.trainer._status", status)
        code, out, err = cli("pipeline", "out=run", *keys)
    saved = directory.load(tmp_path / "run")[0].counters
    assert (code, out, saved.updates, unsaved(saved)) == (128 + number, "", 11, True)
    assert f"doublecross: {word}: saved run at step {saved.step:,};" in err.splitlines()[-1]
    assert load_agent("run").weights.step == saved.step
    assert signal.getsignal(number) == before

    assert cli("train", "out=run", *keys)[0] == cli("train", "out=whole", *keys)[0] == 0
    assert fingerprint("run") == fingerprint("whole")


@posix
def test_a_second_ctrl_c_does_not_wait(cli, tiny_keys, monkeypatch):
    def interrupt_twice(*_):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("doublecross.training.trainer._status", interrupt_twice)
    status, out, err = cli("train", "out=run", *tiny_keys)
    assert (status, out) == (130, "")
    assert err.splitlines()[1:] == ["doublecross: interrupted"]  # after what it trains on


def test_a_run_whose_budget_is_cut_ends_with_a_checkpoint_of_its_state(tiny, tmp_path):
    with pytest.raises(Crash):
        run_loop(tiny(tmp_path, save_seconds=0, checkpoint_growth=2), crash_when(unsaved))
    before = max(list_checkpoints(tmp_path))
    assert (
        before < run_loop(tiny(tmp_path, steps=1)).counters.step == max(list_checkpoints(tmp_path))
    )


def test_a_finished_run_is_extended_and_records_each_setting(tiny, tmp_path, caplog):
    first = run_loop(tiny(tmp_path, steps=600, seed=3)).counters
    with pytest.raises(Crash):
        run_loop(tiny(tmp_path, seed=3, ppo=PPOConfig(clip=0.1)), crash_when(lambda _: True))
    assert "ppo.clip=0.1 (it was 0.4)" in caplog.text
    assert run_loop(tiny(tmp_path, seed=3, ppo=PPOConfig(clip=0.1))).counters.step == 1500
    assert first.step in list_checkpoints(tmp_path)

    starts = json.loads((tmp_path / "run.json").read_text())["starts"]
    assert [(s["step"], s["config"]["steps"], s["config"]["seed"]) for s in starts] == [
        (0, 600, 3),
        (600, 1500, 3),
    ]
    assert starts[0]["versions"]["torch"] == torch.__version__
    if (ROOT / ".git").exists():
        head = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True)
        assert starts[0]["commit"] == head.strip()


@pytest.mark.parametrize(
    ("name", "updates"), [("run-v1-full", 3), ("run-v1-taught", 3), ("run-v1-mean", 3)]
)
def test_a_format_1_run_resumes(tiny, fixtures, tmp_path, name, updates):
    run, reports = shutil.copytree(fixtures / name, tmp_path / "run"), []
    recorded = read_starts(run)
    shape = load_agent(str(run)).weights.shape
    network = NetworkShape(shape.width, shape.layers, shape.global_width)
    run_loop(tiny(run, steps=500, network=network), reports.append)
    assert reports[0].counters.updates == updates + 1
    assert read_starts(run)[:-1] == recorded
    assert not (run / "set-aside").exists()


def test_a_run_that_was_stored_with_an_opponent_at_temperature_1_keeps_it(tiny, make_run, tmp_path):
    def trained(name, spec, steps):
        opponents = OpponentsConfig(fixed=[spec], fixed_share=0.5)
        run_loop(tiny(tmp_path / name, steps=steps, opponents=opponents), lambda _: None)
        return load_agent(str(tmp_path / name)).fingerprint

    bare = str(make_run("opponent"))
    warm = f"{bare},temperature=1"
    assert trained("a", bare, 400) == trained("b", f"{bare},temperature=0.3", 400)
    assert trained("old", warm, 400) == trained("same", warm, 400) != trained("a", bare, 400)
    stored, _ = directory.load(tmp_path / "old")
    stored.config["opponents"]["fixed"] = [bare]  # as the releases that had no such key wrote it
    stored.config.pop("checkpoints_at_temperature_1", None)
    directory.save(tmp_path / "old", stored, checkpoint=False)
    for steps in 800, 1200:
        assert trained("old", bare, steps) == trained("same", warm, steps)


@pytest.mark.slow
@posix
def test_a_signal_after_training_ends_the_pipeline_at_once(cli, tiny_keys, tmp_path, monkeypatch):
    def announce(*_):
        signal.raise_signal(signal.SIGTERM)
        pytest.fail("it went on")

    monkeypatch.setattr("doublecross.arena.ladder.making.pick_levels", announce)
    status, out, err = cli("pipeline", "out=run", "steps=1", "curriculum.games=1", *tiny_keys)
    assert (status, out, err.splitlines()[-1]) == (143, "", "doublecross: terminated")
    assert [path.name for path in (tmp_path / "run/ladder").iterdir()] == [".unfinished-games"]
