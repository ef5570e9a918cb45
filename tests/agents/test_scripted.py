import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.arena import play_match
from doublecross.env import Board, IllegalMoveError, Positions
from doublecross.export.parity import varied_positions


def shares(bot, board, lines, count=4000):
    """How often the bot draws each line in one position."""
    batch = Positions(board.rows, board.cols, np.tile(lines, (count, 1)), np.zeros(count))
    moves = load_agent(bot).act(batch, np.random.default_rng(0))
    return np.bincount(moves, minlength=board.num_lines) / count


def preferred(bot, board, lines):
    """Medium's or Hard's choices, worked out plainly from their description."""
    boxes = [set(sides) for sides in board.box_lines.tolist()]
    free = set(np.flatnonzero(lines == 0).tolist())

    def touching(free, count):
        return {line for box in boxes if len(box & free) == count for line in box & free}

    def given(line):
        left = free - {line}
        while captures := touching(left, 1):
            left.remove(min(captures))
        return sum(not box & left for box in boxes)

    obvious = touching(free, 1) or free - touching(free, 2)
    if obvious or bot == "medium":
        return obvious or free
    least = min(map(given, free))
    return {line for line in free if given(line) == least}


@pytest.mark.parametrize("bot", ["medium", "hard"])
@pytest.mark.parametrize("size", ["5x5", "2x4", "3x3"])
def test_picks_evenly_among_the_lines_that_its_description_allows(bot, size):
    board = Board.parse(size)
    for lines in varied_positions(board, 400).lines:
        chosen, allowed = shares(bot, board, lines, 1500), preferred(bot, board, lines)
        assert set(np.flatnonzero(chosen).tolist()) == allowed
        assert chosen.max() - 1 / len(allowed) < 0.05


def test_easy_captures_six_times_in_ten_and_otherwise_draws_any_line(played):
    games = played("1x2", [0, 2, 4])
    expected = [0, 0.1, 0, 0.1, 0, 0.7, 0.1]
    assert shares("easy", games.board, games.lines[0]) == pytest.approx(expected, abs=0.02)


def test_random_ignores_a_free_box(played):
    games = played("1x2", [0, 2, 4])
    expected = [0, 0.25, 0, 0.25, 0, 0.25, 0.25]
    assert shares("random", games.board, games.lines[0]) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("a", "b", "rate", "within"),
    [
        ("medium", "easy", 0.9995, 0.0007),
        ("hard", "easy", 0.9999, 0.0004),
        ("hard", "medium", 0.902, 0.009),
    ],
)
def test_known_win_rates(a, b, rate, within):
    result = play_match(load_agent(a), load_agent(b), games=20_000)
    assert result.score == pytest.approx(rate, abs=within)
    if b == "medium":
        assert result.margin == pytest.approx(9.9, abs=0.25)


@pytest.mark.parametrize("bot", ["random", "easy", "medium", "hard"])
def test_one_line_left_and_none(bot):
    assert shares(bot, Board(1, 1), [1, 1, 0, 1]).tolist() == [0, 0, 1, 0]
    with pytest.raises(IllegalMoveError, match="game is over"):
        shares(bot, Board(1, 1), [1, 1, 1, 1])
