import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network.forward import policy_and_chances
from doublecross.agents.scripted import SCRIPTED
from doublecross.env import Board, Games, Positions, Solver
from doublecross.env.captures import NONE, forced_lines
from doublecross.env.solver import DRAWN
from doublecross.export.parity import varied_positions
from doublecross.parallel.threads import helper_threads
from doublecross.training.config import PPOConfig, TeacherConfig, TrainConfig
from doublecross.training.loop import run_loop
from doublecross.training.rollout import Played
from doublecross.training.run.state import Snapshot
from doublecross.training.teachers.solved import ReplayBuffer, SolvedPositions
from doublecross.training.teachers.solver import begin_solving


def games_of_medium(board, count):
    games, rng, turns = Games(board, count), np.random.default_rng(0), []
    for _ in range(board.num_lines):
        now = games.positions()
        moves = SCRIPTED["medium"].act(now, rng)
        turns.append((moves, now.lead.copy(), forced_lines(board, now.lines) != NONE))
        games.play(moves)
    return Played(board, *(np.array(column).T for column in zip(*turns, strict=True)))


def teach(played, **keys):
    job = begin_solving(played, TeacherConfig(**keys), np.random.default_rng(1))
    return SolvedPositions.joined(job.results())


def free_lines(solved):
    return (solved.lines == 0).sum(axis=1)


@pytest.mark.parametrize("size", ["1x1", "2x3", "5x5", "7x7"])
def test_solved_positions_hold_the_exact_value_of_every_move(size):
    board, solver = Board.parse(size), Solver()
    solved = teach(games_of_medium(board, 12))
    assert len(solved.lead) >= 12
    for lines, values in zip(solved.lines, solved.values, strict=True):
        taught = {line: value for line, value in enumerate(values.tolist()) if value != DRAWN}
        assert taught == solver.move_values(board, lines)


def test_beyond_its_exact_lines_a_position_says_who_wins_after_each_move():
    board, solver = Board(3, 3), Solver()
    solved = teach(games_of_medium(board, 12), exact_lines=9)
    assert (solved.exact == (free_lines(solved) <= 9)).all()
    rough = 0
    for lines, values, lead, exact in zip(
        solved.lines, solved.values, solved.lead, solved.exact, strict=True
    ):
        true, taught = np.array([*solver.move_values(board, lines).values()]), values[lines == 0]
        assert (np.sign(true + lead) == np.sign(taught + lead)).all()
        assert not exact or (true == taught).all()
        rough += (true != taught).any()
    assert rough > 10


def test_the_number_of_threads_changes_nothing():
    board = Board(2, 3)
    played = games_of_medium(board, 600)
    alone = teach(played)
    with helper_threads(3):
        np.testing.assert_equal(teach(played), alone)


def test_solved_positions_are_positions_of_the_games_with_their_leads():
    board = Board(3, 3)
    played = games_of_medium(board, 8)
    order = played.moves.argsort(axis=1)
    seen = {
        ((order[game] < move).tobytes(), lead) for (game, move), lead in np.ndenumerate(played.lead)
    }
    solved = teach(played)
    assert {*zip(map(bytes, solved.lines), solved.lead, strict=True)} < seen


def test_more_work_reaches_further_back_and_earlier_games_change_nothing():
    board = Board(5, 5)
    played = games_of_medium(board, 32)
    first, again = teach(played, work=20_000), teach(played, work=20_000)
    np.testing.assert_equal(first, again)
    hasty = teach(played, work=100)
    assert free_lines(first).max() >= free_lines(hasty).max() + 3


def test_memory_keeps_the_newest_positions_and_draws_them_by_weight():
    def numbered(*leads):
        values = np.zeros((len(leads), 4), np.int8)
        return SolvedPositions(values, np.int8(leads), np.float32(leads), np.bool_(leads))

    kept = ReplayBuffer(SolvedPositions.none(Board(1, 1)))
    for lead in range(40):
        kept.extend(numbered(lead), most=9)
        assert kept.latest.lead.tolist() == [*range(lead + 1)][-9:]
    kept.extend(numbered(9, 1, 0, 3), most=3)
    assert kept.latest.lead.tolist() == [1, 0, 3]
    for focus, shares in (1, [0, 0.25, 0, 0.75]), (0, [1 / 3, 1 / 3, 0, 1 / 3]):
        drawn = kept.latest.lead[kept.draw(4000, np.random.default_rng(0), focus)]
        assert np.bincount(drawn) / 4000 == pytest.approx(shares, abs=0.02)


def test_a_run_comes_to_study_most_the_positions_that_it_gets_wrong(tiny, tmp_path):
    board, teacher = Board(3, 3), TeacherConfig(lessons_per_move=20)
    run_loop(tiny(tmp_path, board=board, steps=2000, teacher=teacher))
    solved = Snapshot.load(tmp_path / "state.safetensors").solved[board].rows(slice(100))
    outcomes = np.where(solved.lines, -2, np.sign(solved.lead[:, None] + solved.values.astype(int)))
    can_slip = ((outcomes < outcomes.max(axis=1, keepdims=True)) & (solved.lines == 0)).any(axis=1)
    assert solved.weight[~can_slip] == pytest.approx(0.3, abs=1e-5)
    assert solved.weight[can_slip].mean() > 0.5


@pytest.mark.parametrize("size", ["2x2", "3x4"])
def test_a_forced_line_is_always_a_best_one(size):
    board, solver = Board.parse(size), Solver()
    lines = varied_positions(board, 1500).lines
    lines = lines[(lines == 0).sum(axis=1) <= 22]
    forced = forced_lines(board, lines)
    assert 0.1 < (forced != NONE).mean() < 0.9
    for drawn, line in zip(lines[forced != NONE], forced[forced != NONE], strict=True):
        assert line in solver.best_lines(board, drawn)


@pytest.mark.slow
def test_the_teacher_improves_exact_play_and_can_be_switched_off(tmp_path):
    board, solver = Board(3, 3), Solver()
    varied = varied_positions(board, 1500)
    late = np.isin((varied.lines == 0).sum(axis=1), range(8, 17))
    positions = Positions(3, 3, varied.lines[late], varied.lead[late])
    best = [solver.best_lines(board, lines) for lines in positions.lines]
    errors = {}
    for enabled in (False, True):
        run, teacher = tmp_path / str(enabled), TeacherConfig(enabled)
        ppo = PPOConfig(games=32, minibatch=128, learning_rate=8e-3)  # it has only 30 updates
        run_loop(
            TrainConfig(str(run), board=board, steps=20_000, threads=1, teacher=teacher, ppo=ppo)
        )
        solved = Snapshot.load(run / "state.safetensors").solved
        assert any(len(each.lead) for each in solved.values()) == enabled
        policy = load_agent(f"{run},temperature=0").probabilities(positions)
        errors[enabled] = 1 - np.mean([p[b].sum() for p, b in zip(policy, best, strict=True)])
    assert errors[True] < 0.7 * errors[False]

    won = positions.lead + [solver.value(board, lines) for lines in positions.lines] > 0
    _, chances = policy_and_chances(load_agent(str(run)).evaluate, positions)
    assert np.mean((chances > 0.5) == won) > max(won.mean(), 1 - won.mean()) + 0.1
