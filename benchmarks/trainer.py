"""Today's trainer beside that of release 0.3.0, in turns on one machine.

Today's run is the shorter. It gives each one's speed and memory, and their head-to-head score.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from peer import RELEASE, installed
from tables import headline, percent, table

from doublecross.agents import load_agent
from doublecross.arena import play_match

GAMES = 2000
MINUTES = {"default": (3, 110 / 60), "full": (12, 7.5)}  # the release's, and today's
TRAIN = "-m", "doublecross.scripts", "train", "--json"


def python(source: Path, folder: Path, *words: str) -> dict[str, Any]:
    """What it prints, with its whole time and its peak memory in MB."""
    folder.mkdir(exist_ok=True)
    environment = os.environ | {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": f"{source}/compiled"}
    started, command = perf_counter(), [sys.executable, *words]
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(words)}")
    found = {"whole": perf_counter() - started, "memory": usage.ru_maxrss / 1024}
    return json.loads(printed or "{}") | found


def pair(then: float, now: float, form: str = ",.0f") -> str:
    return f"{then:{form}} → {now:{form}} ({now / then:.2f}×)"


def strength(args: argparse.Namespace, scratch: Path) -> None:
    rows = []
    with installed(RELEASE) as then, installed("HEAD") as now:
        for source in then, now:  # so that no run's peak is that of compiling
            python(source, source / "first", *TRAIN, "steps=1", f"preset={args.preset}")
        for seed in args.seeds:
            runs, bots = [], []
            for source, minutes in zip((then, now), MINUTES[args.preset], strict=True):
                out = scratch / f"{seed}-{minutes}"
                keys = f"out={out}", f"preset={args.preset}", f"seed={seed}", f"minutes={minutes}"
                runs.append(python(source, scratch, *TRAIN, *keys))
                bots.insert(0, load_agent(out))
            speeds = [run["steps"] / run["seconds"] for run in runs]
            score = play_match(*bots, games=GAMES, seed=seed).score
            rows.append([*speeds, *(run["memory"] for run in runs), runs[1]["cores_busy"], score])
    rows.append([fmean(column) for column in zip(*rows, strict=True)])
    table(
        ["Seed", "Steps a second", "Peak memory, MB", "Cores busy", "Score against 0.3.0"],
        (
            [seed, pair(*row[:2]), pair(*row[2:4]), f"{row[4]:.2f}", *percent(row[5])]
            for seed, row in zip([*args.seeds, "mean"], rows, strict=True)
        ),
    )
    then, now = (f"{round(speed, -3):,.0f}" for speed in rows[-1][:2])
    headline("Training steps a second", now, "release 0.3.0", then)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=MINUTES, default="default")
    parser.add_argument("--seeds", type=int, nargs="+", default=[5101, 5102, 5103])
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        strength(args, Path(scratch))


if __name__ == "__main__":
    main()
