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
from pathlib import Path
from typing import Any

from doublecross.training.config import TrainConfig

ROUNDS, MINUTES, PROCESSES = 3, 0.3, 2
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={PROCESSES}"]


def train(launcher: list[str], *keys: str) -> dict[str, Any]:
    """Train with one thread a process. Return the result, with the peak memory and disk in MB."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, *launcher, "-m", "doublecross.scripts", "train", "--json"]
        with subprocess.Popen(
            [*command, f"out={out}", "threads=1", *keys], stdout=subprocess.PIPE
        ) as process:
            assert process.stdout
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("the training failed")
        disk = sum(path.stat().st_size for path in Path(out).rglob("*"))
    return json.loads(printed) | {"memory": usage.ru_maxrss / 1024, "disk": disk / 2**20}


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


def gpu() -> None:
    speeds = []
    for device in ("cpu", "cuda"):
        run = train([], "minutes=0.5", f"device={device}", "evaluation.games=400")
        speeds.append(run["steps"] / run["seconds"])
        print(f"{device}: {speeds[-1]:,.0f} moves/s, and wins {run['score']:.0%} against Hard")
    print(f"{speeds[1] / speeds[0]:.2f}x")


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
