import json

import pytest

from doublecross.agents import load_agent
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board


@pytest.fixture(scope="session")
def rows():
    """Games on 3x3 in which Ann, a person, plays as one scripted bot against another."""

    def make(count=200, ann="hard", other="random", **keys):
        moves = Match(load_agent(ann), load_agent(other), count, Board(3, 3), 1).play(0).moves
        seats = [("Ann", other, ["blue"]), (other, "Ann", ["red"])]
        return [
            {"rows": 3, "cols": 3, "moves": lines}
            | dict(zip(("blue", "red", "people"), seats[n % 2], strict=True))
            | keys
            for n, lines in enumerate(moves.tolist())
        ]

    return make


@pytest.fixture
def log(tmp_path):
    def write(rows, name="games.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write
