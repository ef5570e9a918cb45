import json
import re
from pathlib import Path

import pytest

from doublecross.agents.scripted import SCRIPTED
from doublecross.arena.games.text import read_moves
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board, Games, parse_moves


def written(board, lines):
    game, turns = Games(board), []
    for line in lines:
        (row, col), (end, _) = board.dots(line)
        if not turns or turns[-1][0] != "br"[game.mover[0]]:
            turns.append(["br"[game.mover[0]], ""])
        turns[-1][1] += "hv"[end - row] + "abcdef"[row] + "abcdef"[col]
        game.play(line)
    return "".join(f";{seat}[{turn}]" for seat, turn in turns)


def test_the_letters_are_a_row_and_then_a_column():
    moves = read_moves(";b[hab];r[vcf]\r\n;B[HFA]", Board()).moves
    assert moves == parse_moves(Board(), "b1c1 f3f4 a6b6")


def test_a_file_of_records_gives_its_games_names_and_resignations(cli):
    board = Board(3, 3)
    games = Match(SCRIPTED["hard"], SCRIPTED["easy"], 2, board, 0).play(0).moves.tolist()
    head = r"(;FF[4]EV[a cup (round 1)]PB[A \] B]PW[Zo\u00eb]SZ[3]".replace("\\u00eb", "\u00eb")
    records = [
        written(board, games[0]),
        ";b[haa];b[hab]",
        written(board, games[1][:3]) + ";r[resign]",
    ]
    Path("games.txt").write_text("\r\n\r\n".join(f"{head}{each})" for each in records), "utf-8-sig")
    _, out, err = cli("replay", "games.txt", "--json")
    first, last = json.loads(out)["games"]
    assert (first["moves"], first["blue"], first["red"]) == (games[0], "A ] B", "Zo\u00eb")
    assert (last["game"], last["winner"], last["forfeit"]["reason"]) == (3, "blue", "resigned")
    assert "left out game 2: turn 2: hab is not Blue's to draw" in err
    assert json.loads(cli("analyze", "games.txt", "--game", 1, "--json")[1])["moves"] == games[0]
    typed = cli("analyze", written(board, games[0][:15]), "--board", "3x3")
    assert typed == cli("analyze", *games[0][:15], "--board", "3x3")


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ("(;FF[4]SZ[5];b[haa];r[hab](;b[hac];r[had])(;b[hae]))", [[0, 1, 2, 3]]),
        (
            "(;b[haa]\n(;r[hab]C[(;so\\])] (;b[hac]) (;b[had]))\n(;r[hae]))(;b[hab])",
            [[0, 1, 2], [1]],
        ),
        (";b[haa](;r[hab])(;r[hac])", [[0, 1]]),
        ("(;SZ[5];b[haa]\n(;SZ[5];b[hab](;r[hac])(;r[had]))", [[0], [1, 2]]),
    ],
)
def test_a_game_with_variations_is_its_main_line(cli, text, games):
    Path("games.sgf").write_text(text)
    _, out, err = cli("replay", "games.sgf", "--json")
    assert [each["moves"] for each in json.loads(out)["games"]] == games
    assert "left out" not in err
    if len(games) == 1:
        assert read_moves(text, Board()).moves == games[0]


def test_a_remark_in_parentheses_does_not_cut_a_game_short(refused):
    Path("game.sgf").write_text("(;SZ[5];b[haa] (good) ;r[hab])")
    assert "got 'good'" in refused("replay", "game.sgf")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (";b[haf]", "turn 1: haf is not on the 5x5 board"),
        (";b[haahab]", "hab is not Blue's to draw"),
        (";b[haa];r[haa]", "turn 2: .*already drawn"),
        (";b[haa];r[hb]", "expected lines such as hdb"),
        (";b[haa];r[hb", "expected a turn"),
        ("(;SZ[3];b[haa])", "for --board 3x3"),
        ("(;AB[hab];b[haa])", "sets up a position"),
    ],
)
def test_a_record_that_breaks_the_rules_is_refused(refused, text, cause):
    assert re.search(cause, refused("analyze", text, "--board", "5x5"))


@pytest.mark.parametrize("title", ["", "Little Golem\nGames of Ann\n(dots and boxes)\n\n"])
def test_the_sites_own_downloads_give_every_game_and_how_it_ended(cli, title):
    board = Board(3, 3)
    [whole] = Match(SCRIPTED["hard"], SCRIPTED["easy"], 1, board, 0).play(0).moves.tolist()
    tags = (
        '[Event "Tournament dots.ch.1"]\n[Size "3"]\n[Round "1"]\n[Yellow "Zo\xeb (A)"]\n'
        '[YellowId "1"]\n[Red "Bo"]\n[RedId "2"]\n[Result "{}"]\n\n{}\n'
    )
    begun = written(board, whole[:3])
    games = [
        ("1-0", written(board, whole) + "\n"),
        ("1-0", begun + ";r[resign]\n"),
        ("0-1", ""),
        ("0-1", begun + " 0-1\n"),
        ("*", begun + "\n"),
    ]
    text = title + "".join(tags.format(*game) for game in games)
    Path("games.txt").write_text(text, "utf-8", newline="\r\n")
    status, out, err = cli("replay", "games.txt", "--json")
    read = json.loads(out)["games"]
    assert (status, err) == (0, "")
    assert {(each["rows"], each["blue"], each["red"]) for each in read} == {(3, "Zo\xeb (A)", "Bo")}
    assert [each["moves"] for each in read] == [whole, whole[:3], [], whole[:3], whole[:3]]
    assert [each["winner"] for each in read[1:]] == ["blue", "red", "red", None]
    assert ["forfeit" in each for each in read] == [False, True, True, True, False]
    assert json.loads(cli("analyze", "games.txt", "--game", 1, "--json")[1])["moves"] == whole
