"""What each ingredient is worth: the default run, beside runs of the same time that each lack one.

python benchmarks/ingredients.py [--minutes M] [--seeds N] [KEYS ...]

Each KEYS is a variant of your own, as in "ppo.clip=0.1 ppo.epochs=2". Figures are means over seeds.
"""

import argparse
import json
import subprocess
import sys
import tempfile

import numpy as np
from tables import table

from doublecross.agents import load_agent
from doublecross.arena import load_exam, play_match, take_exam

GAMES, OPPONENTS = 1000, ("hard", "perfect@30")
BANDS = "12-29", "30-35", "36-39"
VARIANTS = {
    "teacher.enabled=false": "the teacher",
    "network.architecture=chain-graph network.width=32 network.layers=3": "the graph of joints",
    "ppo.opening_share=0": "Medium's openings",
    "ppo.skip_forced=0": "skipping forced moves",
}


def measure(keys: list[str]) -> list[float]:
    """Thousands of steps; then the exam's bands and the wins, in percent, by the likeliest move."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "doublecross.scripts", "train", "--json", f"out={out}"]
        done = subprocess.run([*command, *keys], capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        agent = load_agent(f"{out},temperature=0")
    marks = take_exam(agent, load_exam())
    matches = [play_match(agent, load_agent(name), games=GAMES, seed=1000) for name in OPPONENTS]
    shares = [marks[band].score for band in BANDS] + [match.wins / GAMES for match in matches]
    return [json.loads(done.stdout)["steps"] / 1000, *(100 * share for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("variants", nargs="*", default=[*VARIANTS])
    parser.add_argument("--minutes", type=float, default=0.5)
    parser.add_argument("--seeds", type=int, default=2)
    given = parser.parse_args()

    variants, rows = ["", *given.variants], []
    for seed in range(3101, 3101 + given.seeds):  # interleaved, because a machine's speed drifts
        for variant in variants:
            rows.append(measure([f"minutes={given.minutes}", f"seed={seed}", *variant.split()]))
            print(f"seed {seed}, {variant or 'none'}:", np.round(rows[-1], 1), file=sys.stderr)
    means = np.reshape(rows, (given.seeds, len(variants), -1)).mean(axis=0)
    names = [VARIANTS.get(variant, variant) or "(the default run)" for variant in variants]
    table(
        [
            "Without",
            "Thousand steps",
            *(f"Exam, {b}" for b in BANDS),
            *map("`{}`".format, OPPONENTS),
        ],
        (
            [name, f"{row[0]:.0f}", *row[1:].round(1)]
            for name, row in zip(names, means, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
