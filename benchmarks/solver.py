"""The solver against OpenSpiel's alpha-beta, and how far back in a game it reaches.

Positions are from seeded 5x5 games of Hard against itself. Each is solved on one core, from an
empty table. It ends with the known values of the empty boards that are too slow for the tests.

With the argument `release` it times who wins, in Orion's games, beside the solver of release 0.2.0.
"""

import math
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
from doublecross.core.rules import Position, replay
from doublecross.core.solver.engine import Engine
from doublecross.env import Board, Games, Solver

BOARD = Board(5, 5)
PEER_POSITIONS = 10
POSITIONS = 100
BANDS = {(30, 34): 100, (35, 39): 50, (40, 44): 30}  # free lines, and how many positions
MOST_WORK = 15_000_000  # without a limit, a few positions of the last band take many minutes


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
    """Both have the default table, empty. Where one gives up, its time so far counts."""
    orion, engine = load_agent("orion"), Engine()
    games = Match(orion, orion, 100, BOARD, 2804).play(0).moves.tolist()

    def outcome(position: Position) -> tuple[int | None, float]:
        engine.forget()
        engine.work, start = MOST_WORK, process_time()
        engine.ask(BOARD, position)
        return engine.outcome(math.inf), process_time() - start

    print("Who wins: the median and the total, in seconds, of the release and then of today")
    with peer.released() as place:
        peer.ask(place, "outcome", [0] * 10 + [1] * 50, 0, MOST_WORK)  # it compiles
        outcome(
            replay(BOARD, games[-1][:18])[-1]
        )  # it touches its table, as the peer does to empty it
        for (fewest, most), count in BANDS.items():
            rows = []
            for number, moves in enumerate(games[:count]):
                free = fewest + number % (most - fewest + 1)
                position = replay(BOARD, moves[: BOARD.num_lines - free])[-1]
                asked = position.lines.tolist(), position.lead, MOST_WORK
                (theirs, then), (own, now) = peer.ask(place, "outcome", *asked), outcome(position)
                rows.append((then, now, theirs is None, own is None))
                if len({own, theirs} - {None}) > 1:
                    sys.exit(f"in {position} the release finds {theirs}, and today's solver {own}")
            middle, total = np.median(rows, axis=0), np.sum(rows, axis=0)
            shown = (
                f"{then:.4g} to {now:.4g} ({now / then:.2f})" for then, now, *_ in (middle, total)
            )
            print(f"{fewest}-{most} free lines:", *shown, "; gave up on", total[2:], flush=True)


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
