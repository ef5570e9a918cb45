import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network import tree
from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.searcher import SearchingAgent
from doublecross.agents.scripted import SCRIPTED
from doublecross.arena import load_exam, play_match, take_exam
from doublecross.env import Board, DoublecrossError, Games, Solver
from doublecross.env.forced import next_choices


def reached(board, moves, count, seed=0):
    games, rng = Games(board, count), np.random.default_rng(seed)
    for _ in range(moves):
        games.play(SCRIPTED["medium"].act(games.positions(), rng))
    return games


def test_within_the_solvers_reach_even_an_untrained_network_keeps_every_win(noisy_weights):
    questions = [q for q in load_exam() if "30-35" in q.answers][:40]
    blind = NeuralAgent(noisy_weights(), 0.3)
    assert take_exam(blind, questions)["30-35"].score < 0.5
    assert take_exam(SearchingAgent(blind, 64), questions)["30-35"].score == 1


def test_the_tree_alone_finds_wins_that_the_policy_misses(monkeypatch):
    monkeypatch.setattr(tree, "WORK_PER_EVALUATION", 0)
    questions = [q for q in load_exam() if "30-35" in q.answers][:40]
    plain, searching = (take_exam(load_agent(s), questions) for s in ("lyra", "lyra,search=24"))
    assert searching["30-35"].score > plain["30-35"].score + 0.05


def test_it_evaluates_no_more_positions_than_it_is_allowed(monkeypatch):
    sizes, policy_and_chances = [], tree.policy_and_chances
    monkeypatch.setattr(
        tree, "policy_and_chances", lambda n, p: sizes.append(len(p)) or policy_and_chances(n, p)
    )
    load_agent("lyra,search=40").probabilities(reached(Board(), 6, 1).positions())
    assert 30 <= sum(sizes) <= 40 and len(sizes) <= 6


def test_a_position_gets_the_same_answer_whatever_was_searched_before():
    games, agent = reached(Board(), 21, 6), load_agent("lyra,search=8")
    together = agent.probabilities(games.positions())
    alone = [agent.probabilities(games.positions(np.array([n])))[0] for n in range(5, -1, -1)]
    assert (together == alone[::-1]).all()


@pytest.mark.parametrize("board", [Board(1, 1), Board(2, 2), Board(3, 3)])
def test_from_the_first_move_of_a_small_board_it_does_as_well_as_can_be(board):
    best = play_match(load_agent("juno,search=256"), load_agent("perfect@24"), games=2, board=board)
    assert best.wins >= 1


def test_estimates_that_are_proofs_agree_with_the_solver():
    positions = reached(Board(), 30, 5, seed=3).positions()
    for lines, lead in zip(positions.lines, positions.lead.tolist(), strict=True):
        exact = Solver().move_values(Board(), lines)
        wins = load_agent("juno,search=256").estimate(Board(), lines, lead)
        assert wins.keys() == exact.keys()
        assert all(win == (lead + exact[line] > 0) for line, win in wins.items() if win in (0, 1))
        assert next(iter(wins.values())) == (lead + max(exact.values()) > 0)


def test_playing_on_through_forced_captures_keeps_a_lines_value():
    board, solver = Board(4, 4), Solver()
    for moves in range(18, 38, 3):
        positions = reached(board, moves, 8, seed=moves).positions()
        for lines, lead in zip(positions.lines, positions.lead.tolist(), strict=True):
            values = solver.move_values(board, lines)
            many = np.tile(lines, (len(values), 1)), np.full(len(values), lead)
            after = next_choices(board, *many, np.array(list(values)))
            for value, then, their_lead, same in zip(values.values(), *after, strict=True):
                assert (their_lead + solver.value(board, then)) * (
                    1 if same else -1
                ) == lead + value


def test_a_spec_takes_both_options_in_either_order():
    first, second = map(
        load_agent, ["juno,search=8,temperature=0", "JUNO, temperature=0, Search=8"]
    )
    assert first.fingerprint == second.fingerprint != load_agent("juno,search=9").fingerprint
    assert (first.evaluations, first.temperature) == (8, 0)
    assert load_agent("juno,search=0").fingerprint == load_agent("juno").fingerprint


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("hard,search=8", "only a checkpoint or a ladder's bot can search"),
        ("juno,search=many", "from 0 to 100000, got 'many'"),
        ("juno,search=100001", "from 0 to 100000"),
        ("juno,search=2,search=4", "search only once"),
    ],
)
def test_a_search_that_cannot_be_is_refused(spec, cause):
    with pytest.raises(DoublecrossError, match=cause):
        load_agent(spec)


def test_no_ladder_or_bundle_takes_a_bot_that_searches(cli):
    for command in (
        ["ladder", "--from", "shipped", "--out", "out", "--replace", "orion=orion,search=8"],
        ["export", "orion,search=8", "--out", "out"],
    ):
        status, _, err = cli(*command)
        assert status == 2 and "searching 8 positions" in err.splitlines()[-1]
