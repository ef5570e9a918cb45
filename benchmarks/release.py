"""How soon the default run scores 85% against `perfect@30`, beside that of an earlier commit.

The two take turns with the machine. Today's code plays the checkpoints of both, off the clock, at
their likeliest move. It needs a git checkout.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from math import inf
from pathlib import Path

from doublecross.agents import load_agent
from doublecross.agents.runs import list_checkpoints
from doublecross.arena import play_match

GOAL, GAMES = 0.85, 1000


def install(commit: str, into: Path) -> None:
    archive = subprocess.check_output(["git", "archive", commit], cwd=Path(__file__).parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(into / "source", filter="data")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", into, into / "source"], check=True)


def train(source: Path, out: Path, *keys: str) -> dict[Path, float]:
    """Each checkpoint, with the seconds since the first."""
    command = [sys.executable, "-m", "doublecross.scripts", "train", f"out={out}", *keys]
    environment = os.environ | {"PYTHONPATH": str(source)}
    subprocess.run(command, env=environment, cwd=source, check=True, stdout=subprocess.DEVNULL)
    saved = {path: path.stat().st_mtime for path in list_checkpoints(out).values()}
    return {path: time - min(saved.values()) for path, time in saved.items()}


def score(checkpoint: Path) -> float:
    players = load_agent(f"{checkpoint},temperature=0"), load_agent("perfect@30")
    return play_match(*players, games=GAMES, seed=1000).score


def measure(name: str, checkpoints: dict[Path, float]) -> float:
    """When the run reached the goal to stay there."""
    arrival = inf
    for path in sorted(checkpoints, key=checkpoints.__getitem__, reverse=True):
        found = score(path)
        print(f"{name}: {found:.1%} at {checkpoints[path]:.0f} s, {path.stem}", flush=True)
        if found < GOAL:
            break
        arrival = checkpoints[path]
    return arrival


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default="d854ef5")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        sources = {commit: Path(scratch, commit) for commit in (args.commit, "HEAD")}
        for commit, source in sources.items():
            install(commit, source)
        for seed in args.seeds:
            keys = f"seed={seed}", f"minutes={args.minutes}"
            then, now = (
                measure(commit, train(source, source / f"run-{seed}", *keys))
                for commit, source in sources.items()
            )
            ratio = f"{then / now:.2f}x sooner" if max(then, now) < inf else "no ratio"
            print(f"seed {seed}: {then:.0f} s then, {now:.0f} s now: {ratio}")


if __name__ == "__main__":
    main()
