"""Values as people type them, on the command line and in a ladder's file."""

import json
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import pytest

from doublecross.env import Board, DoublecrossError
from doublecross.scripts.hydra.app import launch
from doublecross.scripts.hydra.ladder_file import read_ladder_config
from doublecross.training.config import flatten

HINDI = ["\u0938\u093e\u0925\u0940", "\u0917\u0941\u0930\u0941"]


@pytest.fixture
def configs(tmp_path, monkeypatch):
    """The configs that `train` would be given."""
    monkeypatch.chdir(tmp_path)

    def read(*arguments):
        seen, result = [], SimpleNamespace(to_json=lambda: {"score": 0})
        launch("train", ["out=out", *arguments], lambda c: seen.append(c) or result, lambda _: None)
        return seen

    return read


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("steps=1e6", 1_000_000),
        ("steps=2.5E3", 2500),
        ("ppo.games=1,024", 1024),
        ("opponents.fixed=hard", ["hard"]),
        ("opponents.fixed=hard,perfect@30", ["hard", "perfect@30"]),
        ("opponents.fixed=[runs/sweep/seed=1]", ["runs/sweep/seed=1"]),
        (
            "opponents.fixed=[s/ppo.clip=0.1,seed=1, s/seed=2]",
            ["s/ppo.clip=0.1,seed=1", "s/seed=2"],
        ),
        ("opponents.fixed=[juno,temperature=0.5]", ["juno,temperature=0.5"]),
        ("opponents.fixed=['juno,temperature=0.5',hard]", ["juno,temperature=0.5", "hard"]),
        (f"ladder.names=[{','.join(HINDI)}]", HINDI),
        ("ladder.names=[007,No,null]", ["007", "No", "null"]),
    ],
)
def test_a_value_is_taken_as_it_is_typed(configs, argument, value):
    [config] = configs(argument)
    assert flatten(asdict(config))[argument.partition("=")[0]] == value


def test_a_sweep_takes_boards_counts_and_opponents(configs):
    jobs = configs("-m", "board=2x2,3X4")
    assert [job.board for job in jobs] == [Board(2, 2), Board(3, 4)]
    assert [Path(job.out).name for job in jobs] == ["board=2x2", "board=3x4"]
    jobs = configs("-m", "steps=1e3,2e3", "opponents.fixed=easy,juno,temperature=1")
    assert [(job.steps, *job.opponents.fixed) for job in jobs] == [
        (steps, spec) for steps in (1000, 2000) for spec in ("easy", "juno,temperature=1")
    ]


def test_a_preset_may_come_from_the_users_own_directory(configs, tmp_path):
    (tmp_path / "my configs/preset").mkdir(parents=True)
    (tmp_path / "my configs/preset/Mine.yaml").write_text("# @package _global_\nsteps: 77\n")
    assert configs("--config-dir", "my configs", "preset=mine")[0].steps == 77
    jobs = configs("preset=mine,default", "-m", "-cd=my configs")
    assert [job.steps for job in jobs] == [77, None]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train steps=1.5", "bad value for steps"),
        ("train -m steps=1,000", "is ambiguous"),
        ("train board=2x2,3x3", "add -m"),
        ("train device=caf\xe9", """write \'device=\'"\'"\'caf"""),
        ("train -cd nowhere", "needs a directory"),
        ("arena hard easy --games 1,5", "expected a whole number"),
        ("arena hard easy --games 1.000", "expected a whole number"),
    ],
)
def test_a_value_that_is_unclear_is_refused(refused, arguments, cause):
    assert cause in refused(*arguments.split())


def test_a_flag_takes_a_count_as_a_key_does(cli):
    assert (
        json.loads(cli("arena", "hard", "easy", "--games", "1e1", "--json")[1])["pairs"][0]["games"]
        == 10
    )


def ladder_file(tmp_path, text):
    (tmp_path / "ladder.yaml").write_text(text, encoding="utf-8")
    return read_ladder_config(tmp_path / "ladder.yaml")


def test_keys_beside_a_ladder_block_are_used(tmp_path):
    text = "steps: 9\nrating_games: 1e3\npreset: equal\nLadder:\n  names: Bob; Sue\n"
    config = ladder_file(tmp_path, text + "ladder.shortlist: 2")
    assert (config.rating_games, config.preset, config.shortlist) == (1000, "equal", 2)
    assert config.names == ladder_file(tmp_path, "names: Bob Sue").names == ["Bob", "Sue"]
    assert ladder_file(tmp_path, "preset: full\nladder: {strict: true}").preset == "anchored"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("names: Old Bob, Sue", "got 'Old Bob'"),
        ("shortlist: 2\nladder: {shortlist: 3}", "shortlist twice"),
        ("shortlist: 2\nShortlist: 3", "shortlist twice"),
        ("ratng_games: 2\nladder: {shortlist: 3}", "ratng_games"),
    ],
)
def test_a_ladder_file_drops_nothing_in_silence(tmp_path, text, cause):
    with pytest.raises(DoublecrossError, match=cause):
        ladder_file(tmp_path, text)


def test_no_name_reaches_the_terminal_raw(cli, make_run):
    name = "a\x1b[2Jb\rc"
    make_run(name)
    for command in (
        ["arena", name, "hard", "--games", 2, "--sprt", "--out", f"{name}2"],
        ["arena", name, "hard", "--games", 2, "--csv"],
        ["analyze", "0", "--board", "1x1", "--bot", name],
        ["replay", f"{name}2"],
        ["replay", f"{name}3"],
        ["verify", name],
    ):
        printed = "".join(cli(*command)[1:])
        assert "a\\x1b[2Jb\\rc" in printed and not {"\x1b", "\r"} & set(printed), command
