"""Kill a training run with SIGKILL, again and again, and compare it with one left alone.

Half of the kills come at a random moment of training, a few during start-up, and the rest as soon
as a file is seen half written. It exits with status 1 unless the weights end equal, bit for bit.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from doublecross.agents.runs import list_checkpoints
from doublecross.training.run import directory

Process = subprocess.Popen[bytes]


def start(run: Path, keys: list[str]) -> Process:
    command = [sys.executable, "-m", "doublecross.scripts", "train", f"out={run}", *keys]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def finish(process: Process) -> None:
    _, errors = process.communicate()
    if process.returncode or b"warning" in errors:
        sys.exit(f"a run did not go smoothly:\n{errors.decode()}")


def wait_for(condition: Callable[[], object], process: Process) -> None:
    while not condition():
        if process.poll() is not None:
            finish(process)
            sys.exit("the run ended before its last kill: give it more steps")
        time.sleep(0.0002)


def half_written(run: Path) -> list[Path]:
    return [*run.glob(".*.partial"), *run.glob("checkpoints/.*.partial")]


def kill_once(run: Path, keys: list[str], kind: str, delay: float) -> bool:
    """Return whether the kill left a file half written."""
    before, process = set(run.glob("tensorboard/*")), start(run, keys)
    try:
        if kind != "start-up":
            wait_for(lambda: set(run.glob("tensorboard/*")) - before, process)
        if kind == "training":  # count from its first point, so that it gets somewhere
            (events,) = set(run.glob("tensorboard/*")) - before
            wait_for(lambda: events.stat().st_size > 200, process)
        time.sleep(delay)
        if kind == "save":
            wait_for(lambda: half_written(run), process)
    finally:
        process.kill()
    _, errors = process.communicate()
    if process.returncode != -9 or b"warning" in errors:
        sys.exit(f"a run ended before its kill, or did not resume smoothly:\n{errors.decode()}")
    return kind != "start-up" and bool(half_written(run))


def outcome(run: Path) -> tuple[dict[int, bytes], list[tuple[int, float]]]:
    """Every checkpoint, and the curve of the loss with no point dropped by the reader."""
    events = EventAccumulator(str(run / "tensorboard"), purge_orphaned_data=False).Reload()
    checkpoints = {step: path.read_bytes() for step, path in list_checkpoints(run).items()}
    return checkpoints, [(point.step, point.value) for point in events.Scalars("loss/total")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keys", nargs="*", default=["steps=1000000"], help="for `train`")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng, keys = random.Random(args.seed), ["save_seconds=0", *args.keys]

    with tempfile.TemporaryDirectory() as scratch:
        alone, killed = Path(scratch, "alone"), Path(scratch, "killed")
        began = time.monotonic()
        finish(start(alone, keys))
        total = directory.load(alone)[0].counters
        start_up, in_saves = time.monotonic() - began - total.seconds, 0
        for kill in range(args.kills):
            kind = "start-up" if kill % 10 == 9 else ("training", "save")[kill % 2]
            step = directory.load(killed)[0].counters.step if directory.has_state(killed) else 0
            share = (1 - step / total.step) / (args.kills - kill + 1)
            longest = start_up if kind == "start-up" else total.seconds * share
            in_saves += kill_once(killed, keys, kind, rng.uniform(0, longest))
            print(f"kill {kill + 1}: {kind}, after step {step:,}", file=sys.stderr)
        finish(start(killed, keys))
        (checkpoints, curve), (own_checkpoints, own_curve) = outcome(alone), outcome(killed)

    same = {"checkpoints": checkpoints == own_checkpoints, "points of the loss": curve == own_curve}
    print(f"Of {args.kills} kills in {total.step:,} steps, {in_saves} left a file half written.")
    for (what, equal), count in zip(same.items(), (len(checkpoints), len(curve)), strict=True):
        print(f"The two runs' {count} {what} are {'identical' if equal else 'DIFFERENT'}.")
    sys.exit(not all(same.values()))


if __name__ == "__main__":
    main()
