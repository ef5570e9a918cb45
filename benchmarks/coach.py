"""How far back in a game the coach's proofs reach, and how long a review takes on one core."""

from itertools import product
from time import process_time

import numpy as np
from tables import table

from doublecross.agents import load_agent
from doublecross.arena.ladder.shipped import shipped_bundle
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board
from doublecross.export.runtime import load_bundle

BOARD, SEED, GAMES_A_PAIR = Board(), 3100, 8


def main() -> None:
    bundle, reviews, seconds = load_bundle(shipped_bundle()), [], []
    for n, pair in enumerate(product(("medium", "hard", "lyra"), ("lyra", "rigel", "orion"))):
        games = Match(*map(load_agent, pair), GAMES_A_PAIR, BOARD, (SEED, n)).play(0)
        for moves in games.moves.tolist():
            start = process_time()
            reviews.append(bundle.review(moves))
            seconds.append(process_time() - start)
    reach = [BOARD.num_lines + 1 - review.solved_from for review in reviews]
    certain = np.mean([review.certain for review in reviews])
    table(
        [f"In {len(reviews)} reviews", "Median", "Worst"],
        [
            ["Free lines from which every move is proved", f"{np.median(reach):g}", min(reach)],
            ["Seconds", f"{np.median(seconds):.1f}", f"{max(seconds):.1f}"],
        ],
    )
    print(f"The turning point is proved in {certain:.0%} of the games.")


if __name__ == "__main__":
    main()
