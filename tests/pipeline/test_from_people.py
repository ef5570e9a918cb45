"""From a site's games to new levels: by the manual's page, and by the pipeline."""

import json
import re
import runpy
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from live import Player, play_out, servers
from postgresql import PASSWORD

from doublecross.agents import load_agent
from doublecross.agents.network import NetworkShape
from doublecross.agents.runs import list_groups
from doublecross.arena import Ladder
from doublecross.arena.games.records import Record
from doublecross.arena.matches.blocks import Match
from doublecross.core.rules import SEATS
from doublecross.env import Board, DoublecrossError
from doublecross.parallel.workers import Workers
from doublecross.pipeline import run_pipeline
from doublecross.pipeline.people import read_groups_file
from doublecross.training import EvaluationConfig, ImitateConfig, TrainConfig
from doublecross.training.curriculum import Curriculum

ROOT = Path(__file__).parents[2]
people = runpy.run_path(ROOT / "benchmarks/people.py")
SHORTER = {"minutes=2": "steps=20000", "400": "16"}


def play_as(person, player, bot, seed):
    game, rng = player.post("games", bot=bot, seat=SEATS[seed % 2]), np.random.default_rng(seed)
    while not game["over"]:
        positions = Record.of(Board(), game["moves"]).after(len(game["moves"])).positions()
        game = player.draw(game, int(person.act(positions, rng)[0]))


@pytest.mark.slow
def test_the_loop_closes_by_the_manuals_page_while_a_game_goes_on(cli, cluster, tmp_path):
    store, shipped = cluster.new_database(), ROOT / "checkpoints/bundle"
    with servers(tmp_path, 1, shipped, "--games", store) as site:
        ann, bob = Player(site), Player(site)
        persons = [(people["Person"](0.15, 0.2), ann), (load_agent("random"), bob)]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: play_as(*persons[n % 4 == 0], "halley", n // 4), range(40)))
        going_on = ann.draw(ann.post("games", bot="nova"))

        fit = json.loads(cli("players", store, "--json")[1])
        assert [(each["name"], each["games"]) for each in fit["players"]] == [
            (ann.id, 30),
            (bob.id, 10),
        ]
        page = (ROOT / "docs/new-release.md").read_text(encoding="utf-8").replace("games.db", store)
        *commands, serve = "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines()
        for command in commands:
            status, _, err = cli(*(SHORTER.get(word, word) for word in shlex.split(command)[1:]))
            is_gate = " compare " in command  # which so brief an imitation does not pass
            assert (status, PASSWORD[:4] in err) == (3 if is_gate else 0, False), err
        assert load_agent("bundle:nova").fingerprint == load_agent("runs/people").fingerprint
        assert "dots@127.0.0.1" in Path("runs/people/run.json").read_text()
        written = (path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        assert not any(b"s3cr%" in data or b"s3cr@" in data for data in written)

        site[0].stop()
        site[0].start(*(shipped if word == "shipped" else word for word in serve.split()[2:]))
        new = json.loads(Path("bundle/manifest.json").read_text())["id"]
        assert bob.post("games", bot="nova")["bundle"] == new != going_on["bundle"]
        assert play_out(going_on, ann)["bundle"] == going_on["bundle"]
    assert json.loads(cli("games", store, "--out", "games.jsonl", "--json")[1])["games"] == 41


@pytest.mark.slow
def test_the_pipeline_makes_a_level_of_a_group_with_games_enough(cli):
    board, games = Board(3, 3), []
    cli("export", "Low=altair", "High=zhao", "--board", "3x3", "--games", "40", "--out", "site")
    for name, spec, count in ("Ann", "medium", 600), ("Bob", "random", 60):
        block = Match(
            load_agent(spec),
            load_agent("zhao"),
            count,
            board,
            0,
            largest_block=2048,
        )
        moves = [lines for first in block.blocks() for lines in block.play(first).moves.tolist()]
        for n, lines in enumerate(moves):
            players = ("High", name) if n % 2 else (name, "High")
            games.append(replace(Record.of(board, lines), players=players, people=(n % 2,)))
    people["write_games"](Path("log.jsonl"), games)
    keys = "preset=smoke", "board=3x3", "steps=100000", "out=run", "curriculum.games=300"
    keys += "imitate.games=log.jsonl", "imitate.bundle=site"
    keys += "ladder.names=[Low,Mid,Top]", "ladder.targets=[random,even,strongest]"
    status, out, err = cli("pipeline", *keys, "ladder.rating_games=100", "ladder.tuning_games=100")
    assert status == 0, err
    assert "too few games to imitate: 60" in err
    assert Ladder.load(Path("run/ladder")).targets == {
        "Low": "random",
        "Mid": "people",
        "Top": "strongest",
    }
    assert "Mid came from an imitation of 600 games of one player" in out
    assert "Top came from self-play" in out
    assert "an imitation of 600 games" in Path("run/ladder/report.html").read_text()


def test_a_list_of_groups_of_format_1_opens(fixtures):
    stored = read_groups_file(fixtures / "run-v1-people/people/groups.json")
    assert stored.games == ["log.jsonl"]
    assert stored.groups == {"near-level2": (600, ["Ann"])}


def write_log(counts):
    """Each person plays so many games against the shipped Zhao, as Medium does."""
    games = [
        game
        for seed, (name, count) in enumerate(counts.items())
        for game in people["records"](name, load_agent("medium"), "Zhao", count, [seed])
    ]
    people["write_games"](Path("log.jsonl"), games)


@pytest.mark.slow
def test_the_pipeline_copies_its_games_before_it_trains(cli, caplog, monkeypatch):
    config = TrainConfig(
        "run",
        steps=120,
        network=NetworkShape(4, 1, 4),
        evaluation=EvaluationConfig(2, exam_positions=0),
        imitate=ImitateConfig("log.jsonl"),
    )
    monkeypatch.setattr("doublecross.pipeline.people._MOST_STEPS", 120)
    monkeypatch.setattr(Workers, "submit", lambda *_: None)
    monkeypatch.setattr(Curriculum, "finish", lambda *_: sys.exit())
    write_log({"Ann": 300, "Bob": 300})
    with pytest.raises(DoublecrossError, match="give board=5x5"):
        run_pipeline(replace(config, board="3x3"))
    assert not Path("run").exists()

    def delete_an_account(doing, _):
        if doing.startswith("train"):
            write_log({"Ann": 300})

    for _ in range(2):
        with pytest.raises(SystemExit):
            run_pipeline(config, progress=delete_an_account)
        [group] = list_groups(Path("run"))
        assert load_agent(group).weights.imitates == "600 games of 2 players"
    assert "the copy that it began with" in caplog.text

    Path("run/bundle").mkdir()
    shutil.copy(ROOT / "checkpoints/bundle/manifest.json", "run/bundle")
    write_log({"Ann": 300, "Bob": 300, "Cy": 300})
    with pytest.raises(DoublecrossError, match=r"run is finished, and imitate\.games=log"):
        run_pipeline(config)
