import numpy as np

from doublecross.env import Board
from doublecross.env.captures import boxes_given
from doublecross.env.chains import Chain, find_chains


def chains(played, size, moves):
    games = played(size, moves)
    return find_chains(games.board, games.lines[0])


def test_an_empty_or_full_board_has_none(played):
    assert chains(played, "2x2", []) == chains(played, "2x2", range(12)) == []


def test_a_loop_is_listed_in_order_and_becomes_an_open_chain(played):
    border = [0, 1, 4, 5, 6, 8, 9, 11]
    assert chains(played, "2x2", border) == [Chain((0, 2, 3, 1), loop=True, open=False)]
    assert chains(played, "2x2", [*border, 7]) == [Chain((0, 2, 3, 1), loop=False, open=True)]


def test_a_box_with_three_free_sides_parts_two_chains(played):
    assert chains(played, "1x4", [0, 4, 1, 2, 6, 3, 7]) == [
        Chain((2, 3), loop=False, open=False),
        Chain((0,), loop=False, open=False),
    ]


def test_the_boxes_given_are_those_that_a_greedy_player_takes():
    board = Board(3, 4)
    lines = (np.random.default_rng(0).random((300, board.num_lines)) < 0.65).astype(np.uint8)
    boxes, expected = [set(sides) for sides in board.box_lines.tolist()], []
    for row in lines:
        free = set(np.flatnonzero(row == 0).tolist())
        before = sum(bool(box & free) for box in boxes)
        while ready := [box for box in boxes if len(box & free) == 1]:
            free -= ready[0]
        expected.append(before - sum(bool(box & free) for box in boxes))
    last = lines.argmax(axis=1)
    lines[np.arange(len(lines)), last] = 0
    assert boxes_given(board, lines, last).tolist() == expected
    assert {0, 1, 2, 8} <= set(expected)
