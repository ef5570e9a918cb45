import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doublecross.env import (
    Board,
    NotationError,
    format_move,
    format_position,
    parse_move,
    parse_position,
    render_text,
)

boards = st.builds(Board, st.integers(1, 9), st.integers(1, 9))
near_moves = st.from_regex(r"[a-kA-K][0-9]{1,2}[-, ]?[a-kA-K][0-9]{1,2}", fullmatch=True)


def test_lines_are_numbered_across_then_down():
    names = "a1-b1 b1-c1 a2-b2 b2-c2 a3-b3 b3-c3 a1-a2 b1-b2 c1-c2 a2-a3 b2-b3 c2-c3"
    assert [format_move(Board(2, 2), line) for line in range(12)] == names.split()
    assert format_move(Board(5, 5), 43) == "b3-b4"


def test_an_enormous_move_is_refused():
    with pytest.raises(NotationError, match="two dots"):
        parse_move(Board(), "a1-a" + "9" * 10**6)


@given(boards, st.data())
def test_every_line_survives_every_spelling(board, data):
    line = data.draw(st.integers(0, board.num_lines - 1))
    dots = data.draw(st.permutations(format_move(board, line).split("-")))
    text = data.draw(st.sampled_from(["-", ",", " ", ""])).join(dots)
    assert parse_move(board, data.draw(st.sampled_from([text, text.upper()]))) == line


@given(boards, st.text() | near_moves)
def test_any_text_is_a_line_or_a_one_line_error(board, text):
    try:
        assert 0 <= parse_move(board, text) < board.num_lines
    except NotationError as error:
        assert len(str(error).splitlines()) == 1


@given(st.text() | st.text("01 \n", max_size=6))
def test_any_text_is_a_position_or_a_one_line_error(text):
    try:
        assert format_position(parse_position(Board(1, 1), text)) == "".join(text.split())
    except NotationError as error:
        assert len(str(error).splitlines()) == 1


@given(boards, st.integers(0, 2**32))
def test_positions_survive_as_text(board, seed):
    lines = np.random.default_rng(seed).integers(2, size=board.num_lines)
    assert np.array_equal(parse_position(board, f"\ufeff{format_position(lines)}\r\n"), lines)


@pytest.mark.parametrize(("text", "cause"), [("010", "4 lines, got 3"), ("01x0", "'x'")])
def test_a_bad_position_names_its_fault(text, cause):
    with pytest.raises(NotationError, match=cause):
        parse_position(Board(1, 1), text)


@pytest.mark.parametrize("text", ["4x6", "4X6", " 4 x 6 ", "4\u00d76", "4,6"])
def test_a_board_size_as_people_type_it(text):
    assert Board.parse(text) == Board(rows=4, cols=6)


def test_text_rendering(played):
    assert render_text(played("1x2", [0, 2, 4, 5])).splitlines() == [
        "   a   b   c",
        "1  +---+   +",
        "   | R |",
        "2  +---+   +",
        "Blue 0, Red 1. Red to move.",
    ]
