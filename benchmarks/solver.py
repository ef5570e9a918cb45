"""The solver against OpenSpiel's alpha-beta, and how far back in a game it reaches.

Positions are from seeded 5x5 games of Hard against itself. Each is solved on one core, from an
empty table. It ends with the known values of the empty boards that are too slow for the tests.
"""

import statistics
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search
from tables import table

from doublecross.agents import load_agent
from doublecross.env import Board, Games, Solver

BOARD = Board(5, 5)
PEER_POSITIONS = 10
POSITIONS = 100


def openings(count: int, free: int) -> list[tuple[list[int], Any, int]]:
    """Each game's moves, lines and lead, when `free` lines are left."""
    games, hard, rng = Games(BOARD, count), load_agent("hard"), np.random.default_rng(free)
    moves = []
    for _ in range(BOARD.num_lines - free):
        moves.append(hard.act(games.positions(), rng))
        games.play(moves[-1])
    leads = games.positions().lead.tolist()
    return list(zip(np.transpose(moves).tolist(), games.lines, leads, strict=True))


def timed(job: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = perf_counter()
    return job(*arguments), perf_counter() - start


def fresh_solver() -> Solver:
    """With its memory set aside, which a solver does once in its life."""
    solver = Solver(budget=10**9)
    solver.value(Board(1, 1), np.zeros(4))
    return solver


def open_spiel(moves: list[int]) -> int:
    """The mover's final margin, by the alpha-beta that OpenSpiel offers to Python."""
    options = {"num_rows": BOARD.rows, "num_cols": BOARD.cols, "utility_margin": True}
    game = pyspiel.load_game("dots_and_boxes", options)
    state = game.new_initial_state()
    for move in moves:
        state.apply_action(move)
    value, _ = alpha_beta_search(game, state)
    return int(value)


def against_the_peer(free: int) -> list[object]:
    peer_seconds, own_seconds = [], []
    for moves, lines, lead in openings(PEER_POSITIONS, free):
        margin, seconds = timed(open_spiel, moves)
        peer_seconds.append(seconds)
        value, seconds = timed(fresh_solver().value, BOARD, lines)
        own_seconds.append(seconds)
        if lead + value != margin:
            sys.exit(f"after {moves}, OpenSpiel's margin is {margin} and ours {lead + value}")
    ratio = statistics.median(np.divide(peer_seconds, own_seconds))
    theirs, own = statistics.median(peer_seconds), statistics.median(own_seconds)
    return [free, f"{theirs * 1e3:,.0f}", f"{own * 1e3:.2f}", f"{ratio:,.0f}×"]


def reach(free: int) -> list[object]:
    seconds = [
        timed(fresh_solver().move_values, BOARD, lines)[1]
        for _, lines, _ in openings(POSITIONS, free)
    ]
    return [free, f"{statistics.median(seconds) * 1e3:.1f}", f"{max(seconds) * 1e3:,.0f}"]


def main() -> None:
    # The peer needs most of a minute for a position at 12 free lines.
    headings = "A position's value, at free lines", "OpenSpiel, ms", "doublecross, ms", "Ratio"
    table(headings, map(against_the_peer, (8, 10)))
    table(["Every move's value, at free lines", "Median, ms", "Slowest"], map(reach, (30, 34, 38)))
    for board, known in ((Board(3, 3), -3), (Board(3, 4), 0)):
        value, took = timed(fresh_solver().value, board, np.zeros(board.num_lines))
        print(f"The value of the empty {board} board takes {took:.2f} s.")
        if value != known:
            sys.exit(f"the empty {board} board is worth {known}")


if __name__ == "__main__":
    main()
