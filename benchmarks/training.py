"""How training scales across processes and on a GPU, and whether its memory grows.

scaling  torchrun against one single-threaded process
memory   the default run against one ten times as long
gpu      a GPU against release 0.3.0 on the same machine's CPU, and where its time goes
stages   the time of each stage of a pipeline that trains on a GPU
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import gpu

from doublecross.training.config import TrainConfig

ROUNDS, MINUTES, PROCESSES = 3, 0.3, 2
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={PROCESSES}"]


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


def memory() -> None:
    usual = TrainConfig("unused").default_minutes
    short, long = (train([], f"minutes={minutes}") for minutes in (usual, 10 * usual))
    for run in (short, long):
        print("{seconds:,.0f} s, {steps:,} steps: {memory:.0f} MB at peak".format(**run), end="")
        print(", {disk:.0f} MB on disk".format(**run))
    print(f"peak memory grew by {long['memory'] / short['memory'] - 1:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("job", choices=["scaling", "memory", "gpu", "stages"])
    on_gpu = parser.add_argument_group("for gpu and stages")
    on_gpu.add_argument("--device", default="cuda")
    on_gpu.add_argument("--seed", type=int, default=4511)
    on_gpu.add_argument("--scale", type=float, default=1, help="of each run's length, for a trial")
    on_gpu.add_argument(
        "--release",
        type=Path,
        metavar="DIR",
        help="where `pip install --no-deps --target` put 0.3.0, for a machine with no network",
    )
    args = parser.parse_args()
    if args.job in ("gpu", "stages"):
        with tempfile.TemporaryDirectory() as scratch:
            (gpu.targets if args.job == "gpu" else gpu.stages)(args, Path(scratch))
    else:
        (scaling if args.job == "scaling" else memory)()


if __name__ == "__main__":
    main()
