"""`replay`, and `analyze` on a saved game."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest

from doublecross.arena.games.records import Record
from doublecross.env import Solver
from doublecross.export.runtime import load_bundle

# Blue opens the first of two chains of four. Red takes all of it, where a double-deal wins.
GREEDY = {"rows": 2, "cols": 4, "opening": 12, "moves": [*range(12), *range(12, 22)]}


def write(*rows, encoding="utf-8"):
    text = "".join((row if isinstance(row, str) else json.dumps(row)) + "\r\n" for row in rows)
    Path("games.jsonl").write_text(text, encoding, newline="")


def test_format_1_games_open_whole(cli, fixtures):
    stored = [json.loads(row) for row in (fixtures / "games-v1.jsonl").read_text().splitlines()]
    shown = json.loads(cli("replay", fixtures / "games-v1.jsonl", "--json")[1])["games"]
    assert shown == [{"game": number} | game for number, game in enumerate(stored, 1)]
    assert {game["winner"] for game in shown} == {"blue", "red", "draw", None}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_replay_lists_games_and_shows_one_turn_by_turn(cli, encoding):
    typed = {
        "rows": 1,
        "cols": 1.0,
        "moves": ["A1-B1", "a2 b2", 2, "b1b2"],
        "red": "\x1b[2JZo\u00eb",
    }
    write("", GREEDY, "", typed, "", encoding=encoding)
    assert cli("replay", "games.jsonl")[1].splitlines() == [
        "1. Blue (Blue) against Red (Red): a draw, 4-4",
        "2. Blue (Blue) against \\x1b[2JZo\u00eb (Red): Red wins 0-1",
    ]
    shown = cli("replay", "games.jsonl", "--game", "2")[1]
    assert shown.count("to move") == 3
    assert "Red: 4. b1-b2" in shown


def test_analyze_finds_the_missed_double_deal(cli):
    write(GREEDY)
    review = json.loads(cli("analyze", "games.jsonl", "--json")[1])
    assert (review["solved_from"], review["margin"], review["decisive"]) == (13, -4, 16)
    assert review["mistakes"] == [
        {"move": 16, "seat": "red", "line": 15, "best": [16], "before": 4, "after": 0}
    ]
    assert (
        "Move 16 threw away the win: Red drew d1-d2, where e1-e2 wins by 4"
        in cli("analyze", "games.jsonl")[1]
    )


@pytest.mark.slow
def test_the_decisive_move_is_the_losers_and_the_winner_keeps_the_win_from_there(cli):
    cli("arena", "medium", "hard", "--games", "12", "--board", "3x3", "--out", "out")
    solver, found = Solver(), 0
    for game in json.loads(cli("analyze", "out", "--json")[1])["games"]:
        record, mistakes = Record.from_row(json.dumps(game)), game["mistakes"]
        assert (game["solved_from"], game["margin"]) == (1, -3)
        lost = sum((m["before"] - m["after"]) * (1 if m["seat"] == "red" else -1) for m in mistakes)
        assert game["margin"] + lost == record.score[0] - record.score[1]
        for m in (m for m in mistakes if m["move"] == game["decisive"]):
            before = record.after(m["move"] - 1).positions()
            values = solver.move_values(record.board, before.lines[0])
            assert before.lead[0] + values[m["line"]] == m["after"] < 0 < m["before"]
            assert m["seat"] != record.winner and game["review"]["turning_point"] == m["move"]
            found += 1
    assert found > 5
    assert cli("analyze", "out")[1].count("lost the game") == found


@pytest.mark.slow
def test_its_review_is_the_runtimes_and_tells_estimates_from_proofs(cli, exported):
    cli("arena", "easy", "hard", "--games", "1", "--out", "out")
    game, shown = json.loads(cli("analyze", "out", "--json")[1]), cli("analyze", "out")[1]
    assert game["review"] == asdict(load_bundle(exported).review(game["moves"]))
    assert re.search(r"% +estimate +drew", shown) and re.search(r"\d +proof ", shown)


@pytest.mark.parametrize(("seat", "is_won"), [("red", True), ("blue", False)])
def test_it_says_when_someone_resigned_a_won_game(cli, seat, is_won):
    write(GREEDY | {"moves": GREEDY["moves"][:15], "forfeit": {"seat": seat, "reason": "resigned"}})
    assert json.loads(cli("analyze", "games.jsonl", "--json")[1])["forfeited_win"] == is_won
    assert ("gave up a won game" in cli("analyze", "games.jsonl")[1]) == is_won


def test_a_review_goes_back_only_as_far_as_its_budget(cli):
    cli("arena", "medium", "hard", "--games", "1", "--out", "out")
    review = json.loads(cli("analyze", "out", "--budget", "2000", "--json")[1])
    assert 15 < review["solved_from"] < 45


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "holds 0 games|no moves were given"),
        (["{"], "JSON is broken or cut short"),
        ([GREEDY | {"format": 2}], "upgrade"),
        ([GREEDY | {"rows": 99}], "9x9"),
        ([GREEDY | {"moves": [1, 1]}], "already drawn"),
        ([GREEDY | {"moves": [22]}], "lines 0 to 21"),
        ([GREEDY | {"moves": [-1]}], "move 1"),
        ([GREEDY | {"moves": [None]}], "move 1"),
        ([GREEDY | {"opening": 23}], "opening must be"),
        ([GREEDY | {"forfeit": "red"}], "needs a seat"),
        (["x" * 70_000], "at most 10,000 characters"),
    ],
)
@pytest.mark.parametrize("command", ["replay", "analyze"])
def test_a_bad_file_is_refused(refused, command, rows, cause):
    write(*rows)
    assert re.search(cause, refused(command, "games.jsonl"))


def test_a_game_must_be_named_and_be_there(refused):
    write(GREEDY, GREEDY)
    assert "--game N" in refused("analyze", "games.jsonl", "--bot", "hard")
    assert "holds 2 games" in refused("replay", "games.jsonl", "--game", "3")
    assert "cannot read" in refused("analyze", "gone.jsonl")
