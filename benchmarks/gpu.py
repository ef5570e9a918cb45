"""`training.py gpu`: today's trainer on a GPU, against release 0.3.0 on the same machine's CPU."""

import argparse
import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from time import perf_counter
from typing import Any

from peer import RELEASE, installed
from tables import percent, table
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from trainer import GAMES, TRAIN, pair, python

from doublecross.agents import load_agent
from doublecross.arena import play_match

# The default run is cut short so that the table takes under ten minutes. That understates its
# speed, since its first batches are small.
SHORT, DEFAULT, FULL = 0.5, 1.5, 5
STAGES = "train", "curriculum", "ladder", "export"
LEARNERS_TIME = "learning", "actors", "teacher", "evaluation", "saving"
ACTORS_TIME = "forward", "environment", "opponents", "search"


def targets(args: argparse.Namespace, scratch: Path) -> None:
    today = scratch / "today"  # an empty folder, so this installation is used, with no cache

    def run(name: str, source: Path, minutes: float, *keys: str) -> dict[str, Any]:
        budget = f"minutes={minutes * args.scale}"
        found = python(source, scratch, *TRAIN, f"out={name}", f"seed={args.seed}", budget, *keys)
        return found | {"speed": found["steps"] / found["seconds"], "bot": scratch / name}

    def score(ours: Path, theirs: Path | str) -> str:
        match = play_match(load_agent(ours), load_agent(theirs), games=GAMES, seed=args.seed)
        return f"{percent(match.score)[0]}%"

    with nullcontext(args.release.resolve()) if args.release else installed(RELEASE) as release:
        device = f"device={args.device}"
        on_cpu = run("cpu", release, SHORT, "device=cpu")
        short, default = run("short", today, SHORT, device), run("default", today, DEFAULT, device)
        full = run("full", today, FULL, device, "preset=full")
        orion = score(full["bot"], f"{release / 'doublecross/checkpoints'}:orion")
    first, later = (each["whole"] - each["seconds"] for each in (short, default))
    table(
        ["Against 0.3.0 on the CPU", "Measured", "Target"],
        [
            ["Steps a second, by default", pair(on_cpu["speed"], default["speed"]), "20×"],
            ["Five minutes of `preset=full`, against its Orion", orion, "50%"],
            ["A run of 30 s, against its run of 30 s", score(short["bot"], on_cpu["bot"]), "50%"],
            ["Start-up, the first time and later", f"{first:.0f} s, {later:.0f} s", "60 s, 15 s"],
        ],
    )
    table(
        ["Percent of the time", "Steps a second", "Cores busy", *LEARNERS_TIME, *ACTORS_TIME],
        (
            [each["bot"].name, f"{each['speed']:,.0f}", each["cores_busy"], *_shares(each["bot"])]
            for each in (short, default, full)
        ),
    )


def stages(args: argparse.Namespace, scratch: Path) -> None:
    """The seconds of each stage of a pipeline whose main run is short."""
    keys = f"seed={args.seed}", f"device={args.device}", f"minutes={SHORT * args.scale}"
    seconds = _time_stages(scratch / "run", *keys)
    table(["Main run", "Curriculum", "Ladder", "Export"], [[f"{each:.0f} s" for each in seconds]])


def _time_stages(out: Path, *keys: str) -> list[float]:
    """The seconds of each stage, with nothing compiled beforehand. The first includes start-up."""
    words = [sys.executable, "-m", "doublecross.scripts", "pipeline", f"out={out}", *keys]
    environment = os.environ | {"NUMBA_CACHE_DIR": f"{out}-compiled"}
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    started, ends, said = perf_counter(), dict.fromkeys(STAGES, 0.0), ""
    with subprocess.Popen(words, env=environment, **pipes) as process:
        for said in process.stderr:
            stage = "ladder" if said.startswith("Wrote the ladder") else said.partition(" ")[0]
            ends[stage] = perf_counter() - started
    if process.returncode:
        sys.exit(f"the pipeline failed: {said}")
    times = [0, ends["train"], max(ends["train"], ends["curriculum"]), ends["ladder"]]
    return [b - a for a, b in zip(times, [*times[1:], perf_counter() - started], strict=True)]


def _shares(run: Path) -> list[str]:
    """The last point of each `time/` curve."""
    curves = EventAccumulator(str(run / "tensorboard")).Reload()
    tags = [f"time/{phase}" for phase in LEARNERS_TIME + ACTORS_TIME]
    drawn = curves.Tags()["scalars"]
    return percent(*(curves.Scalars(tag)[-1].value if tag in drawn else 0 for tag in tags))
