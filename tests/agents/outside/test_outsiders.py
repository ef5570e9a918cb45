"""Outside engines and users' classes, in the arena."""

import copy
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.arena import Sprt, load_exam, take_exam
from doublecross.env import DoublecrossError

ENGINE = """
import json, os, random, subprocess, sys, time
child = subprocess.Popen(["sleep", "1000"], stdout=subprocess.DEVNULL)
with open("pids", "a") as pids:
    print(os.getpid(), child.pid, file=pids)
for text in sys.stdin:
    ask = json.loads(text)
    assert sorted(ask) == ["cols", "lead", "lines", "rows", "seed"]
    free = [line for line, drawn in enumerate(ask["lines"]) if drawn == "0"]
    answer = json.dumps({"line": random.Random(ask["seed"]).choice(free)})
    if ask["lines"].count("1") == 1:  # only Red ever sees this
        FAULT
    print(answer, flush=True)
"""
CLASS = """
import sys, time
import numpy as np
print("loading")
class Bot:
    def act(self, positions, rng):
        answer = positions.lines.argmin(axis=1)
        if (positions.lines.sum(axis=1) == 1).any():
            FAULT
        return answer
"""
ARENA = "--board", "2x2", "--games", "4", "--move-time", "0.7", "--out", "out", "--json"


@pytest.fixture
def engine(tmp_path):
    def write(fault):
        (tmp_path / "my engine.py").write_text(ENGINE.replace("FAULT", fault))
        return f"cmd:{sys.executable} -S 'my engine.py'"

    return write


@pytest.fixture
def user_class(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(fault):
        (tmp_path / f"{tmp_path.name}.py").write_text(CLASS.replace("FAULT", fault))
        return f"py:{tmp_path.name}:Bot"

    return write


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def all_ended(pids):
    listed = ",".join(pids.read_text().split())
    states = subprocess.run(["ps", "-o", "stat=", "-p", listed], capture_output=True, text=True)
    return all(state.startswith("Z") for state in states.stdout.split())


def check_forfeits(cli, spec, reason):
    status, out, err = cli("arena", spec, "random", *ARENA)
    [pair] = json.loads(out)["pairs"]
    games = [json.loads(row) for row in Path("out/games.jsonl").read_text().splitlines()]
    assert (status, pair["forfeits"], pair["seats"]["red"]["losses"]) == (0, {"a": 2, "b": 0}, 2)
    assert [len(game["moves"]) for game in games] == [12, 1, 12, 1]
    assert (games[1]["winner"], games[1]["forfeit"]["seat"]) == ("blue", "red")
    assert reason in games[1]["forfeit"]["reason"]
    assert "forfeited 2 of 4 games" in err
    assert cli("arena", spec, "random", *ARENA)[1] == out
    assert reason in cli("replay", "out")[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("1 / 0", "crashed with status 1: 'ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", "crashed by signal 9"),
        ("time.sleep(1000)", "stalled: no move in 0.7 s"),
        ("os.close(1); time.sleep(1000)", "closed its output"),
        ("answer = 'bestmove e4'", "printed nonsense: 'bestmove e4'"),
        ("answer = json.dumps({'line': True})", "printed nonsense"),
        ("[print('x' * 999, end='') for _ in iter(int, 1)]", "printed nonsense"),
        ("[print('x' * 999, file=sys.stderr) for _ in iter(int, 1)]", "stalled"),
        ("answer = json.dumps({'line': ask['lines'].index('1')})", "is already drawn"),
        ("answer = json.dumps({'line': -1})", "-1 is not on the board"),
        ("answer = json.dumps({'line': 10**30})", "is not on the board"),
    ],
)
def test_a_faulty_engine_forfeits_just_that_game(cli, engine, tmp_path, fault, reason):
    check_forfeits(cli, engine(fault), reason)
    assert eventually(lambda: all_ended(tmp_path / "pids"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("print('oh'); 1 / 0", "crashed: ZeroDivisionError"),
        ("sys.exit()", "crashed: SystemExit"),
        ("time.sleep(1000)", "stalled"),
        ("answer = None", "returned nonsense: None"),
        ("answer = positions.lines.argmax(axis=1)", "is already drawn"),
    ],
)
def test_a_faulty_class_forfeits_just_that_game(cli, user_class, fault, reason):
    check_forfeits(cli, user_class(fault), reason)


