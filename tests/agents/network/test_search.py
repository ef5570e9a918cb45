import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network import agent as agent_module
from doublecross.agents.network.agent import NeuralAgent, SearchingAgent
from doublecross.agents.scripted import SCRIPTED
from doublecross.arena import load_exam, play_match, take_exam
from doublecross.env import Board, DoublecrossError, Games, Positions, Solver
from doublecross.env.captures import next_choices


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


def test_beyond_a_proof_it_still_finds_wins_that_the_policy_misses():
    questions = [q for q in load_exam() if "40-43" in q.answers][:60]
    plain, searching = (take_exam(load_agent(s), questions) for s in ("rigel", "rigel,search=24"))
    assert searching["40-43"].score > plain["40-43"].score + 0.05


def test_in_a_lost_position_it_draws_the_line_that_the_network_would_answer_wrongly():
    board, solver, positions = Board(), Solver(), reached(Board(), 27, 60).positions()
    lost = [
        n
        for n, lines in enumerate(positions.lines)
        if positions.lead[n] + solver.value(board, lines) < 0
    ]
    lines, lead, lyra = positions.lines[lost], positions.lead[lost], load_agent("lyra")

    def recovered(agent):
        position = lines, lead
        for player in agent, lyra:
            chosen = player.probabilities(Positions(5, 5, *position)).argmax(axis=1)
            *position, same = next_choices(board, *position, chosen)
        margins = position[1] + [solver.value(board, each) for each in position[0]]
        return (np.where(same, -margins, margins) > 0).sum()

    assert recovered(load_agent("lyra,search=128")) >= recovered(lyra) + 5


def test_it_evaluates_no_more_positions_than_it_is_allowed(monkeypatch):
    sizes, policy_and_chances = [], agent_module.policy_and_chances
    monkeypatch.setattr(
        agent_module,
        "policy_and_chances",
        lambda n, p: sizes.append(len(p)) or policy_and_chances(n, p),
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
        ("hard,search=8", "only a single network can search"),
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
