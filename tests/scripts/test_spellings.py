"""A game in any spelling is read as that game, or refused. It is never read as another."""

import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doublecross.agents.runs import checkpoint_path
from doublecross.arena.games.files import open_games
from doublecross.env import Board, DoublecrossError, format_move, parse_moves
from doublecross.scripts.output.tables import stream_json

BOARDS = [Board(1, 1), Board(2, 2), Board(2, 3), Board(5, 5), Board(9, 9)]
NAMES = ["{0}-{1}", "{1}-{0}", "{0}{1}", "{0} {1}", "{0},{1}", "{0} \N{EN DASH} {1}"]


@st.composite
def games(draw):
    board = draw(st.sampled_from(BOARDS))
    lines = draw(st.permutations(range(board.num_lines)))
    return board, lines[: draw(st.integers(1, min(board.num_lines, 40)))]


@st.composite
def texts(draw):
    """A game, one way to write it, and whether that way must be understood."""
    board, lines = draw(games())
    name = draw(st.sampled_from([None, *NAMES]))
    words = [name.format(*format_move(board, n).split("-")) if name else str(n) for n in lines]
    between = draw(st.sampled_from([" ", ", ", ";", "\t", "\n", "\r\n", "\r\n\r\n"]))
    count = draw(st.sampled_from(["", "{}. ", "{}) ", "{}: ", "{}.", "{} ", "{}\t", "{},"]))
    first, per_turn = draw(st.sampled_from([(1, 1), (1, 1), (1, 2), (0, 1)]))
    bare = count[2:] in (" ", "\t", ",")
    if bare and not name and (len(lines) <= per_turn or "\n" not in between):
        count = ""  # it would be, letter for letter, the plain spelling of another game
    turns = [" ".join(words[n : n + per_turn]) for n in range(0, len(words), per_turn)]
    text = between.join(count.format(n) + turn for n, turn in enumerate(turns, first))
    text = draw(st.sampled_from(["{}", "\ufeff{}\r\n", "[{}]", "{}."])).format(text)
    plain = not count and per_turn == 1
    clear = plain or count[3:] == " " or (name and bare and first == 1 and len(turns) > 1)
    return board, lines, draw(st.sampled_from([str, str.upper]))(text), clear


@pytest.mark.slow
@settings(max_examples=1500)
@given(texts())
def test_a_list_of_moves_is_the_same_game_or_is_refused(case):
    board, lines, text, clear = case
    try:
        assert parse_moves(board, text) == lines
    except DoublecrossError:
        assert not clear


FILES = [
    lambda records: "\n\n".join(map(json.dumps, records)),
    lambda records: "Our games\n" + "\n".join(map(json.dumps, records)),
    lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
    json.dumps,
    lambda records: json.dumps(records, indent=2),
    lambda records: json.dumps({"games": records}),
    lambda records: json.dumps({"games": records}, indent=1),
]


@settings(max_examples=150)
@given(
    st.lists(games(), min_size=1, max_size=3),
    st.sampled_from(FILES),
    st.sampled_from([lambda board, line: line, lambda board, line: float(line), format_move]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_file_of_records_is_the_same_games(tmp_path_factory, played, form, move, encoding, end):
    records = [
        {"rows": board.rows, "cols": board.cols, "moves": [move(board, n) for n in lines]}
        for board, lines in played
    ]
    path = tmp_path_factory.getbasetemp() / "spelled.json"
    path.write_text(form(records), encoding, newline=end)
    with open_games(str(path)) as file:
        assert [(game.board, game.moves) for _, game in file.games(Board())] == played


@pytest.fixture
def piped(monkeypatch):
    return lambda text: monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode()))
    )


@pytest.mark.parametrize("moves", [[[0, 1], [2, 3]], [1.5], [True], ["0 1", 2]])
def test_a_records_item_is_one_move(refused, tmp_path, moves):
    (tmp_path / "game.json").write_text(json.dumps({"rows": 2, "cols": 2, "moves": moves}))
    assert "move 1: each item must be one move" in refused("replay", "game.json")


