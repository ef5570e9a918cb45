import csv
import json
import shutil
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from doublecross.agents import load_agent
from doublecross.arena import play_match, play_tournament
from doublecross.env import Board


def games_in(directory):
    return [json.loads(row) for row in Path(directory, "games.jsonl").read_text().splitlines()]


def test_arena_prints_one_json_document_and_says_what_played(cli):
    status, out, err = cli(
        "arena", "Juno", "easy", "--games", "20", "hard", "--board", "3X4", "--json"
    )
    result = json.loads(out)
    assert status == 0
    assert [(p["a"], p["b"], p["wins"] + p["draws"] + p["losses"]) for p in result["pairs"]] == [
        ("Juno", "easy", 20),
        ("Juno", "hard", 20),
        ("easy", "hard", 20),
    ]
    assert result["pairs"][2]["losses"] > 15
    assert result["ratings"][2]["elo"] == 1500
    assert load_agent("juno").fingerprint[:12] in err


def test_users_text_stays_text_and_a_mirror_match_is_allowed(cli, make_run):
    name = make_run("=1+[bold]:smile:").name
    status, out, _ = cli("arena", name, name, "--games", "1", "--board", "2x2", "--out", "out")
    assert status == 0
    assert f"{name} #2" in out
    for table, column in (("pairs", "a"), ("ratings", "name")):
        rows = csv.DictReader(Path(f"out/{table}.csv").read_text().splitlines())
        assert all(row[column].startswith("'=1+") for row in rows)


def test_the_tables_agree_with_the_saved_games(cli):
    arguments = "arena", "medium", "hard", "--games", "301", "--board", "2x4", "--out", "out"
    both, blue, red = csv.DictReader(cli(*arguments, "--csv")[1].splitlines())
    games = games_in("out")
    assert [game["blue"] for game in games[:3]] == ["medium", "hard", "medium"]
    assert int(blue["wins"]) == sum(game["winner"] == "blue" for game in games[::2])
    assert int(red["losses"]) == sum(game["winner"] == "blue" for game in games[1::2])
    assert int(both["draws"]) == sum(game["winner"] == "draw" for game in games) > 0
    assert json.loads(Path("out/results.json").read_text())["pairs"][0]["wins"] == int(both["wins"])


@pytest.mark.slow
def test_the_games_do_not_depend_on_the_workers(cli, eager_workers):
    arguments = "arena", "juno", "perfect@8", "easy", "--games", "600", "--board", "3x3"
    printed = {cli(*arguments, "--workers", n, "--out", n, "--openings", 2)[1] for n in (1, 3)}
    assert len(printed) == 1
    assert games_in("1") == games_in("3")


def test_every_pairing_shares_the_openings_with_seats_swapped(cli):
    cli("arena", "hard", "easy", "perfect@2", "--games", "2100", "--openings", "5", "--out", "out")
    openings = [tuple(game["moves"][:5]) for game in games_in("out")]
    assert openings[::2] == openings[1::2]
    assert openings[:2100] == openings[2100:4200] == openings[4200:]
    assert len(set(openings)) == 1050


def test_a_gauntlet_over_all_checkpoints(cli, make_run):
    make_run()
    arguments = "run@all,temperature=0.5", "easy", "hard", "--gauntlet", "--games", "2"
    pairs = json.loads(cli("arena", *arguments, "--board", "2x2", "--json")[1])["pairs"]
    assert [(pair["a"], pair["b"]) for pair in pairs] == [
        (f"run@{step},temperature=0.5", bot) for step in (10, 200, 3000) for bot in ("easy", "hard")
    ]


@pytest.mark.parametrize("kept", [0.0, 0.3, 0.62, 0.99999])
def test_an_interrupted_tournament_resumes_to_the_same_end(cli, kept):
    arguments = "arena", "hard", "easy", "perfect@4", "--games", "600", "--board", "2x3"
    _, whole, _ = cli(*arguments, "--out", "out")
    file = Path("out/games.jsonl")
    saved = file.read_bytes()
    file.write_bytes(saved[: int(len(saved) * kept)])
    _, resumed, err = cli(*arguments, "--out", "out")
    assert (resumed, file.read_bytes()) == (whole, saved)
    assert ("Resumed" in err) == (kept > 0.5)


def test_a_format_1_tournament_resumes_once_its_engine_is_repaired(cli, fixtures, monkeypatch):
    saved = shutil.copytree(fixtures / "tournament-v1", Path("out")) / "games.jsonl"
    before = saved.read_bytes()
    arguments = "--board", "2x2", "--games", "4", "--openings", "2", "--out", "out", "--json"
    assert (cli("arena", "hard", "cmd:false", *arguments)[0], saved.read_bytes()) == (2, before)

    answer = """print('{"line": %d}' % json.loads(row)["lines"].index("0"), flush=True)"""
    Path("false").write_text(f"#!{sys.executable}\nimport json\nfor row in open(0): {answer}")
    Path("false").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=":")
    status, out, _ = cli("arena", "hard", "cmd:false", *arguments)
    assert (status, json.loads(out)["pairs"][0]["forfeits"]) == (0, {"a": 0, "b": 0})
    openings = [json.loads(row)["moves"][:2] for row in saved.read_text().splitlines()]
    assert openings == [[7, 4], [7, 4], [3, 5], [3, 5]]


