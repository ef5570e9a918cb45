"""What the coach proves is true, whatever its network believes."""

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.careless import CARELESS
from doublecross.arena.matches.blocks import Match
from doublecross.core import slips
from doublecross.core.coach import Coach
from doublecross.core.rules import is_forced, on_offer, play, replay
from doublecross.env import Board, Solver, parse_moves


def deluded(lines, lead):
    """It is sure that the mover wins, and likes the last lines best."""
    return np.broadcast_to(np.arange(lines.shape[1]), lines.shape) / 4, np.ones(len(lines))


def games_on(board, count):
    return Match(CARELESS, load_agent("hard"), count, board, 1).play(0).moves.tolist()


@pytest.mark.slow
@pytest.mark.parametrize(("size", "work"), [("3x3", 10**6), ("4x4", 3000), ("5x5", 20_000)])
def test_a_reviews_proofs_are_the_solvers(size, work):
    board, solver, certain = Board.parse(size), Solver(), 0
    for lines in games_on(board, 10):
        review, positions = Coach(board, deluded, work).review(lines), replay(board, lines)
        for move, position in zip(review.moves, positions, strict=False):
            assert move.exact == (move.move >= review.solved_from)
            assert bool(move.slip) == bool(move.better)
            if not move.exact:
                assert move.cost is move.margin is None
                if move.before in (0, 1):
                    margin = position.lead + solver.value(board, position.lines)
                    assert move.before == (margin > 0)
                continue
            values = solver.move_values(board, position.lines)
            most = max(values.values())
            assert (values[move.best], move.cost) == (most, most - values[move.line])
            assert move.margin == position.lead + values[move.line]
            assert move.after == (np.sign(move.margin) + 1) / 2
            assert bool(move.slip) == (move.cost > 0)
            for line in move.better or ():
                assert line in solver.best_lines(board, position.lines)
                position = play(board, position, line)[0]
        if review.turning_point:
            turning, *later = review.moves[review.turning_point - 1 :]
            assert turning.slip and review.certain == turning.exact
            assert not any(m.before >= 0.5 for m in later if m.exact and m.seat == turning.seat)
            certain += review.certain
    assert certain and (review.solved_from == 1) == (size == "3x3")


def test_beyond_the_solver_nothing_is_stated_as_a_fact():
    coach, lines = Coach(Board(), deluded), games_on(Board(), 1)[0][:5]
    review, position = coach.review(lines), replay(Board(), lines)[-1]
    assert (review.solved_from, review.certain) == (None, False)
    assert all(0 < move.before < 1 and 0 < move.after < 1 for move in review.moves)
    found = [coach.evaluate(position), *coach.analyze(position).lines]
    assert len(found) == 56 and all(0 < e.win < 1 and not e.exact and not e.margin for e in found)


@pytest.mark.parametrize("work", [1, 2000, 10**6])
def test_what_an_analysis_proves_is_true_however_little_work_it_has(work):
    for lines in games_on(Board(), 4):
        position, coach = replay(Board(), lines)[27], Coach(Board(), deluded, work)
        values, found = Solver().move_values(Board(), position.lines), coach.analyze(position).lines
        assert sorted(each.line for each in found) == [*values]
        assert [e.win for e in found] == sorted((e.win for e in found), reverse=True)
        assert any(each.exact for each in found)
        for each in found:
            margin = position.lead + values[each.line]
            assert each.margin in (None, margin) and (not each.exact or each.win == (margin > 0))
        seen = coach.evaluate(position)
        assert seen.exact and seen.win == (position.lead + max(values.values()) > 0)
        assert seen.win == (position.lead + values[seen.best] > 0)


@pytest.mark.parametrize(
    ("drawn", "line", "best", "costly", "cause"),
    [
        ("a1-b1 a2-b2 a1-a2", "c3-d3", "b1-b2", True, "passed over a box"),
        ("a1-b1 a2-b2", "a1-a2", "c3-d3", True, "drew a third side"),
        ("a1b1 b1c1 a2b2 b2c2 c3d3 d2d3", "a1-a2", "c2-d2", True, slips.LONGER_CHAIN),
        ("a1b1 b1c1 a2b2 b2c2 a1a2", "b1-b2", "c1-c2", True, "took all where a double-deal wins"),
        ("a1b1 b1c1 a2b2 b2c2 a1a2", "b1-b2", "c1-c2", False, slips.TOOK_TOO_MANY),
        ("a1-b1", "b1-c1", "c3-d3", True, "lost the fight for control"),
        ("a1-b1", "b1-c1", "c3-d3", False, "left itself a worse ending"),
    ],
)
def test_a_slips_cause(drawn, line, best, costly, cause):
    board = Board(2, 3)
    *lines, line, best = parse_moves(board, f"{drawn} {line} {best}")
    assert slips.cause(board, replay(board, lines)[-1], line, best, costly, True) == cause


def test_after_a_lost_fight_the_better_play_goes_on_to_a_long_chain():
    board, seen = Board(3, 3), 0
    for lines in games_on(board, 20):
        for move in Coach(board, deluded).review(lines).moves:
            if move.slip == slips.CONTROL:
                positions = replay(board, lines[: move.move - 1] + move.better)[move.move :]
                is_over = positions[-1].lines.all()
                assert is_over or any(on_offer(board, each.lines) >= 3 for each in positions)
                seen += not is_over
    assert seen >= 5


def test_a_forced_capture_is_always_among_the_best():
    board, solver, seen = Board(3, 4), Solver(), set()
    for lines in games_on(board, 30):
        for position in replay(board, lines)[14:-1]:
            best = solver.best_lines(board, position.lines)
            for line in np.flatnonzero(position.lines == 0).tolist():
                captures = play(board, position, line)[1] > 0
                seen.add((captures, is_forced(board, position.lines, line), line in best))
    assert {(captures, best) for captures, forced, best in seen if forced} == {(True, True)}
    assert (True, False, False) in seen
