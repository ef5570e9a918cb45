"""Whole runs of the default `doublecross pipeline`, in turns with release 0.2.0.

It gives each stage's time, and how soon the learner is strong.
"""

import argparse
import json
import os
import subprocess
import sys
from math import inf
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from joblib import Parallel, delayed
from peer import RELEASE, installed
from tables import percent, table

from doublecross.agents import load_agent
from doublecross.agents.runs import list_checkpoints
from doublecross.arena import play_match

GOAL, GAMES, FIRST_LOOK = 0.85, 1000, 15  # nothing is near the goal within so many seconds
STAGES = "train", "curriculum", "ladder", "export"


def run(source: Path, command: str, out: Path, *keys: str) -> list[float]:
    """The seconds of each stage, with nothing compiled beforehand. The first includes start-up."""
    words = [sys.executable, "-m", "doublecross.scripts", command, f"out={out}", *keys]
    environment = os.environ | {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": f"{out}-compiled"}
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    started, ends, said = perf_counter(), dict.fromkeys(STAGES, 0.0), ""
    with subprocess.Popen(words, env=environment, cwd=source, **pipes) as process:
        for said in process.stderr:
            stage = "ladder" if said.startswith("Wrote the ladder") else said.partition(" ")[0]
            ends[stage] = perf_counter() - started
    if process.returncode:
        sys.exit(f"{command} {' '.join(keys)} failed: {said}")
    times = [0, ends["train"], max(ends["train"], ends["curriculum"]), ends["ladder"]]
    seconds = [b - a for a, b in zip(times, [*times[1:], perf_counter() - started], strict=True)]
    print(out, [round(each) for each in seconds], file=sys.stderr, flush=True)
    return seconds


def verdict(out: Path) -> list[str]:
    """How many games its ladder published, and what it missed."""
    ladder = json.loads((out / "ladder/ladder.json").read_text(encoding="utf-8"))
    games = sum(pair["games"] for pair in (*ladder["round_robin"]["pairs"], *ladder["panel"]))
    missed = [f"{lv['name']} {miss['problem']}" for lv in ladder["levels"] for miss in lv["misses"]]
    return [f"{games:,}", "; ".join(missed) or "none"]


def score(bot: Path, opponent: str) -> float:
    players = load_agent(f"{bot},temperature=0"), load_agent(opponent)
    return play_match(*players, games=GAMES, seed=1000).score


def learning(out: Path) -> list[float]:
    """When it first reached the goal, and when to stay; and its last scores."""
    saved = {path: path.stat().st_mtime for path in list_checkpoints(out).values()}
    times = {p: t - min(saved.values()) for p, t in saved.items()}
    times = {path: seconds for path, seconds in times.items() if seconds >= FIRST_LOOK}
    scores = Parallel(-1)(delayed(score)(path, "perfect@30") for path in times)
    curve = list(zip(times.values(), scores, strict=True))
    print(out, *(f"{at:.0f} s: {found:.0%}," for at, found in curve), file=sys.stderr, flush=True)
    last_below = max((at for at, found in curve if found < GOAL), default=0)
    first = min((at for at, found in curve if found >= GOAL), default=inf)
    stays = min((at for at, _ in curve if at > last_below), default=inf)
    return [first, stays, scores[-1], score(out, "hard")]


def release(args: argparse.Namespace, scratch: Path) -> None:
    stages, ratios, learnt, duels = [], [], {"0.2.0": [], "today": []}, []
    with installed(RELEASE) as then, installed("HEAD") as now:
        for number, seed in enumerate(args.seeds):
            is_whole, rests = number < args.pipelines, []
            for name, source in ("0.2.0", then), ("today", now):
                out = scratch / f"{name}-{seed}"
                seconds = run(source, "pipeline" if is_whole else "train", out, f"seed={seed}")
                learnt[name].append(learning(out))
                rests.append(sum(seconds[1:]))
                if is_whole:
                    stages.append((f"{seed}, {name}", seconds, rests[-1] / rests[0], verdict(out)))
            duels.append(score(out, f"{scratch}/0.2.0-{seed},temperature=0.3"))
            ratios += [rests[1] / rests[0]] if is_whole else []
        if args.pipelines:
            seed, out = args.seeds[0], scratch / "second"
            keys = f"seed={args.seeds[-1] + 1}", f"ladder.lower={scratch}/today-{seed}"
            seconds = run(now, "pipeline", out, *keys)
            ratio = sum(seconds[1:]) / sum(stages[0][1][1:])
            stages.append(("with `ladder.lower`", seconds, ratio, verdict(out)))
    if ratios:
        _print_stages(stages, median(ratios))
    _print_learning(learnt, median(duels))


def _print_stages(stages: list[tuple[str, list[float], float, list[str]]], ratio: float) -> None:
    headings = "Seed", "Main run", "Curriculum", "Ladder", "Export", "The last three"
    table(
        [*headings, "Games published", "Missed"],
        (
            [name, *map(round, seconds), f"{sum(seconds[1:]):.0f} ({share:.2f}×)", *rest]
            for name, seconds, share, rest in stages
        ),
    )
    print(f"By the median, all but the main run takes {ratio:.2f} of the release's time.\n")


def _print_learning(learnt: dict[str, list[list[float]]], duel: float) -> None:
    rows, medians = [], []
    for name, runs in learnt.items():
        first, stays, *scores = zip(*runs, strict=True)
        medians.append((median(first), median(stays)))
        times = (
            f"{median(each):.0f} ({', '.join(f'{at:.0f}' for at in each)})".replace("inf", "never")
            for each in (first, stays)
        )
        rows.append([name, *times, *percent(*map(median, scores))])
    goal = f"Seconds to {GOAL:.0%} against `perfect@30`"
    table(["", goal, "To stay there", "Its score at the end", "Against Hard"], rows)
    first, stays = (now / then for then, now in zip(*medians, strict=True))
    print(f"Today's learner takes {first:.2f}× as long to get there, and {stays:.2f}× to stay.")
    print(f"Its last checkpoint scores {duel:.0%} against the release's of the same seed.")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(3141, 3146))
    parser.add_argument("--pipelines", type=int, default=3, help="further seeds only train (3)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the runs there")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        release(args, (args.keep or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