def test_a_directory_is_not_spoilt_by_another_tournament(cli, make_run):
    make_run()
    arguments = "arena", "run", "hard", "--games", "4", "--board", "2x2", "--out"
    cli(*arguments, "out")
    saved = Path("out/games.jsonl").read_bytes()

    def refusal(*more):
        status, out, err = cli(*arguments, *more)
        assert (status, out) == (2, "")
        return err.splitlines()[-1]

    assert "seed is 0, not 1" in refusal("out", "--seed", "1")
    assert "run exists and is not a tournament" in refusal("run")
    with FileLock("out/.lock"):
        assert "another arena" in refusal("out")
    assert Path("out/games.jsonl").read_bytes() == saved
    Path("out/games.jsonl").write_bytes(saved.replace(b'"moves"', b'"oops"', 1))
    assert "game 1 of out/games.jsonl" in refusal("out")
    max(Path("run/checkpoints").iterdir()).unlink()
    assert "fingerprint" in refusal("out")


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        ("hard medium", 0, "better"),
        ("medium hard --elo0 -10 --elo1 10", 3, "not better"),
        ("hard hard --games 31", 4, "undecided"),
    ],
)
def test_sprt_has_a_status_for_each_verdict_and_stops_early(cli, arguments, status, verdict):
    command = "arena", *arguments.split(), "--sprt", "--out", "out"
    ended, out, _ = cli(*command, "--json")
    result = json.loads(out)
    assert (ended, result["sprt"]["verdict"]) == (status, verdict)
    assert result["pairs"][0]["games"] == len(games_in("out")) < 300
    again, out, _ = cli(*command)
    assert (again, verdict in out) == (status, True)
    assert result["pairs"][0]["games"] == len(games_in("out"))


def test_warnings_about_repeated_games_and_a_pool_that_is_not_connected(cli):
    fixed = "py:doublecross.arena.ladder.games.panel:Predictable"
    assert "nearly all the same (2% distinct)" in cli("arena", fixed, fixed, "--games", "100")[2]
    assert "Warning" not in cli("arena", fixed, fixed, "--games", "100", "--openings", "4")[2]
    _, out, err = cli("arena", "hard", "medium", "random", "--games", "100", "--json")
    assert sorted(json.loads(out)["groups"]) == [["hard", "medium"], ["random"]]
    assert "not connected" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--openings 31", "at most 30"),
        ("--workers 0", "--workers"),
        ("--move-time nan", "--move-time"),
        ("--elo1 5", "go with --sprt"),
        ("--sprt --elo0 5 --elo1 5", "elo0 must be below elo1"),
        ("--sprt --alpha 0", "alpha"),
        ("--sprt medium", "two agents"),
        ("--json --csv", "--json or --csv"),
        ("nowhere@all", "unknown agent"),
    ],
)
def test_bad_flags_are_refused(refused, tmp_path, arguments, cause):
    assert cause in refused("arena", "hard", "easy", "--out", "out", *arguments.split())
    assert not list(tmp_path.iterdir())


def test_the_players_meet_on_their_own_board_which_is_named(cli, refused, make_run):
    small, wide = make_run("small"), make_run("wide", board=Board(2, 3))
    status, out, err = cli("arena", small, "hard", "--games", 2)
    assert (status, out.splitlines()[0]) == (0, "On 2x2.") and "Note" not in err
    assert "on 2x2" in cli("arena", small, "hard", "--games", 2, "--csv")[2]
    assert cli("arena", small, "juno", "--games", 2)[1].startswith("On 5x5.")
    assert "is for 2x3" in refused("arena", small, wide)
    assert abs(play_match(load_agent(small), load_agent("hard"), games=20).margin) <= 4


@pytest.mark.slow
def test_a_checkpoint_is_judged_and_shipped_at_a_ladders_temperature(cli, make_run):
    sharp = load_agent(f"{make_run()},temperature=0.3").fingerprint
    assert load_agent("run").fingerprint == sharp
    assert cli("export", "run", "--out", "bundle", "--games", 20)[0] == 0
    assert load_agent("bundle:level1").fingerprint == sharp


def test_a_tournament_resumes_on_the_board_and_at_the_temperature_that_it_began(cli, make_run):
    players = {"run": f"{make_run()},temperature=1", "hard": "hard"}
    play_tournament(players, games=6, board="5x5", out="out")
    whole = games_in("out")
    Path("out/games.jsonl").write_text("")
    assert cli("arena", "run", "hard", "--games", 6, "--out", "out")[0] == 0
    assert games_in("out") == whole