@pytest.mark.parametrize("nothing", ["", " \r\n", "[]"])
def test_no_input_is_not_the_empty_board(refused, piped, nothing):
    piped(nothing)
    assert "no position and no moves" in refused("analyze", "-", "--board", "2x2")
    assert "no position and no moves" in refused("analyze", nothing, "--board", "2x2")


def test_whatever_a_command_prints_as_a_game_is_read_back(cli, piped):
    piped("".join(f"{format_move(Board(2, 3), line)}\n" for line in range(17)))
    printed = {"play": cli("play", "hard", "--board", "2x3", "--json")[1]}
    moves = json.loads(printed["play"])["moves"]
    Path("game").write_text(printed["play"])
    printed["list"] = cli("replay", "game", "--json")[1]
    printed["turns"] = cli("replay", "game")[1]
    printed["review"] = cli("analyze", "game", "--json")[1]
    assert len(moves) == 17
    for text in printed.values():
        Path("again.txt").write_text(text)
        assert json.loads(cli("analyze", "again.txt", "--json")[1])["moves"] == moves
        piped(text)
        assert json.loads(cli("replay", "-", "--json")[1])["games"][0]["moves"] == moves
        piped(text)
        assert json.loads(cli("analyze", "-", "--json")[1])["moves"] == moves


def test_a_text_file_of_moves_is_a_position_or_once_it_is_over_a_game(cli, refused):
    Path("moves.txt").write_text("1. a1-b1\r\n2. a2-b2\r\n", "utf-8-sig")
    board = "--board", "2x2", "--json"
    assert cli("analyze", "moves.txt", *board) == cli("analyze", "0", "2", *board)
    assert json.loads(cli("replay", "moves.txt", *board)[1])["games"][0]["moves"] == [0, 2]
    Path("moves.txt").write_text(" ".join(map(str, range(12))))
    assert "mistakes" in json.loads(cli("analyze", "moves.txt", *board)[1])
    assert "cannot read the game record lost.txt" in refused("analyze", "lost.txt")


def test_a_bad_game_is_named_and_the_others_are_read(cli, refused):
    good = json.dumps({"rows": 1, "cols": 1, "moves": [0]})
    for text, fault in [
        (f"{good}\n{good[:9]}\n{good}", "row 2: expected one JSON object"),
        (f"[{good}, {good.replace('[0]', '[9]')}, {good}]", "game 2: move 1"),
    ]:
        Path("games").write_text(text)
        status, out, err = cli("replay", "games", "--json")
        assert (status, [game["game"] for game in json.loads(out)["games"]]) == (0, [1, 3])
        assert f"left out {fault}" in err and fault in refused("replay", "games", "--game", 2)
    Path("games").write_text(f"[{good}, {good}")
    assert "game 3: the JSON is broken or cut short" in cli("replay", "games")[2]


def test_a_long_file_is_read_and_printed_a_game_at_a_time(tmp_path, capsys):
    record = {"rows": 5, "cols": 5, "moves": list(range(60))}
    (tmp_path / "games").write_text(json.dumps({"games": [record] * 4000}, indent=1))
    with open_games(str(tmp_path / "games")) as file:
        games = file.games(Board())
        next(games)
        assert file.rest.buffer.tell() < (tmp_path / "games").stat().st_size / 4
        assert sum(1 for _ in games) == 3999

    def items():
        yield {"game": 1}
        assert '{"game": 1}' in capsys.readouterr().out

    stream_json({"games": items()})


def test_a_truncated_checkpoint_is_named_and_the_others_play(cli, make_run):
    damaged = checkpoint_path(make_run(), 200)
    damaged.write_bytes(damaged.read_bytes()[:300])
    status, out, err = cli("arena", "run@all", "--board", "2x2", "--games", 2, "--json")
    assert (status, [r["name"] for r in json.loads(out)["ratings"]]) == (0, ["run@10", "run@3000"])
    assert damaged.name in err and "leaving it out" in err
