import json
from pathlib import Path

import pytest

from doublecross.env import Board, format_move

WHOLE = [0, 1, 2, 3, 4, 5, 6, 9, 8, 11, 7, 10]  # on 2x2, Blue takes two boxes and then two more


def dots(lines):
    return " ".join(format_move(Board(2, 2), line) for line in lines)


def replayed(cli, text, *flags):
    Path("game.txt").write_text(text, "utf-8")
    status, out, err = cli("replay", "game.txt", "--json", *flags)
    assert status == 0, err
    return json.loads(out)["games"][0]


@pytest.mark.parametrize("moves", [dots(WHOLE), " ".join(map(str, WHOLE))])
@pytest.mark.parametrize(
    "form",
    [
        "Ann against Bob, round 2 (2026-12-29)\n\n{}",
        "Game 3\n======\nMoves: {}\n",
        "# from the club, 1 2 3\n{}  # a1-b1 was better\n",
        "{} 1-0",
        "{}\n\nBlue wins 4\N{EN DASH}0\n",
        "{}\nResult: 4:0",
    ],
)
def test_a_title_comments_and_a_result_change_no_move(cli, moves, form):
    clean = replayed(cli, moves, "--board", "2x2")
    assert replayed(cli, form.replace("{}", moves), "--board", "2x2") == clean
    assert json.loads(cli("analyze", "game.txt", "--board", "2x2", "--json")[1])["moves"] == WHOLE


@pytest.mark.parametrize(
    ("ending", "winner"), [("1-0", "blue"), ("0-1", "red"), ("Blue resigns", "red"), ("*", None)]
)
def test_a_result_ends_a_game_that_its_moves_leave_open(cli, ending, winner):
    assert replayed(cli, f"a1-b1 b1-c1\n{ending}")["winner"] == winner


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{dots(WHOLE)} 0-1", "the moves give Blue 4, Red 0"),
        ("opening a1-b1\nb1-c1", "move 1"),
        ("first 0 1\n2 3", "move 1"),
        ("a1-b1 oops b1-c1 1-0", "move 2"),
        ("a1-b1\nb1-cc1", "move 2"),
        ("a1-b1 then draw b1-c1", "move 2"),
    ],
)
def test_no_move_is_taken_for_a_title_or_a_result(refused, text, cause):
    Path("game.txt").write_text(text)
    assert cause in refused("replay", "game.txt", "--board", "2x2")


@pytest.mark.parametrize("command", ["analyze", "replay"])
@pytest.mark.parametrize(
    "text", [dots(WHOLE), " ".join(map(str, WHOLE)), "Our 2x2 game\na1-b1"], ids=range(3)
)
def test_the_board_is_not_assumed_where_the_game_is_plainly_on_another(refused, command, text):
    Path("game.txt").write_text(text)
    assert "give --board 2x2, or else --board 5x5" in refused(command, "game.txt")


def test_an_assumed_board_is_named(cli):
    Path("game.txt").write_text("a1-b1 a1-a2 b1-b2 a2-b2")
    assert "Assumed the 5x5 board" in cli("replay", "game.txt")[2]
    assert cli("replay", "game.txt", "--board", "5x5")[2] == ""


def test_a_bot_is_asked_about_an_unfinished_record_as_about_its_moves(cli, refused):
    rows = [{"rows": 2, "cols": 2, "moves": moves} for moves in (WHOLE, WHOLE[:5])]
    Path("games.jsonl").write_text("\n".join(map(json.dumps, rows)))
    flags = "--bot", "orion", "--json"
    typed = cli("analyze", dots(WHOLE[:5]), "--board", "2x2", *flags)
    assert cli("analyze", "games.jsonl", "--game", 2, *flags) == typed and typed[0] == 0
    assert "this game is over" in refused("analyze", "games.jsonl", "--game", 1, *flags)


def test_a_bot_is_asked_on_its_own_board(cli, make_run):
    found = json.loads(cli("analyze", "a1-b1", "--bot", make_run(), "--json")[1])
    assert found["board"] == {"rows": 2, "cols": 2}
