import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from hydra.core.utils import JobReturn

from doublecross.agents import load_agent
from doublecross.agents.runs import find_runs
from doublecross.scripts.hydra.app import launch
from doublecross.scripts.hydra.sweeps import Sweep, job_directory
from doublecross.training.run import directory

SMALL = "board=2x2", "evaluation.games=10", "evaluation.exam_positions=0", "network.width=4"
JOBLIB = "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"
PROGRAM = sys.executable, "-m", "doublecross.scripts"


@pytest.mark.slow
def test_a_parallel_sweep_runs_and_the_ladder_takes_its_runs_together(cli, tmp_path):
    grid = "seed=1,2", "init=altair,juno"
    sweep = "train", "-m", *JOBLIB, *grid, *SMALL[:-1], "steps=500", "out=sweep", "--json"
    printed = subprocess.check_output([*PROGRAM, *sweep], cwd=tmp_path)
    runs = [Path(result["out"]) for result in json.loads(printed)]
    assert len({load_agent(str(run)).fingerprint for run in runs}) == 4
    assert find_runs(sorted((tmp_path / "sweep").iterdir())) == sorted(runs)

    (tmp_path / "levels.yaml").write_text("names: [Ann, Bob]")
    assert cli("ladder", "sweep", "--out=ladder", "--config=levels.yaml", "--games=40")[0] == 0
    survey = json.loads((tmp_path / "ladder/ladder.json").read_text())["survey"]
    assert {point["run"] for point in survey} == {run.name for run in runs}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_a_signal_to_a_parallel_sweep_saves_its_jobs_and_starts_no_more(tmp_path):
    sweep = [*PROGRAM, "train", "-m", *JOBLIB, "seed=1,2,3", *SMALL, "minutes=2", "out=sweep"]
    with subprocess.Popen(sweep, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while len(find_runs([tmp_path / "sweep"])) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.terminate()
        errors = process.communicate()[1]
    assert (process.returncode, "Traceback" in errors) == (128 + signal.SIGTERM, False), errors
    runs = find_runs([tmp_path / "sweep"])
    assert len(runs) == 2
    for run in runs:
        assert load_agent(str(run)).weights.step == directory.load(run)[0].counters.step


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_saves_every_job_though_some_workers_have_none(tmp_path):
    launcher = JOBLIB[0], "hydra.launcher.n_jobs=4"
    sweep = [*PROGRAM, "train", "-m", *launcher, "seed=1,2", *SMALL, "minutes=2", "out=sweep"]
    with subprocess.Popen(
        sweep, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        while len(find_runs([tmp_path / "sweep"])) < 2 and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        errors = process.communicate()[1]
    assert (process.returncode, "Traceback" in errors) == (128 + signal.SIGINT, False), errors
    assert "interrupted: saved " in errors
    for run in find_runs([tmp_path / "sweep"]):
        assert load_agent(str(run)).weights.step == directory.load(run)[0].counters.step


@pytest.mark.slow
def test_a_sweep_runs_through_submitit(cli):
    launcher = "hydra/launcher=submitit_local", "hydra.launcher.timeout_min=5"
    status, out, _ = cli("train", "-m", *launcher, *SMALL, "steps=100", "out=sweep", "--json")
    (result,) = json.loads(out)
    assert (status, load_agent(result["out"]).weights.step) == (0, result["steps"])


def test_slurm_is_refused_where_there_is_none(refused, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "srun is not on PATH" in refused("train", "-m", "hydra/launcher=submitit_slurm")


def test_a_sweeper_is_given_each_score(cli, monkeypatch):
    given, usual = [], JobReturn.return_value
    spy = property(lambda job: given.append(usual.fget(job)) or given[-1], usual.fset)
    monkeypatch.setattr(JobReturn, "return_value", spy)
    keys = *SMALL, "steps=1", "evaluation.score=wins/easy", "evaluation.games=200"
    results = json.loads(cli("train", "-m", "seed=1,2", *keys, "--json")[1])
    assert given == [result["wins"]["easy"] for result in results]
    assert all(0 < score < 1 for score in given)


@pytest.mark.slow
def test_a_larger_budget_extends_a_sweep_unless_it_is_swept(cli, make_run, tmp_path):
    keys = "train", "-m", *SMALL[:3], f"init={make_run('a')},{make_run('b')}"
    for steps in (1, 100):
        assert cli(*keys, "out=sweep", f"steps={steps}")[1].count("Trained") == 2
    assert [load_agent(str(run)).weights.step for run in find_runs([tmp_path / "sweep"])] == [
        108
    ] * 2
    assert cli(*keys, "out=budgets", "steps=1,100")[0] == 0
    assert len(find_runs([tmp_path / "budgets"])) == 4


def test_a_jobs_directory_is_one_short_name_of_its_own():
    overrides = ["", "seed=1", "init='../a/b'", "init='../a_b'", "x" * 400, "x" * 401]
    names = [job_directory(text) for text in overrides]
    assert len(set(names)) == len(names)
    assert all(Path(name).name == name and 0 < len(name) < 255 for name in names)


def test_ctrl_c_on_a_slurm_sweep_says_how_to_end_its_jobs(cli, tmp_path, monkeypatch):
    def submit_and_interrupt(*_, **__):
        for job in "71_0", "71_1", "%j":
            (tmp_path / "sweep/.submitit" / job).mkdir()
        raise KeyboardInterrupt

    (tmp_path / "sweep/.submitit/60_0").mkdir(parents=True)
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("submitit.AutoExecutor.map_array", submit_and_interrupt)
    status, _, err = cli("train", "-m", "seed=1,2", "out=sweep", "hydra/launcher=submitit_slurm")
    assert status == 130 and err.endswith("its Slurm jobs go on; to end them, run: scancel 71\n")


def test_an_optimising_sweep_prints_its_winner(tmp_path, capsys, monkeypatch):
    def as_optuna_does(_):
        text = "name: optuna\nbest_params:\n  ppo.clip: 0.25\nbest_value: 0.9\n"
        (tmp_path / "optimization_results.yaml").write_text(text)

    prepare = Sweep.prepare
    monkeypatch.setattr(Sweep, "prepare", lambda given: replace(prepare(given), optimises=True))
    launch("train", ["-m", f"out={tmp_path}", "seed=1"], as_optuna_does, print)
    assert capsys.readouterr().out == "The best job scored 0.9, with ppo.clip=0.25\n"
