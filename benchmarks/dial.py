"""How even a ladder's dial is, on games that did not calibrate it.

python benchmarks/dial.py [LADDER] [--games N] [--seed S]

Each quarter of a step should be worth 0.25 of its Elo, measured against the step's lower level.
"""

import argparse
from itertools import product

import numpy as np
from scipy.special import logit
from tables import table

from doublecross.agents import load_agent
from doublecross.arena.ladder.specs import open_ladder
from doublecross.arena.matches.blocks import Match
from doublecross.arena.matches.schedule import play_matches
from doublecross.parallel.workers import Workers

QUARTERS = 1, 2, 3, 4


def main(place: str, games: int, seed: int) -> None:
    ladder = open_ladder(place)
    matches = {}
    for level, quarter in product(range(1, len(ladder.levels)), QUARTERS):
        mix, lower = (load_agent(f"{place}:level{level + part}") for part in (quarter / 4, 0))
        matches[level, quarter] = Match(mix, lower, games, ladder.board, (seed, level, quarter))
    with Workers() as workers:
        results = play_matches(matches, workers)

    rows = []
    for lower in ladder.levels[:-1]:
        scores = [results[lower.level, quarter].score for quarter in QUARTERS]
        shares = np.diff([0, *logit(scores)]) / logit(scores[-1])
        rows.append([lower.name, *(f"{share:.2f}" for share in shares)])
    table(["The step from", "First quarter", "Second", "Third", "Fourth"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("place", nargs="?", default="shipped", metavar="LADDER")
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1000)
    main(**vars(parser.parse_args()))
