"""The actors, the teacher and the learner run at once, and that changes no result."""

import json
import sys
import threading
import time

import pytest

from doublecross.agents import load_agent
from doublecross.agents.network.shape import NetworkShape
from doublecross.env import Board, DoublecrossError
from doublecross.training import ppo, selfplay
from doublecross.training.config import ImitateConfig, OpponentsConfig, PPOConfig, TeacherConfig
from doublecross.training.loop import run_loop
from doublecross.training.run import directory
from doublecross.training.teachers import solver


def fingerprint(run):
    return load_agent(run).fingerprint


RUNS = {
    "a pool of one": {"opponents": OpponentsConfig(pool_share=0.6, pool_size=1)},
    "search": {"board": Board(), "teacher": TeacherConfig(work=30, search_moves=2), "steps": 5000},
    "held": {"init": "juno", "network": NetworkShape(), "ppo": PPOConfig(hold=1)},
    "torch": {"network": NetworkShape(4, 1, 4, "chain-graph")},
    "imitation": {"imitate": ImitateConfig(agent="hard")},
}


@pytest.mark.parametrize("name", RUNS)
def test_a_run_stopped_after_every_update_on_other_threads_ends_the_same(tiny, tmp_path, name):
    keys = {"steps": 900} | RUNS[name]
    whole = run_loop(tiny(tmp_path / "whole", **keys))
    for turn in range(whole.counters.updates):
        threads = 3 - turn % 3
        run_loop(tiny(tmp_path / "cut", **keys, threads=threads), should_stop=lambda: True)
    assert fingerprint(tmp_path / "cut") == fingerprint(tmp_path / "whole")


def test_all_three_stages_are_at_work_at_once(tiny, tmp_path, monkeypatch):
    meeting, met, armed = threading.Barrier(3, timeout=60), set(), threading.Event()

    def meet_in(module, name):
        real = getattr(module, name)

        def wrapped(*arguments):
            if armed.is_set() and name not in met:
                met.add(name)
                meeting.wait()
            return real(*arguments)

        monkeypatch.setattr(module, name, wrapped)

    def on_update(_):
        time.sleep(0.05)  # by now the actors have begun the next update's games
        armed.set()

    for place in (selfplay, "collect"), (solver, "_own_solver"), (ppo, "update"):
        meet_in(*place)
    run_loop(tiny(tmp_path, steps=400, threads=3), on_update)
    assert len(met) == 3


@pytest.mark.parametrize("place", [(selfplay, "collect"), (solver, "_own_solver"), (ppo, "update")])
def test_a_stage_that_fails_stops_the_run_and_its_threads(tiny, tmp_path, monkeypatch, place):
    def fail(*_):
        raise MemoryError("it broke")

    def on_update(report):
        if report.counters.updates == 3:
            patch.setattr(*place, fail)

    before, config = set(threading.enumerate()), tiny(tmp_path / "broken", threads=3)
    with monkeypatch.context() as patch, pytest.raises(DoublecrossError, match="it broke"):
        run_loop(config, on_update)
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()
    assert directory.load(tmp_path / "broken")[0].counters.updates >= 3
    run_loop(config), run_loop(tiny(tmp_path / "whole"))
    assert fingerprint(tmp_path / "broken") == fingerprint(tmp_path / "whole")


def test_a_failure_before_the_first_update_is_one_line_too(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(ppo, "update", lambda *_: 1 / 0)
    with pytest.raises(DoublecrossError, match=r"after step 0 with .*division by zero"):
        run_loop(tiny(tmp_path))


def test_the_actors_give_up_their_games_when_a_run_ends(tiny, tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text(
        "import time\n"
        "moves = []\n"
        "class Slow:\n"
        "    def act(self, positions, rng):\n"
        "        moves.append(time.sleep(0.02))\n"
        "        return positions.lines.argmin(axis=1)\n"
    )
    monkeypatch.chdir(tmp_path)
    opponents = OpponentsConfig(fixed_share=1, fixed=["py:slow:Slow"])
    keys = {"board": Board(4, 4), "opponents": opponents, "threads": 2}
    run_loop(tiny("one", **keys, steps=8 * 40))
    moves = sys.modules["slow"].moves
    in_one_update = len(moves)
    run_loop(tiny("stopped", **keys, steps=10_000), should_stop=lambda: True)
    made = len(moves)
    time.sleep(0.1)
    assert 2 * in_one_update <= made == len(moves) < 2.8 * in_one_update


def test_a_run_tells_how_many_cores_it_kept_busy(cli, tiny_keys):
    command = "train", "out=run", "steps=3000", "--json", *tiny_keys
    _, out, err = cli(*command)
    assert "cores busy" in err and 0.05 < json.loads(out)["cores_busy"] < 1.5
    assert cli(*command)[1] == out
