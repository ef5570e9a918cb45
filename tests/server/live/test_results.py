"""The result when time runs out, against every run of moves; and who may give a result."""

import ast
import random
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

import pytest

from doublecross.core.board import Board
from doublecross.server.live import referee, results
from doublecross.server.live.game import DRAW, FRIEND, Game

LIVE = Path(results.__file__).parent


def brute_force(board):
    """From the free lines, as bits, to every number of boxes that the mover might yet take."""
    boxes = [sum(1 << line for line in lines) for lines in board.box_lines.tolist()]

    @cache
    def unclaimed(free):
        return sum(bool(free & box) for box in boxes)

    @cache
    def takes(free):
        found = set() if free else {0}
        for after in (free ^ 1 << n for n in range(board.num_lines) if free >> n & 1):
            left = unclaimed(after)
            taken = unclaimed(free) - left
            found |= {taken + n if taken else left - n for n in takes(after)}
        return found

    return unclaimed, takes


def check(board, positions):
    """With every sharing of the claimed boxes that is near enough to be in doubt."""
    (unclaimed, takes), seen = brute_force(board), set()
    start = Game(FRIEND, board.rows, board.cols, 0, blue="a", red="b", seconds=60)
    for n, free in enumerate(positions):
        moves = bytes(line for line in range(board.num_lines) if not free >> line & 1)
        claimed, mover = board.num_boxes - unclaimed(free), n % 2
        for own in range(claimed + 1):
            if len(moves) < 2 or 2 * max(own, claimed - own) > board.num_boxes:
                continue
            margins = {2 * (own + more) - board.num_boxes for more in takes(free)}
            expected = 1 - mover if min(margins) < 0 else mover if min(margins) > 0 else DRAW
            score = (claimed - own, own) if mover else (own, claimed - own)
            game = replace(start, moves=moves, mover=mover, blue_boxes=score[0], red_boxes=score[1])
            ended = results.timed_out(game, 0)
            assert (ended.reason, ended.winner, ended.out_of_time) == ("time", expected, mover), (
                game
            )
            seen.add("draw" if expected == DRAW else "win" if expected == mover else "loss")
    return seen


@pytest.mark.parametrize(
    "size",
    [
        *("1x1", "1x2", "1x3", "3x1", "2x2"),
        *(pytest.param(size, marks=pytest.mark.slow) for size in ("1x4", "1x5", "2x3")),
    ],
)
def test_every_position_of_a_small_board_is_judged_as_by_brute_force(size):
    board = Board.parse(size)
    seen = check(board, range(1, 2**board.num_lines))
    assert seen >= {"win", "loss"} or board.num_boxes == 2
    assert ("draw" in seen) == (board.num_boxes % 2 == 0)


@pytest.mark.slow
@pytest.mark.parametrize("size", ["3x3", "4x4", "5x5", "2x9", "8x9", "9x9"])
def test_late_positions_of_a_large_board_are_judged_as_by_brute_force(size):
    """The free lines are drawn from a few boxes, often corners, so that they touch each other."""
    board, rng = Board.parse(size), random.Random(size)
    corners = [0, board.cols - 1, board.num_boxes - board.cols, board.num_boxes - 1]
    positions = []
    for _ in range(150):
        near = rng.randrange(board.num_boxes)
        block = [(near + n) % board.num_boxes for n in (0, 1, board.cols, board.cols + 1)]
        lines = sorted(set(board.box_lines[rng.sample(corners + block, 4)].ravel().tolist()))
        chosen = rng.sample(lines, min(len(lines), 9))
        for some in chosen, chosen[:6], *combinations(chosen[:5], 4):
            positions.append(sum(1 << line for line in some))
    assert check(board, positions) >= {"win", "loss"}


def test_at_12_all_the_last_line_wins_even_when_it_is_not_drawn():
    start = Game(FRIEND, 5, 5, 0, blue="a", red="b", seconds=60, wait=60)
    game = replace(start, moves=bytes(range(1, 60)), mover=1, blue_boxes=12, red_boxes=12)
    assert results.timed_out(game, 0).winner == referee.drawn(game, [0], 0).winner == 1


def test_the_largest_board_needs_no_search():
    game = Game(FRIEND, 9, 9, 0, blue="a", red="b", seconds=60, moves=bytes([0, 1]))
    assert results.timed_out(game, 0).winner == 1  # of 178! runs


def test_only_one_file_gives_a_game_its_result():
    def sets_result(node):
        is_change = isinstance(node, ast.Call) and ast.unparse(node.func) in ("replace", "Game")
        keys = {each.arg for each in node.keywords} if is_change else set()
        return keys & {"winner", "reason", "rated", "decided"}

    trees = {path.name: ast.parse(path.read_bytes()) for path in LIVE.rglob("*.py")}
    found = {name for name, tree in trees.items() if any(map(sets_result, ast.walk(tree)))}
    assert found == {"results.py"}
