import io
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from doublecross.arena.games.records import Record
from doublecross.env import Board, format_move


@pytest.fixture
def play(cli, monkeypatch):
    """Type these bytes at a game; returns what was shown, and the game's record."""

    def run(typed, *arguments):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed)))
        status, out, shown = cli("play", *arguments, "--json", "--seed", "1")
        assert status == 0
        return shown, Record.from_row(json.dumps(json.loads(out)))

    return run


@pytest.mark.parametrize("seat", ["blue", "RED"])
def test_a_whole_game(play, seat):
    typed = "\r\n".join(format_move(Board(), line) for line in range(60))
    shown, record = play(b"\xef\xbb\xbf" + typed.encode(), "--seat", seat)
    assert record.players == (("You", "Juno") if seat == "blue" else ("Juno", "You"))
    assert shown.endswith(f"Red {record.score[1]}. {record.winner.title()} wins.\n")
    assert "Your move: a1-b1\n" in shown
    assert "is already drawn" in shown


def test_a_typo_asks_again(play):
    shown, record = play(b"a1-b2\n\xff\x1b[2J\n\n" + b"x" * 5000 + b"\nstatuses\nB1 A1\n", "hard")
    assert (shown.count("Try again"), record.moves[0], len(record.moves)) == (4, 0, 2)
    assert "a1-b2 is a diagonal" in shown
    assert "\x1b" not in shown


def test_status_and_its_prefixes_read_the_board_back(play):
    shown, _ = play(b"a1b1\ns\nSTA\n status \n", "hard")
    assert shown.count("Blue to move.\nLines, in the order drawn: a1-b1, ") == 3


def test_undo_takes_back_a_line_and_the_answer_to_it(play):
    _, once = play(b"f5f6\n", "easy", "--seat", "red")
    shown, again = play(b"undo\nf5f6\nc3c4\nu\nundo\nf5f6\nquit\na6b6\n", "easy", "--seat", "red")
    assert "no line to take back" in shown
    assert (again.moves, len(once.moves)) == (once.moves, 3)


def test_a_hint_names_a_free_line_and_draws_nothing(play):
    shown, record = play(b"a1b1\nhint\n", "hard", "--board", "1x1")
    hinted = re.search(r"Orion would draw (\S+)\.", shown)[1]
    assert len(record.moves) == 2
    assert hinted in {format_move(Board(1, 1), line) for line in {0, 1, 2, 3} - {*record.moves}}


def test_a_bundles_bot_brings_its_board(play, fixtures):
    assert play(b"", f"{fixtures / 'bundle-v1'}:orion")[1].board == Board(3, 3)


@pytest.mark.parametrize(("interrupt", "status"), [(False, 0), (True, 130)])
def test_end_of_input_and_ctrl_c_leave_quietly(interrupt, status):
    command = [Path(sys.executable).with_name("doublecross"), "play", "hard"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    with subprocess.Popen(command, **pipes) as game:
        signal.signal(signal.SIGINT, usual)
        shown = b""
        while not shown.endswith(b"Your move: "):
            shown += game.stdout.read(1) or pytest.fail(shown.decode())
        game.send_signal(signal.SIGINT) if interrupt else game.stdin.close()
        assert game.wait(60) == status
        assert game.stderr.read() == b"hard is the scripted bot Hard\n"
