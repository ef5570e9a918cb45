import os
import subprocess
import sys

import numba
import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doublecross.env import Board, DoublecrossError, Games, IllegalMoveError, Positions
from doublecross.env.jit import compiled


@st.composite
def whole_games(draw):
    board = Board(draw(st.integers(1, 9)), draw(st.integers(1, 9)))
    return board, np.random.default_rng(draw(st.integers(0, 2**32))).permutation(board.num_lines)


def referee_owners(state):
    """OpenSpiel draws a claimed box with its owner's number in it."""
    rows = [row for row in str(state).splitlines()[1::2] if row]
    cols = state.get_game().get_parameters()["num_cols"]
    return [{"1": 0, "2": 1, " ": -1}[row[4 * col + 2]] for row in rows for col in range(cols)]


@pytest.mark.parametrize("size", ["1x1", "1x4", "3x1", "2x2", "2x3", "4x6", "7x3", "5x5", "9x9"])
def test_agrees_with_open_spiel_move_for_move(size):
    board, rng = Board.parse(size), np.random.default_rng(0)
    options = {"num_rows": board.rows, "num_cols": board.cols, "utility_margin": True}
    games = Games(board, 40)
    states = [pyspiel.load_game("dots_and_boxes", options).new_initial_state() for _ in range(40)]
    for _ in range(board.num_lines):
        assert games.mover.tolist() == [state.current_player() for state in states]
        moves = [rng.choice(state.legal_actions()) for state in states]
        games.play(moves)
        for game, (state, move) in enumerate(zip(states, moves, strict=True)):
            state.apply_action(move)
            assert np.flatnonzero(games.lines[game] == 0).tolist() == state.legal_actions()
            assert games.owner[game].tolist() == referee_owners(state)
            assert games.over[game] == state.is_terminal()
    assert (games.score @ [1, -1]).tolist() == [state.returns()[0] for state in states]


def test_red_claims_one_box_and_moves_again(played):
    games = played("1x2", [0, 2, 4, 5])
    assert (games.score[0].tolist(), games.mover[0], games.over[0]) == ([0, 1], 1, False)


def test_one_line_claims_two_boxes_and_ends_the_game(played):
    games = played("1x2", [0, 1, 2, 3, 4, 6])
    assert games.play(5).tolist() == [2]
    assert (games.score[0].tolist(), games.over[0]) == ([2, 0], True)


def test_first_horizontal_and_first_vertical_claim_nothing(played):
    games = played("5x5", [0, 30])
    assert (games.score[0].tolist(), games.mover[0]) == ([0, 0], 0)


@pytest.mark.parametrize(
    ("before", "move", "cause"),
    [
        ([0], -1, "no line -1"),
        ([0], 4, "no line 4"),
        ([0], 0, "already drawn"),
        ([0, 1, 2, 3], 0, "game is over"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(played, before, move, cause):
    games, untouched = played("1x1", before), played("1x1", before)
    with pytest.raises(IllegalMoveError, match=cause):
        games.play(move)
    for field in ("lines", "owner", "score", "mover", "over"):
        assert np.array_equal(getattr(games, field), getattr(untouched, field))


def test_one_illegal_move_stops_the_whole_batch():
    games = Games(Board(), 3)
    with pytest.raises(IllegalMoveError, match="game 2"):
        games.play([0, 1, 60])
    assert not games.lines.any()


@pytest.mark.parametrize(
    ("moves", "which"),
    [([0.5, 1], None), ([0], None), ([0, 0], [1, 1]), ([0], [2]), ([0], [-1]), ([0], [True])],
)
def test_malformed_batches_never_reach_compiled_code(moves, which):
    with pytest.raises(DoublecrossError, match="expected"):
        Games(Board(), 2).play(moves, which)


@pytest.mark.parametrize("lines", [np.zeros((1, 59)), np.zeros((2, 60)), np.full((1, 60), 2)])
def test_positions_must_fit_their_board(lines):
    with pytest.raises(DoublecrossError):
        Positions(5, 5, lines, np.zeros(1))


@given(whole_games())
def test_rules_hold_in_any_game(game):
    board, moves = game
    games = Games(board)
    for move in moves:
        assert not games.over[0]
        mover, score = games.mover[0], games.score[0].copy()
        assert games.positions().lead[0] == score[mover] - score[1 - mover]
        claimed = games.play(move)[0]
        score[mover] += claimed
        assert games.score[0].tolist() == score.tolist()
        assert (games.mover[0] == mover) == (claimed > 0)
        assert np.array_equal(games.owner[0] >= 0, games.lines[0][board.box_lines].all(axis=1))
    assert games.over[0]
    assert games.score.sum() == board.num_boxes


@pytest.mark.parametrize("size", [(0, 5), (5, 10), (-1, 1), (10**9, 1), (2.5, 2), ("5", 5)])
def test_impossible_boards_are_refused(size):
    with pytest.raises(DoublecrossError, match="board"):
        Board(*size)


def test_a_second_start_compiles_nothing(tmp_path):
    script = (
        "from doublecross.env import Board, Games, engine; Games(Board()).play(0);"
        "print(len(engine._play.stats.cache_misses))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    starts = [
        subprocess.check_output([sys.executable, "-c", script], env=environment) for _ in range(2)
    ]
    assert [int(compilations) for compilations in starts] == [1, 0]


def test_compiles_with_nowhere_to_cache():
    source = {}
    exec("def double(x): return 2 * x", source)  # no file, so no place for a cache either
    with pytest.raises(RuntimeError):
        numba.njit(source["double"], cache=True)
    assert compiled(source["double"])(21) == 42
