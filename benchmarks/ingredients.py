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

from doublecross.agents import load_agent
from doublecross.arena import load_exam, play_match, take_exam

GAMES, OPPONENTS = 1000, ("hard", "perfect@30", "perfect@34")
BANDS = "12-29", "30-35", "36-39"
VARIANTS = [
    "teacher.enabled=false threads=1",
    "network.architecture=chain-graph network.width=32 network.layers=3",
    "ppo.opening_share=0",
    "ppo.skip_forced=0",
    "ppo.win_reward=0",
    "precision=float32",
    "opponents.fixed_share=0",
]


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
    parser.add_argument("variants", nargs="*", default=VARIANTS)
    parser.add_argument("--minutes", type=float, default=0.5)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()

    variants, rows = ["", *given.variants], []
    print(" | ".join(["change", "thousand steps", *BANDS, *OPPONENTS]))
    for seed in range(1, given.seeds + 1):  # interleaved, because a machine's speed drifts
        for variant in variants:
            rows.append(measure([f"minutes={given.minutes}", f"seed={seed}", *variant.split()]))
            print(f"seed {seed}, {variant or 'none'}:", np.round(rows[-1], 1), file=sys.stderr)
    means = np.reshape(rows, (given.seeds, len(variants), -1)).mean(axis=0)
    for variant, row in zip(variants, means, strict=True):
        print(" | ".join([variant or "none", *(f"{figure:.1f}" for figure in row)]))


if __name__ == "__main__":
    main()
