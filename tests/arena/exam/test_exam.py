import json

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.arena import load_exam, take_exam
from doublecross.arena.exam.generation import generate_exam
from doublecross.arena.exam.questions import Question
from doublecross.arena.exam.sets import save_exam
from doublecross.env import Board, DoublecrossError, Solver

ROW = {"rows": 1, "cols": 2, "lines": "1111100", "lead": 0, "moves": {"5": 2, "6": -2}}


@pytest.fixture(scope="module")
def shipped():
    return load_exam()


def scores(spec, questions):
    return {topic: mark.score for topic, mark in take_exam(load_agent(spec), questions).items()}


def asks(played, size, moves):
    games = played(size, moves)
    board, lines, lead = games.board, games.lines[0], int(games.positions().lead[0])
    question = Question(board, lines, lead, Solver().move_values(board, lines))
    return {topic: np.flatnonzero(right).tolist() for topic, right in question.answers.items()}


def test_a_position_is_critical_if_at_most_half_its_moves_keep_a_win():
    def critical(lead, values):
        lines = np.array([1, 1, 1, 0, 0, 0, 0], np.uint8)
        return "1-11" in Question(Board(1, 2), lines, lead, dict(enumerate(values, 3))).answers

    assert critical(0, [2, 2, -2, -2])
    assert not critical(0, [2, 2, 2, -2])
    assert not critical(0, [0, -2, -2, -2])  # a draw is no win
    assert critical(1, [0, -2, -2, -2])


def test_each_skill_is_asked_where_it_decides(played):
    assert asks(played, "1x2", [0, 1, 2, 3, 4])["free_box"] == [5]
    assert asks(played, "1x3", [0, 3])["third_side"] == [1, 2, 4, 5, 8, 9]
    two_chains = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]
    assert asks(played, "2x4", two_chains) == {}
    assert asks(played, "2x4", [*two_chains, 12, 13, 14])["double_deal"] == [16]
    assert "free_box" not in asks(played, "2x4", [*two_chains, 12, 13, 14])
    one_and_three = [0, 9, 1, 2, 6, 3, 7]
    assert asks(played, "1x4", one_and_three)["shortest_chain"] == [4, 8]


def test_the_scripted_bots_have_exactly_the_skills_they_are_made_with(shipped):
    random, easy, medium, hard = (scores(s, shipped) for s in ("random", "easy", "medium", "hard"))
    assert easy["free_box"] == pytest.approx(0.6 + 0.4 * random["free_box"], abs=1e-5)
    assert easy["third_side"] == random["third_side"] < 0.7
    assert medium["free_box"] == medium["third_side"] == hard["shortest_chain"] == 1
    assert medium["shortest_chain"] == random["shortest_chain"] < 0.5
    assert hard["double_deal"] == 0 < random["double_deal"]


@pytest.mark.slow
def test_the_shipped_set_is_full_distinct_and_true(shipped):
    marks = take_exam(load_agent("random"), shipped)
    assert [marks[band].positions for band in ("12-29", "30-35", "36-39", "40-43")] == [400] * 4
    assert min(mark.positions for mark in marks.values()) >= 200
    assert len({question.lines.tobytes() for question in shipped}) == len(shipped)
    solver = Solver()
    assert all(
        solver.move_values(q.board, q.lines) == q.moves for q in [*shipped[:2000:40], shipped[-1]]
    )


def test_exact_play_scores_full_marks_within_its_horizon(shipped):
    assert set(scores("perfect@39", shipped[:2000:20]).values()) == {1}
    shorter = scores("perfect@29", shipped[:800:8])
    assert shorter["12-29"] == 1
    assert shorter["30-35"] == scores("hard", shipped[:800:8])["30-35"] < 0.8


@pytest.mark.slow
def test_a_seed_decides_a_set_and_it_survives_saving(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        save_exam(tmp_path / name, generate_exam(Board(3, 3), 10, seed))
    save_exam(tmp_path / "d", load_exam(tmp_path / "a"))
    a, b, c, d = ((tmp_path / name).read_bytes() for name in "abcd")
    assert a == b == d != c
    assert take_exam(load_agent("hard"), load_exam(tmp_path / "a"))["12-29"].positions == 10


def test_bands_beyond_the_budget_are_left_out():
    questions = generate_exam(Board(4, 4), 4, 0, budget=2000)
    assert take_exam(load_agent("hard"), questions).keys() & {"12-29", "36-39"} == {"12-29"}


def test_format_1_still_opens(fixtures):
    marks = take_exam(load_agent("hard"), load_exam(fixtures / "exam-v1.jsonl"))
    assert (marks["12-29"].positions, marks["double_deal"].score) == (4, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_set_is_read_however_it_was_saved(tmp_path, encoding):
    other = ROW | {"rows": 2.0, "cols": 1, "lines": "1001111", "moves": {"1": 2, "2": -2}, "id": 7}
    text = f"{json.dumps(ROW)}\r\n\r\n  \r\n{json.dumps(other)}"
    (tmp_path / "set").write_bytes(text.encode(encoding))
    mark = take_exam(load_agent("random"), load_exam(tmp_path / "set"))["1-11"]
    assert (mark.positions, mark.score) == (2, 0.5)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{", "row 2: expected one JSON object"),
        ("[1]", "row 2: expected one JSON object"),
        ('{"rows": 1}', "row 2: expected a whole number for cols, got none"),
        ({"format": 2}, "row 2: it has format 2"),
        ({"lines": "111110"}, "row 2: .* has 7 lines, got 6"),
        ({"lead": 1}, "row 2: a lead of 1 is impossible"),
        ({"moves": {"5": 2}}, "row 2: in moves, '6' has no value"),
        ({"moves": {"0": 2, "5": 2, "6": 2}}, "row 2: in moves, '0' is not a free line"),
        ({"moves": {"5": 2, "6": 1e99}}, "row 2: line 6 cannot have the value"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    text = row if isinstance(row, str) else json.dumps(ROW | row)
    (tmp_path / "set").write_text(f"{json.dumps(ROW)}\n{text}\n")
    with pytest.raises(DoublecrossError, match=cause):
        load_exam(tmp_path / "set")
