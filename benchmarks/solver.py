"""The solver against OpenSpiel's alpha-beta, and how far back in a game it reaches.

Positions are from seeded 5x5 games of Hard against itself. Each is solved on one core, from an
empty table. It ends with the known values of the empty boards that are too slow for the tests.

With the argument `release` it times who wins, in Orion's games, beside the solver of release 0.2.0.
"""

import statistics
import sys
from collections.abc import Callable
from time import perf_counter, process_time
from typing import Any

import numpy as np
import peer
import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

from doublecross.agents import load_agent
from doublecross.arena.matches.blocks import Match
from doublecross.core.rules import replay
from doublecross.env import Board, Games, Solver

BOARD = Board(5, 5)
PEER_POSITIONS = 10
POSITIONS = 100
BANDS = {(30, 34): 100, (35, 39): 50, (40, 44): 20}  # free lines, and how many positions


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


def against_the_peer(free: int) -> None:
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
    print(f"{free:>10}{theirs:>12.3f}{own:>14.6f}{ratio:>12,.0f}", flush=True)


def against_the_release() -> None:
    orion, solver = load_agent("orion"), fresh_solver()
    games = Match(orion, orion, 100, BOARD, 2800).play(0).moves.tolist()
    print("Who wins: the median and the total of each, in seconds, and today's over the release's")
    with peer.released() as place:
        peer.ask(place, "outcome", [0] * 10 + [1] * 50, 0)  # it compiles
        # The peer touches its whole table off the clock, when it empties it. This touches ours.
        solver.value(BOARD, replay(BOARD, games[-1][:18])[-1].lines)
        for (fewest, most), count in BANDS.items():
            times = []
            for number, moves in enumerate(games[:count]):
                free = fewest + number % (most - fewest + 1)
                position = replay(BOARD, moves[: BOARD.num_lines - free])[-1]
                theirs, seconds = peer.ask(place, "outcome", position.lines.tolist(), position.lead)
                solver.forget()
                solver.value(Board(1, 1), np.zeros(4))
                start = process_time()
                own, _ = solver.outcome(BOARD, position.lines, position.lead, 10**10)
                times.append((seconds, process_time() - start))
                if own != theirs:
                    sys.exit(f"in {position} the release finds {theirs}, and today's solver {own}")
            figures = np.median(times, axis=0), np.sum(times, axis=0)
            shown = (f"{then:.4g} to {now:.4g} ({now / then:.2f})" for then, now in figures)
            print(f"{fewest}-{most} free lines:", *shown, flush=True)


def main() -> None:
    print(f"A position's value: medians of {PEER_POSITIONS}, in seconds")
    print(f"{'free lines':>10}{'OpenSpiel':>12}{'doublecross':>14}{'ratio':>12}")
    for free in (10, 12):  # at 14 the peer needs minutes for a position
        against_the_peer(free)

    print(f"\nEvery move's value: {POSITIONS} positions, in seconds")
    print(f"{'free lines':>10}{'median':>12}{'slowest':>14}")
    for free in (30, 34, 38):
        seconds = [
            timed(fresh_solver().move_values, BOARD, lines)[1]
            for _, lines, _ in openings(POSITIONS, free)
        ]
        print(f"{free:>10}{statistics.median(seconds):>12.4f}{max(seconds):>14.4f}", flush=True)

    print("\nEmpty boards")
    for board, known in ((Board(3, 3), -3), (Board(3, 4), 0)):
        value, took = timed(fresh_solver().value, board, np.zeros(board.num_lines))
        print(f"{board!s:>10}{value:>+12}{took:>12.2f} s")
        if value != known:
            sys.exit(f"the empty {board} board is worth {known}")


if __name__ == "__main__":
    against_the_release() if sys.argv[1:] == ["release"] else main()