def test_sound_outsiders_play_the_same_games_on_any_workers(cli, engine, user_class, eager_workers):
    specs = engine("answer = '\\n\\ufeff' + answer + '\\r'"), user_class("print('hello')"), "hard"
    one, two = (
        cli("arena", *specs, "--board", "2x2", "--games", "70", "--json", "--workers", count)[1]
        for count in (1, 2)
    )
    assert one == two
    assert all(pair["forfeits"] == {"a": 0, "b": 0} for pair in json.loads(one)["pairs"])


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_arena(engine, tmp_path, ending):
    script = """
import signal, sys
from doublecross.parallel import workers
from doublecross.scripts.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
workers._SECONDS_ALONE = 0
sys.exit(main(sys.argv[1:]))
"""
    spec = engine("print(os.getppid(), file=open('pids', 'a'), flush=True); time.sleep(1000)")
    command = [sys.executable, "-c", script, "arena", spec, "hard", "--workers", "2"]
    pids = tmp_path / "pids"
    with subprocess.Popen([*command, "--move-time", "999"], cwd=tmp_path) as arena:
        # The engine that is tried beforehand notes two, and each worker's three.
        stalled = eventually(lambda: pids.exists() and len(pids.read_text().split()) == 8)
        assert not all_ended(pids)
        arena.send_signal(ending)
    assert stalled
    assert arena.returncode == (130 if ending == signal.SIGINT else -9)
    assert eventually(lambda: all_ended(pids))


def test_outside_the_arena_a_fault_is_an_error(cli, user_class):
    agent = load_agent(user_class("pass"))
    assert 0 < take_exam(agent, load_exam()[:20])["12-29"].score < 1
    with pytest.raises(DoublecrossError, match="the engine 'false' crashed with status 1"):
        take_exam(load_agent("cmd:false"), load_exam()[:1])


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("cmd:", "needs a command"),
        ("cmd:no-such-engine --fast", "no-such-engine is not a program"),
        ("cmd:engine 'unclosed", "No closing quotation"),
        ("py:json", "expected py:module:attribute"),
        ("py:no_such_module:Bot", "No module named"),
        ("py:json:Bot", "no attribute"),
        ("py:json:JSONDecoder", "not an agent"),
    ],
)
def test_a_bad_spec_is_refused_before_any_game(refused, spec, cause):
    assert cause in refused("arena", spec, "hard")


@pytest.mark.parametrize("flags", [[], ["--sprt"], ["--out", "out"]])
def test_a_player_that_cannot_play_is_no_result(cli, tmp_path, flags):
    status, out, err = cli("arena", "hard", f"cmd:{sys.executable} missing.py", *flags)
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [])
    assert "cannot play" in err.splitlines()[-1] and "missing.py" in err.splitlines()[-1]


def test_a_player_that_keeps_failing_stops_the_arena_early(cli, user_class):
    status, out, err = cli("arena", "hard", user_class("1 / 0"), "--games", 100_000)
    assert (status, out) == (2, "")
    assert "keeps failing, so there is no result: it forfeited 32 of 64 games" in err


def test_forfeits_neither_give_a_verdict_nor_hide_losses():
    wins, halves = np.ones(4000, int), np.tile([1, -1, -1, 1, 1, 1], 600)
    for margins, forfeits, verdict in [
        (wins, [], "better"),
        (wins, range(4000), "undecided"),
        (halves, [], "better"),
        (halves, range(5, 3600, 6), "undecided"),  # its lead is all from forfeits
        (
            np.tile([1, 1, -1, -1, -1, -1], 600),
            [*range(2, 3600, 6), *range(4, 3600, 6)],
            "undecided",
        ),
    ]:
        test = Sprt()
        test.weigh(margins, forfeits)
        assert test.verdict == verdict


def test_once_an_engine_is_repaired_its_forfeits_are_played_again(cli, engine):
    def arena(fault, out):
        flags = "--board", "2x2", "--games", 64, "--json", "--out", out
        return json.loads(cli("arena", engine(fault), "random", *flags)[1])

    assert 0 < arena("assert ask['seed'] % 8", "out")["pairs"][0]["forfeits"]["a"] < 16
    assert arena("pass", "out") == arena("pass", "fresh")
    assert Path("out/games.jsonl").read_bytes() == Path("fresh/games.jsonl").read_bytes()


@pytest.mark.slow
def test_an_engine_has_time_to_start(cli, engine, tmp_path):
    spec, script = engine("pass"), tmp_path / "my engine.py"
    script.write_text("import time; time.sleep(1)" + script.read_text())
    assert json.loads(cli("arena", spec, "random", *ARENA)[1])["pairs"][0]["forfeits"]["a"] == 0
    status, _, err = cli("arena", spec, "random", *ARENA, "--start-time", 0)
    assert status == 2 and "no first answer in 0.7 s" in err


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_environment_with_an_engine_is_copied_and_closed(engine, tmp_path, monkeypatch, make):
    monkeypatch.chdir(tmp_path)
    env = make("doublecross/DotsAndBoxes-v0", opponent=engine("pass"), seat="red")
    env.reset(seed=1)
    twin = copy.deepcopy(env)
    assert (env.reset()[0] == twin.reset()[0]).all()
    assert len((tmp_path / "pids").read_text().splitlines()) == 2
    env.close()
    assert not all_ended(tmp_path / "pids")
    twin.close()
    assert eventually(lambda: all_ended(tmp_path / "pids"))
