"""From a site's games to new levels: by the manual's page, and by the pipeline."""

import json
import re
import runpy
import shlex
from dataclasses import replace
from pathlib import Path

import httpx

from doublecross.agents import load_agent
from doublecross.arena import Ladder
from doublecross.arena.games.records import Record
from doublecross.arena.matches.blocks import Match
from doublecross.core.progress import quietly
from doublecross.env import Board
from doublecross.pipeline.people import find_groups
from doublecross.training import ImitateConfig, TrainConfig

ROOT = Path(__file__).parents[2]
people = runpy.run_path(ROOT / "benchmarks/people.py")
SHORTER = {"minutes=2": "steps=60000", "400": "16"}


def test_the_manuals_page_runs(cli, serving):
    games = people["records"]("Ann", people["Person"](0.15, 0.2), "Nova", 400, [0])
    people["write_games"](Path("games.jsonl"), games)
    page = (ROOT / "docs/new-release.md").read_text(encoding="utf-8")
    *commands, serve = "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines()
    for command in commands:
        status, _, err = cli(*(SHORTER.get(word, word) for word in shlex.split(command)[1:]))
        assert status == 0, err
    assert load_agent("bundle:nova").fingerprint == load_agent("runs/people").fingerprint
    with serving(*serve.split()[2:]) as server, httpx.Client(trust_env=False) as http:
        answer = http.post(f"{server.url}v1/move", json={"bot": "nova", "moves": []}).json()
    assert answer["bundle"] == json.loads(Path("bundle/manifest.json").read_text())["id"]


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
    config = TrainConfig(fixtures / "run-v1-people", imitate=ImitateConfig("log.jsonl"))
    assert find_groups(config, quietly) == {"near-level2": (600, ["Ann"])}
