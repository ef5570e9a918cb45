"""Games a second of Hard against Hard, beside the same bot on OpenSpiel; and the arena's memory.

The peer is plain Python over OpenSpiel's C++ game. It counts each box's free sides once a move, and
tries lines on copies of the state only when it must give boxes away.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import pyspiel
from tables import table

from doublecross.agents import load_agent
from doublecross.arena import play_match
from doublecross.env import Board

BOARD = Board(5, 5)
BOXES = [set(lines) for lines in BOARD.box_lines.tolist()]
ROUNDS = 5
PEER_GAMES, OWN_GAMES = 300, 50_000


def lines_of_boxes_with(sides: int, free: set[int]) -> set[int]:
    return {line for box in BOXES if len(left := box & free) == sides for line in left}


def boxes_given(state: pyspiel.State, line: int) -> int:
    state = state.child(line)
    while captures := lines_of_boxes_with(1, set(state.legal_actions())):
        state.apply_action(captures.pop())
    free = set(state.legal_actions())
    return sum(box.isdisjoint(free) for box in BOXES)


def hard_move(state: pyspiel.State, rng: random.Random) -> int:
    free = set(state.legal_actions())
    choices = lines_of_boxes_with(1, free) or free - lines_of_boxes_with(2, free)
    if not choices:
        given = {line: boxes_given(state, line) for line in free}
        choices = {line for line in free if given[line] == min(given.values())}
    return rng.choice(sorted(choices))


def open_spiel(seed: int) -> tuple[float, float]:
    """Games a second, and Blue's share of the wins."""
    game = pyspiel.load_game("dots_and_boxes", {"num_rows": BOARD.rows, "num_cols": BOARD.cols})
    rng, wins, start = random.Random(seed), 0, perf_counter()
    for _ in range(PEER_GAMES):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(hard_move(state, rng))
        wins += state.returns()[0] > 0
    return PEER_GAMES / (perf_counter() - start), wins / PEER_GAMES


def doublecross(seed: int) -> tuple[float, float]:
    hard, start = load_agent("hard"), perf_counter()
    by_seat = play_match(hard, hard, games=OWN_GAMES, seed=seed).by_seat
    return OWN_GAMES / (perf_counter() - start), (by_seat[0, 0] + by_seat[1, 2]) / OWN_GAMES


def command(games: int, *flags: str) -> tuple[float, float]:
    """The seconds that the whole command takes, and its largest process's peak in MB."""
    program = Path(sys.executable).with_name("doublecross")
    words, start = [program, "arena", "hard", "hard", "--games", str(games), *flags], perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def memory() -> None:
    command(2)  # compile
    rows = []
    for games in (10_000, 100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as out:
            figures = *command(games), *command(games, "--out", out)
        rows.append([f"{games:,}", *map(format, figures, (".1f", ".0f") * 2)])
    table(["The command's games", "Seconds", "MB", "With `--out`: seconds", "MB"], rows)


def speed() -> None:
    play_match(load_agent("hard"), load_agent("hard"), games=2)
    # Interleaved, so that a change in the machine's load touches both alike.
    rounds = [(open_spiel(seed), doublecross(seed)) for seed in range(ROUNDS)]
    rows = []
    for index, name in enumerate(("OpenSpiel", "doublecross")):
        rate = statistics.median(r[index][0] for r in rounds)
        ratio = statistics.median(r[index][0] / r[0][0] for r in rounds)
        blue = statistics.mean(r[index][1] for r in rounds)
        rows.append([name, f"{rate:,.0f}", f"{ratio:.0f}×", f"{blue:.0%}"])
    table(["On one core", "Games a second", "Ratio", "Blue wins"], rows)


if __name__ == "__main__":
    memory()  # first, while this process is small: a child's peak starts from its parent's size
    speed()
