import io
import json

import pytest

DOUBLE_DEAL = "1" * 15 + "0" * 7  # on 2x4: two rows of four, and two boxes left of the first


def analyze(cli, *arguments):
    status, out, _ = cli("analyze", *arguments, "--json")
    assert status == 0
    return json.loads(out)


def test_json_gives_the_value_the_best_lines_and_every_move(cli):
    result = analyze(cli, "0" * 12, "--board", "2x2")
    assert (result["value"], result["best"]) == (2, [0, 1, 4, 5, 6, 8, 9, 11])
    assert result["moves"] == {str(x): 2 if x in result["best"] else 0 for x in range(12)}
    assert (result["lead"], result["winner"], result["margin"]) == (0, "mover", 2)


@pytest.mark.parametrize(
    "typed",
    [
        ["a1-b1", "a2-b2", "a1-a2", "b1-b2"],
        ["A1B1, B2 A2; a1,a2\r\nb1\N{EN DASH}b2."],
        ["1. a1-b1 2. a2-b2 3) a1 a2 4: b1 - b2"],
        ["\ufeff0 2 4 5\n"],
        ["[0, 2, 4, 5]"],
        ['["a1-b1", "a2-b2", "a1-a2", "b1-b2"]'],
    ],
)
def test_moves_are_read_as_people_type_them(cli, typed):
    result = analyze(cli, *typed, "--board", "1x2")
    assert (result["lines"], result["mover"], result["lead"]) == ("1010110", "red", 1)
    assert (result["value"], result["winner"]) == (1, "mover")


@pytest.mark.parametrize("typed", ["1010110", "1010 110\n", "1,0,1,0,1,1,0", "-"])
def test_a_position_string_leaves_the_winner_open_once_a_box_is_claimed(cli, monkeypatch, typed):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbf1010110\r\n")))
    result = analyze(cli, typed, "--board", "1x2")
    assert (result["lines"], result["value"], result["winner"]) == ("1010110", 1, None)


@pytest.mark.parametrize(("lead", "winner"), [("2", "mover"), ("-2", "draw")])
def test_the_lead_decides_who_wins(cli, lead, winner):
    assert analyze(cli, DOUBLE_DEAL, "--board", "2x4", "--lead", lead)["winner"] == winner


def test_text_shows_the_board_the_chains_and_a_bot_beside_the_truth(cli):
    status, out, err = cli("analyze", DOUBLE_DEAL, "--board", "2x4", "--lead=2", "--bot", "hard")
    rows = [row.split() for row in out.splitlines()]
    assert status == 0
    assert "| # | # |" in out
    assert "Chain of 4: a2 b2 c2 d2\nOpen chain of 2: c1 d1\n" in out
    assert "the mover wins by 4" in out
    assert ["e1-e2", "16", "+2", "wins", "0.0%", "best"] in rows
    assert ["d1-d2", "15", "-2", "draws", "100.0%"] in rows
    assert "hard is the scripted bot Hard" in err


def test_a_guessed_lead_is_said_and_decides_no_winner(cli):
    _, out, err = cli("analyze", DOUBLE_DEAL, "--board", "2x4", "--bot", "juno", "--json")
    assert "told of a lead of 0" in err
    assert json.loads(out)["winner"] is None
    assert sum(json.loads(out)["bot"]["probabilities"].values()) == pytest.approx(1, abs=1e-4)


def test_a_finished_game_has_no_moves(cli):
    result = analyze(cli, "0 1 2 3", "--board", "1x1", "--bot", "hard")
    assert (result["value"], result["best"], result["moves"]) == (0, [], {})
    assert "Red wins" in cli("analyze", "0 1 2 3", "--board", "1x1")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("0" * 59, "has 60 lines, got 59"),
        ("010", "has 60 lines, got 3"),
        ("0" * 30 + "x" + "0" * 29, "only 0 and 1, got 'x' for line 30"),
        ("2" + "0" * 59, "only 0 and 1, got '2' for line 0"),
        ("a1-b1 a1-b2", "move 2: a1-b2 is a diagonal"),
        ("a1-b1 c1-d1 B1-A1", "move 3: a1-b1 is already drawn, by move 1"),
        ("a1-b1 oops", "move 2: expected a move that names two dots, as in a1-b1, got 'oops'"),
        ("a1-b1 c1", "move 2: expected a move"),
        ("a1-b1 g1-g2", "there is no dot g1"),
        ("3 60", "lines 0 to 59, got 60"),
        ("0" * 60, "60 free lines, is beyond the solver's budget"),
        ("empty", "raise --budget"),
        ("empty --board 3x3 --budget 100", "budget of 100 searched positions"),
        ("empty --board 6x6", "at most 64 free lines, and this position has 84"),
        ("1010110 --board 1x2 --lead 2", "it is odd, from -1 to 1"),
        ("0 2 4 5 --board 1x2 --lead -1", "these moves give a lead of 1"),
        ("empty --board 1x1 --bot nobody", "unknown agent"),
        ("a1b1 " * 3000, "at most 10,000 characters"),
        ("", "POSITION"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_input_gets_one_line(refused, arguments, cause):
    assert cause in refused("analyze", *arguments.split())


def test_beyond_the_solver_a_bot_gives_estimates_that_are_marked_as_such(cli, refused):
    status, out, _ = cli("analyze", "a1-b1", "--bot", "lyra,search=16", "--json")
    result = json.loads(out)
    assert (status, result["estimate"]) == (0, True)
    assert result["value"] is result["moves"] is result["winner"] is None
    assert len(result["wins"]) == 59 and all(0 < win < 1 for win in result["wins"].values())
    assert str(result["best"][0]) in result["wins"]
    assert "that Red wins are lyra's estimates" in cli("analyze", "a1-b1", "--bot", "lyra")[1]
    assert "an estimate with --bot orion" in refused("analyze", "a1-b1", "--bot", "hard")
    assert not json.loads(cli("analyze", "0", "--board", "2x2", "--json")[1])["estimate"]
