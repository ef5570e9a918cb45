"""How many default ladders have a level that is `MISSED`, and how long each takes."""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from tables import table

from doublecross.arena import Ladder

MAIN_SEED, SEEDS = 5111, range(511, 516)


def command(*words: object) -> float:
    """Run doublecross, and give its seconds."""
    started = perf_counter()
    line = [sys.executable, "-P", "-m", "doublecross.scripts", *map(str, words)]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(line[4:])} failed: {done.stderr[-500:]}")
    return perf_counter() - started


def published(ladder: Ladder) -> int:
    return sum(pair["games"] for pair in ladder.pairs.values())


def misses(boards: list[str], scratch: Path) -> None:
    rows, notes = [], []
    for board in boards:
        run, ladders, seconds = scratch / board, [], []
        command("pipeline", f"board={board}", f"seed={MAIN_SEED}", f"out={run}")
        for seed in SEEDS:
            out = scratch / f"{board}-{seed}"
            seconds.append(command("ladder", run, "--out", out, "--seed", seed))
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
        rows.append([board, len(ladders), missed, *figures, games, round(median(seconds))])
    headings = "Board", "Ladders", "With a miss", "With a figure too close to tell"
    table([*headings, "Levels that are mixes", "Games published", "Seconds"], rows)
    print(*notes, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boards", nargs="*", default=["5x5"])
    with TemporaryDirectory() as scratch:
        misses(parser.parse_args().boards, Path(scratch))


if __name__ == "__main__":
    main()
