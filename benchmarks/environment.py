"""Moves a second of the batched environment, against OpenSpiel driven from Python.

Both play whole 5x5 games on one core. The caller fetches an observation and the legal moves, and
picks one at random. In doublecross the opponent's moves need no observation, so two figures are
given: all moves, and only those that came with an observation.
"""

import random
import statistics
from collections.abc import Callable
from time import perf_counter

import gymnasium
import numpy as np
import pyspiel
from tables import headline, table

from doublecross.agents import load_agent
from doublecross.env import Board, Positions

BOARD = Board(5, 5)
ROUNDS = 5
SECONDS = 1.5


def open_spiel() -> tuple[float, float]:
    game = pyspiel.load_game("dots_and_boxes", {"num_rows": BOARD.rows, "num_cols": BOARD.cols})
    rng, moves, start = random.Random(0), 0, perf_counter()
    while perf_counter() - start < SECONDS:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.observation_tensor()
            state.apply_action(rng.choice(state.legal_actions()))
        moves += BOARD.num_lines
    rate = moves / (perf_counter() - start)
    return rate, rate


def doublecross(num_envs: int, opponent: str) -> tuple[float, float]:
    """All moves a second, and the learner's steps a second."""
    envs = gymnasium.make_vec("doublecross/DotsAndBoxes-v0", num_envs, opponent=opponent)
    learner, rng = load_agent("random"), np.random.default_rng(0)
    _, info = envs.reset(seed=0)
    lead, ended = np.zeros(num_envs, dtype=np.int64), np.zeros(num_envs, dtype=bool)
    games = steps = 0
    start = perf_counter()
    while perf_counter() - start < SECONDS:
        drawn = info["action_mask"].view(np.uint8) ^ 1
        drawn[ended, 0] = 0  # a finished game's action is ignored, but the bot needs one to pick
        steps += num_envs - np.count_nonzero(ended)
        actions = learner.act(Positions(BOARD.rows, BOARD.cols, drawn, lead), rng)
        _, _, ended, _, info = envs.step(actions)
        games += np.count_nonzero(ended)
    seconds = perf_counter() - start
    return games * BOARD.num_lines / seconds, steps / seconds  # unfinished games do not count


def main() -> None:
    contenders: dict[str, Callable[[], tuple[float, float]]] = {
        "OpenSpiel": open_spiel,
        "256 games, against Random": lambda: doublecross(256, "random"),
        "4096 games, against Random": lambda: doublecross(4096, "random"),
        "16384 games, against Random": lambda: doublecross(16384, "random"),
        "4096 games, against Hard": lambda: doublecross(4096, "hard"),
    }
    doublecross(2, "hard")  # compile
    # Interleaved, so that a change in the machine's load touches all alike.
    rounds = [{name: run() for name, run in contenders.items()} for _ in range(ROUNDS)]
    rows = []
    for name in contenders:
        rows.append(row := [name])
        for figure in (1, 0):
            rate = statistics.median(r[name][figure] for r in rounds)
            ratio = statistics.median(r[name][figure] / r["OpenSpiel"][figure] for r in rounds)
            row += f"{round(rate, -3):,.0f}", f"{ratio:.0f}×"
    table(["", "The caller's moves a second", "Ratio", "With the opponent's", "Ratio"], rows)
    headline("Steps a second of the environment, on one core", rows[2][1], "OpenSpiel", rows[0][1])


if __name__ == "__main__":
    main()
