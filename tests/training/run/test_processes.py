import json
import subprocess
import sys

import pytest

from doublecross.agents import load_agent
from doublecross.training.run.state import Snapshot

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs gloo and SIGKILL")

# The command line, with a log of each process's games and weights, and faults on cue.
WORKER = """
import json, os, pathlib, signal, sys
from doublecross.storage import sha256
from doublecross.scripts.cli import main
from doublecross.training import ppo

rank, attempt = os.environ["RANK"], os.environ["TORCHELASTIC_RESTART_COUNT"]
faults, update, updates = json.loads(sys.argv[1]), ppo.update, 0

def watched(method, batch, *more):
    global updates
    if method.hardware.group.size == 1:  # the rehearsal
        return update(method, batch, *more)
    updates += 1
    if fault := faults.get(f"attempt {attempt}, rank {rank}, update {updates}"):
        signal.raise_signal(signal.Signals[fault])
    scalars = update(method, batch, *more)
    with open(f"rank{rank}.txt", "a") as log:
        weights = method.state.weights(method.board)
        print(sha256(batch.positions.lines.tobytes()), weights.fingerprint(0.3), file=log)
    return scalars

ppo.update = watched
status = main(sys.argv[2:])
threads = [name.read_text() for name in pathlib.Path("/proc/self/task").glob("*/comm")]
assert "pt_gloo_runloop\\n" not in threads, "a thread left running can abort Python as it exits"
sys.exit(status)
"""


def torchrun(folder, faults, keys):
    folder.mkdir(exist_ok=True)
    (folder / "worker.py").write_text(WORKER)
    launcher = ["torch.distributed.run", "--standalone", "--nproc-per-node=2", "--max-restarts=2"]
    command = ["worker.py", json.dumps(faults), "train", "steps=4000", "--json", *keys]
    command += "ppo.games=12", "ppo.minibatch=16"
    done = subprocess.run(
        [sys.executable, "-m", *launcher, *command],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def whole(made_once, tiny_keys):
    """A run that nothing disturbed."""

    def run(folder):
        (folder / "result.json").write_text(torchrun(folder, {}, [*tiny_keys, "out=run"]).stdout)

    return made_once("torchrun", run)


@pytest.mark.slow
def test_two_processes_play_different_games_and_keep_the_same_weights(whole):
    assert 4000 <= json.loads((whole / "result.json").read_text())["steps"] < 4000 + 2 * 12
    logs = [(whole / f"rank{rank}.txt").read_text().split() for rank in (0, 1)]
    (games, weights), (other_games, other_weights) = ((d[::2], d[1::2]) for d in logs)
    assert weights == other_weights
    assert Snapshot.load(whole / "run/state.safetensors").weights.fingerprint(0.3) == weights[-1]
    assert len(set(weights)) == len(weights) > 10
    assert not set(games) & set(other_games)


@pytest.mark.slow
def test_a_kill_and_a_stop_leave_two_processes_weights_as_they_would_be(whole, tiny_keys, tmp_path):
    broken = tmp_path / "broken"
    faults = {"attempt 0, rank 1, update 6": "SIGKILL", "attempt 1, rank 1, update 6": "SIGTERM"}
    errors = torchrun(broken, faults, tiny_keys).stderr
    [run] = (broken / "runs").iterdir()  # it was given no `out`
    assert errors.count(f"resuming runs/{run.name} from step") == 2
    assert f"saved runs/{run.name} at step" in errors
    assert load_agent(str(run)).fingerprint == load_agent(str(whole / "run")).fingerprint
