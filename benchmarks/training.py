"""How training scales across processes and on a GPU, and whether its memory grows.

python benchmarks/training.py scaling   # torchrun against one single-threaded process
python benchmarks/training.py gpu       # CUDA against the same machine's CPU
python benchmarks/training.py memory    # the default run against one ten times as long
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tables import percent, table

from doublecross.agents import load_agent
from doublecross.arena import play_match
from doublecross.training.config import TrainConfig

ROUNDS, MINUTES, PROCESSES = 3, 0.3, 2
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={PROCESSES}"]
SHORT_RUN = "ppo.games=1024 ppo.minibatch=2048 ppo.first_games=128"
DEVICES = "device=cpu", "device=cuda", f"device=cuda {SHORT_RUN}"


def train_in(out: Path, launcher: list[str], *keys: str) -> dict[str, Any]:
    """Return the result, with the peak memory and disk in MB."""
    command = [sys.executable, *launcher, "-m", "doublecross.scripts", "train", "--json"]
    with subprocess.Popen([*command, f"out={out}", *keys], stdout=subprocess.PIPE) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the training failed")
    disk = sum(path.stat().st_size for path in out.rglob("*"))
    return json.loads(printed) | {"memory": usage.ru_maxrss / 1024, "disk": disk / 2**20}


def train(launcher: list[str], *keys: str) -> dict[str, Any]:
    """Train with one thread a process, and keep nothing."""
    with tempfile.TemporaryDirectory() as out:
        return train_in(Path(out), launcher, "threads=1", *keys)


def scaling() -> None:
    """Whole runs, evaluation and saving included, in interleaved rounds."""
    ratios = []
    for seed in range(ROUNDS):
        runs = [train(way, f"minutes={MINUTES}", f"seed={seed}") for way in ([], TORCHRUN)]
        one, many = (run["steps"] / run["seconds"] for run in runs)
        ratios.append(many / one)
    print(
        f"Under `torchrun`, {PROCESSES} processes make {statistics.median(ratios):.2f}× the moves a"
    )
    print(
        f"second of one with `threads=1` ({min(ratios):.2f}–{max(ratios):.2f}, in {ROUNDS} rounds)."
    )


def device_rows(folder: Path) -> Iterator[list[str]]:
    """Runs of equal time, one after another. Each one's bot plays that of the CPU."""
    speeds, bots = [], []
    for row, keys in enumerate(DEVICES):
        run = train_in(folder / str(row), [], "minutes=2", "seed=3131", *keys.split())
        speeds.append(run["steps"] / run["seconds"])
        bots.append(load_agent(folder / str(row)))
        rivals = load_agent("hard"), load_agent("perfect@30"), bots[0]
        scores = percent(*(play_match(bots[-1], rival, games=1000).score for rival in rivals))
        yield [f"`{keys}`", f"{speeds[-1]:,.0f} ({speeds[-1] / speeds[0]:.2f}×)", *scores]


def gpu() -> None:
    headings = "Keys", "Moves a second", "Against Hard", "`perfect@30`", "The CPU's bot"
    with tempfile.TemporaryDirectory() as folder:
        table(headings, device_rows(Path(folder)))


def memory() -> None:
    usual = TrainConfig("unused").default_minutes
    short, long = (train([], f"minutes={minutes}") for minutes in (usual, 10 * usual))
    for run in (short, long):
        print("{seconds:,.0f} s, {steps:,} steps: {memory:.0f} MB at peak".format(**run), end="")
        print(", {disk:.0f} MB on disk".format(**run))
    print(f"peak memory grew by {long['memory'] / short['memory'] - 1:.1%}")


if __name__ == "__main__":
    if sys.argv[1:] not in (["scaling"], ["gpu"], ["memory"]):
        sys.exit(__doc__)
    {"scaling": scaling, "gpu": gpu, "memory": memory}[sys.argv[1]]()
