"""Choosing and rating default ladders.

misses   how many have a level `MISSED`, on each board
time     the command's time, in turns with release 0.3.0
faults   in simulation, how often a planted fault is caught, and how often `compare` errs

The main runs are trained with the defaults in build/ladder-runs, and kept for next time.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from joblib import Parallel, delayed
from peer import installed
from tables import table

from doublecross.agents.runs import list_stages
from doublecross.arena import Ladder

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests/support"))

RELEASE = "7818264"
FIRST_RUN, FIRST_SEED = 4701, 301
PLAN = {
    "5x5": (range(FIRST_RUN, FIRST_RUN + 4), 5),
    "3x3": ([4711], 3),
    "4x4": ([FIRST_RUN], 3),
    "7x7": ([4711], 3),
    "9x9": ([FIRST_RUN], 1),
}
"""For each board, the seeds of its main runs, and how many seeds of the ladder for each."""


def command(*words: object, source: Path | None = None) -> float:
    """Run doublecross, and give its seconds."""
    environment, started = os.environ | {"PYTHONPATH": str(source or "")}, perf_counter()
    line = [sys.executable, "-P", "-m", "doublecross.scripts", *map(str, words)]
    done = subprocess.run(line, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(line[4:])} failed: {done.stderr[-500:]}")
    return perf_counter() - started


def main_run(board: str, seed: int) -> Path:
    if not list_stages(run := ROOT / "build/ladder-runs" / f"{board}-{seed}"):
        command("pipeline", f"board={board}", f"seed={seed}", f"out={run}")
    return run


def published(ladder: Ladder) -> int:
    return sum(pair["games"] for pair in ladder.pairs.values())


def misses(boards: list[str], scratch: Path, now: Path) -> None:
    rows, notes = [], []
    for board in boards or PLAN:
        (runs, seeds), ladders, seconds = PLAN[board], [], []
        for number in range(len(runs) * seeds):
            run, seed = main_run(board, runs[number // seeds]), FIRST_SEED + number
            out = scratch / f"{board}-{seed}"
            seconds.append(command("ladder", run, "--out", out, "--seed", seed, source=now))
            ladders.append(ladder := Ladder.load(out))
            found = [(lv.name, m["problem"], "Missed") for lv in ladder.levels for m in lv.misses]
            found += [(d["level"], d["problem"], "Too close to tell") for d in ladder.doubts]
            notes += [
                f"- {kind} on {board}, seed {seed}: {name} {what}." for name, what, kind in found
            ]
            print(board, seed, round(seconds[-1]), found, file=sys.stderr, flush=True)
        missed = sum(not all(lv.target_met for lv in each.levels) for each in ladders)
        mixes = [
            sum(lv.source["origin"].endswith("dial") for lv in each.levels) for each in ladders
        ]
        figures = sum(bool(each.doubts) for each in ladders), f"{median(mixes):g}"
        games = f"{median(map(published, ladders)):,.0f}"
        rows.append(
            [board, len(runs), len(ladders), missed, *figures, games, round(median(seconds))]
        )
    headings = "Board", "Main runs", "Ladders", "With a miss", "With a figure too close to tell"
    table([*headings, "Levels that are mixes", "Games published", "Seconds"], rows)
    print(*notes, sep="\n")


def time(_: list[str], scratch: Path, now: Path) -> None:
    rows, ratios = [], []
    with installed(RELEASE) as then:
        for source in then, now:  # each compiles its code first
            run = main_run("5x5", FIRST_RUN)
            command(
                "arena",
                run,
                f"{run}/curriculum/boxes",
                "perfect@24",
                "mirror",
                "--games",
                2,
                source=source,
            )
        for number in range(3):
            run, seed = main_run("5x5", FIRST_RUN + number), 2 * FIRST_SEED + number
            outs = {source: scratch / f"{source.name}-{seed}" for source in (then, now)}
            old, new = (
                command("ladder", run, "--out", out, "--seed", seed, source=source)
                for source, out in outs.items()
            )
            games = " → ".join(f"{published(Ladder.load(out)):,}" for out in outs.values())
            ratios.append(new / old)
            rows.append([seed, f"{old:.0f} → {new:.0f} ({new / old:.2f}×)", games])
    table(["Seed", "Seconds", "Games published"], rows)
    print(f"By the median, today's takes {median(ratios):.2f} of the time.")


def _fails(case: str, seed: int) -> bool:
    sys.path.append(str(ROOT / "tests/support"))
    from simulation import FAULTS, Simulated, compared, elo_for, rated

    if case.startswith("`compare`"):
        weak = {"Orion": Simulated.of(2100 + elo_for(0.36))} if "36%" in case else {}
        return not compared(weak, seed).passed
    name, bots = FAULTS.get(case, (None, {}))
    return any(not lv.target_met for lv in rated(bots, seed).levels if name in (None, lv.name))


def faults(*_: object) -> None:
    from simulation import FAULTS

    cases = {"a sound ladder": 100, **dict(zip(FAULTS, (100, 100, 300), strict=True))}
    cases |= {
        "`compare`: eight new bots, all as good": 1000,
        "`compare`: a top level that scores 36%": 1000,
    }
    rows = []
    for case, tries in cases.items():
        failed = sum(Parallel(-1)(delayed(_fails)(case, 10_000 + n) for n in range(tries)))
        rows.append([case[0].upper() + case[1:], f"{tries:,}", f"{failed / tries:.1%}"])
    table(["", "Tries", "Marked or failed"], rows)


def main() -> None:
    jobs = {job.__name__: job for job in (misses, time, faults)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("boards", nargs="*", help="for misses (all)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the ladders there")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch, installed("HEAD") as now:
        jobs[args.job](args.boards, args.keep or Path(scratch), now)


if __name__ == "__main__":
    main()
