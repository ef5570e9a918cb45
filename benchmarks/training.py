"""How training scales across processes and on a GPU.

scaling  torchrun against one single-threaded process
gpu      a GPU against release 0.3.0 on the same machine's CPU, and where its time goes
stages   the time of each stage of a pipeline that trains on a GPU
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import gpu

ROUNDS, MINUTES, PROCESSES = 3, 0.3, 2
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={PROCESSES}"]


def train(launcher: list[str], *keys: str) -> dict[str, Any]:
    """Train with one thread a process, and keep nothing."""
    command = [sys.executable, *launcher, "-m", "doublecross.scripts", "train", "--json"]
    with tempfile.TemporaryDirectory() as out:
        return json.loads(subprocess.check_output([*command, f"out={out}", "threads=1", *keys]))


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


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("job", choices=["scaling", "gpu", "stages"])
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
        scaling()


if __name__ == "__main__":
    main()
