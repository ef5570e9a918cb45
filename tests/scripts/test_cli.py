import ctypes
import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import wasmtime

from doublecross.agents import load_agent
from doublecross.arena.matches.saved import SavedTournament
from doublecross.core.solver import engine


@pytest.mark.slow
def test_scripted_games_bundles_and_help_do_not_import_torch(fixtures):
    script = """
import contextlib, sys
from doublecross.scripts.cli import COMMANDS, main
assert main(["arena", "hard", "easy", "--games", "2"]) == 0
assert main(["arena", "hard", "nobody"]) == 2
assert main(["analyze", "empty", "--board", "2x2", "--bot", "perfect@12"]) == 0
assert main(["exam", "hard"]) == 0
assert main(["verify", sys.argv[1]]) == 0
assert main(["arena", sys.argv[1] + ":orion", "hard", "--games", "2", "--board", "3x3"]) == 0
for command in COMMANDS:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
print("torch" in sys.modules)
"""
    command = [sys.executable, "-c", script, fixtures / "bundle-v1"]
    assert subprocess.check_output(command).split()[-1] == b"False"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("dance", "unknown command 'dance'"),
        ("arena hard", "from 2 to"),
        ("arena hard nobody", "unknown agent 'nobody'"),
        ("arena hard easy --games 0", "--games"),
        ("arena hard easy --games 99999999999", "--games"),
        ("arena hard easy --seed -1", "--seed"),
        ("arena hard easy --board 10x10", "9x9"),
        ("arena hard easy --board big", "such as 5x5"),
        ("ladder nowhere --out x", "nowhere is not a training run"),
        ("ladder nowhere", "--out"),
        ("export nowhere --out x", "nowhere is not a ladder"),
        ("verify nowhere", "nowhere is not a bundle"),
        ("serve nowhere", "nowhere is not a bundle"),
        ("serve --port 70000", "--port"),
        ("serve --allow-origin example.org", "such as https://example.org"),
        ("site nowhere --out x", "nowhere is not a bundle"),
        ("play nobody", "unknown agent 'nobody'"),
        ("play hard --seat green", "--seat"),
        ("train minuts=1", "unknown key 'minuts': did you mean minutes"),
        ("train +extra=1", "unknown key"),
        ("train clip=0.1", "did you mean ppo.clip"),
        ("train minutes=0", "minutes must be above 0"),
        ("train minutes=nan", "minutes must be above 0"),
        ("train minutes=soon", "minutes"),
        ("train steps=1.5", "steps"),
        ("train seed=1,2", "add -m"),
        ("train board.rows=12", "9x9"),
        ("train network.width=0", "network.width"),
        ("train device=abacus", "device"),
        ("train device=cuda:99", "not available"),
        ("train opponents.pool_share=0.95", "pool_share + opponents.fixed_share"),
        ("train opponents.fixed=[hard,nobody]", "opponents.fixed: unknown agent 'nobody'"),
        ("train opponents.fixed=[]", "opponents.fixed must list"),
        ("train init=nobody", "init: unknown agent 'nobody'"),
        ("train init=hard", "'hard' is the scripted bot Hard"),
        ("train init=lyra network.width=7", "network.width is 48, not 7"),
        ("train network.architecture=tower", "'tower' is not installed, only chain-graph"),
        ("train threads=0", "threads"),
        ("train precision=half", "precision must be one of"),
        ("train evaluation.score=elo", "evaluation.score must be one of"),
        ("train board=1x2 evaluation.score=exam/36-39", "the exam has no such part"),
        ("train preset=huge", "default, full, smoke"),
        ("train out=", "out must name"),
        ("train oops", "KEY=VALUE"),
        ("train --minutes 3", "unknown flag '--minutes'"),
        ("train -m steps=1 ppo.clip=0.2,7", "ppo.clip"),
        ("pipeline ladder.names=[Ann,Ann]", "Ann already names"),
        ("pipeline ladder.targets=[easy,hard]", "ladder.targets"),
        ("pipeline curriculum.games=0", "curriculum.games"),
        ("pipeline ladder.max_gives_three=15", "ladder.max_gives_three"),
        ("pipeline ladder.rating_games=0", "ladder.rating_games"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(refused, tmp_path, arguments, cause):
    assert cause in refused(*arguments.split())
    assert not list(tmp_path.iterdir())


def test_a_ctrl_c_that_lands_in_a_callback_from_c_still_stops_the_command(cli, monkeypatch):
    def interrupted():
        raise KeyboardInterrupt

    def run(_):
        ctypes.CFUNCTYPE(None)(interrupted)()
        for _ in range(1000):
            time.sleep(0.01)

    monkeypatch.setattr("doublecross.scripts.commands.arena.run", run)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    result = cli("arena")
    signal.signal(signal.SIGINT, usual)
    assert result == (130, "", "doublecross: interrupted\n")


def test_the_pipeline_checks_its_destinations_before_training(refused, tmp_path):
    (tmp_path / "out/bundle").mkdir(parents=True)
    (tmp_path / "out/bundle/mine").touch()
    assert "is not a bundle" in refused("pipeline", "out=out")
    assert not (tmp_path / "out/checkpoints").exists()


@pytest.mark.parametrize("preset", ["default", "smoke", "FULL"])
def test_presets_compose_and_out_may_be_any_path(cli, tmp_path, preset):
    out = "Zo\u00eb's run (1), b=2"
    arguments = f"preset={preset}", "steps=1", "board=1x2", "evaluation.games=2", f"out={out}"
    status, printed, _ = cli("train", *arguments, "--json")
    assert status == 0
    assert [path.name for path in tmp_path.iterdir()] == [out]
    weights = load_agent(json.loads(printed)["checkpoint"]).weights
    assert (str(weights.board), weights.shape.layers) == ("1x2", 6 if preset == "FULL" else 3)


@pytest.mark.slow
def test_the_stages_join_up(cli, tmp_path):
    keys = "preset=smoke", "board=3x3", "steps=500", "out=run", "ladder.names=[Ann,Bob,Cy]"
    keys += "curriculum.games=600", "ladder.targets=[random,easy,strongest]"
    status, _, err = cli("pipeline", *keys, "ladder.strict=true", "ladder.max_step=0.6")
    assert (status, "strict mode" in err, (tmp_path / "run/bundle").exists()) == (3, True, False)
    assert "train 100%" in err

    status, out, err = cli("pipeline", *keys)
    assert status == 0
    assert [row.split()[1] for row in out.splitlines()[-3:]] == ["Ann", "Bob", "Cy"]
    assert "\x1b" not in out + err

    assert cli("arena", "run/ladder:cy", "run/ladder:level1", "--games", "4")[0] == 0
    exported = json.loads(cli("export", "run/ladder", "--out", "bundle", "--json")[1])
    assert exported["id"] == json.loads((tmp_path / "run/bundle/manifest.json").read_text())["id"]


def test_what_does_not_fit_in_memory_is_refused(refused, tmp_path, monkeypatch):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(10 << 30)  # it takes no room on disk
    assert "it is larger than 2 GB" in refused("arena", "huge", "hard")
    (tmp_path / "huge").unlink()
    limited = wasmtime.Store(engine._compiled()[0])
    limited.set_limits(memory_size=100 << 20)
    monkeypatch.setattr(wasmtime, "Store", lambda _: limited)
    assert "table of 2,048 MB does not fit" in refused(
        "analyze", "0", "--board", "2x2", "--table", 16384
    )


def test_on_windows_the_launcher_lets_ctrl_c_finish_the_program():
    child = "import os, time; os.kill(os.getppid(), 2); time.sleep(1); raise SystemExit(7)"
    launcher = (
        "import run, signal, sys; signal.signal(2, signal.default_int_handler); "
        f"sys.exit(run.wait_for([sys.executable, '-c', {child!r}]))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.run([sys.executable, "-c", launcher], cwd=root).returncode == 7


def test_a_directory_of_several_bots_is_told_how_to_name_one(refused, fixtures, make_run):
    bundle, ladder, run = fixtures / "bundle-v1", fixtures / "ladder-v1-dial", make_run("sweep/a")
    for place, example in (
        (bundle, f"{bundle}:orion"),
        (ladder, f"{ladder}:level1"),
    ):
        for command in ("arena", place, "hard"), ("exam", place), ("train", f"init={place}"):
            assert refused(*command).endswith(f"as in {example}\n")
    assert refused("train", f"init={run.parent}").endswith(f"as in {run}\n")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_disk_names_the_file(cli, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    command = [sys.executable, "-m", "doublecross.scripts", "--version"]
    with Path("/dev/full").open("w") as output:
        done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot write the output" in done.stderr

    arena = "arena", "hard", "easy", "--games=2", "--out"
    for target, file in (SavedTournament, "games.jsonl"), (os, "tournament.json"):
        monkeypatch.setattr(target, "fsync" if target is os else "append", full)
        status, _, err = cli(*arena, "out")
        assert status == 2
        assert err.endswith(f"cannot write out/{file}: No space left on device\n")
