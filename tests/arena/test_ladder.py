import json
import shutil
from itertools import pairwise
from types import SimpleNamespace

import pytest

from doublecross.agents import load_agent
from doublecross.arena import play_match
from doublecross.arena.calibration import calibrate, meets_target
from doublecross.arena.ladder import Ladder
from doublecross.arena.ladder_config import TARGETS, LadderConfig
from doublecross.env import Board, DoublecrossError

NAMES = ["Altair", "Halley", "Nova", "Zhao", "Juno", "Lyra", "Rigel", "Orion"]
QUICK = LadderConfig(survey_games=8, tuning_games=8, rating_games=20, refinements=1)


def test_the_shipped_ladder_rises_and_meets_its_targets():
    levels = Ladder.shipped().levels
    assert [(level.level, level.name) for level in levels] == list(enumerate(NAMES, start=1))
    assert all(level.target_met for level in levels)
    for lower, upper in pairwise(levels):
        assert upper.elo > lower.elo
        assert play_match(load_agent(upper.name), load_agent(lower.name), games=200).score > 0.53


@pytest.mark.parametrize(
    ("name", "model"), [("altair", "easy"), ("zhao", "medium"), ("juno", "hard")]
)
def test_shipped_bots_play_like_their_models(name, model):
    assert 0.4 <= play_match(load_agent(name), load_agent(model), games=600).score <= 0.6


def test_a_ladder_outlives_its_runs_and_owns_up_to_missed_targets(make_run, tmp_path):
    runs = [make_run("a"), make_run("b", steps=[5])]
    written = calibrate(runs, tmp_path / "ladder", QUICK, seed=0)
    for run in runs:
        shutil.rmtree(run)
    assert Ladder.load(tmp_path / "ladder") == written
    assert len({load_agent(f"{tmp_path}/ladder:{name}").fingerprint for name in NAMES}) == 8
    assert not all(level.target_met for level in written.levels)  # the networks are untrained
    assert str(tmp_path) not in (tmp_path / "ladder/ladder.json").read_text()


def test_runs_on_different_boards_are_refused(make_run, tmp_path):
    runs = [make_run("a"), make_run("b", board=Board(3, 3))]
    with pytest.raises(DoublecrossError, match="a on 2x2, b on 3x3"):
        calibrate(runs, tmp_path / "ladder", QUICK, seed=0)


@pytest.mark.parametrize(
    ("changed", "missed"),
    [
        ({}, []),
        ({("Juno", "Hard"): 0.61}, ["Juno"]),
        ({("Altair", "Easy"): 0.39}, ["Altair"]),
        ({("Orion", "Rigel"): 0.55}, ["Orion"]),
        ({("Halley", "Altair"): 0.95}, ["Halley"]),
    ],
)
def test_verdicts(changed, missed):
    rated = SimpleNamespace(
        ratings={name: SimpleNamespace(elo=index) for index, name in enumerate(NAMES)},
        score=lambda a, b: changed.get((a, b), 0.7 if b in NAMES else 0.5),
    )
    assert [name for name in TARGETS if not meets_target(name, rated, LadderConfig())] == missed


def test_a_format_1_ladder_opens_whole(fixtures):
    ladder = Ladder.load(fixtures / "ladder-v1")
    assert [level.name for level in ladder.levels] == NAMES
    assert [ladder.agent(level).fingerprint for level in ladder.levels] == [
        level.fingerprint for level in ladder.levels
    ]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"temperature": 2.5}, "Altair .* not the bot that was rated"),
        ({"temperature": "hot"}, "temperature must be a number"),
        ({"elo": None}, "elo must be a number"),
        ({"file": "gone"}, "cannot read .*gone"),
        ({"name": "../x"}, "letters and digits"),
    ],
)
def test_an_edited_ladder_is_refused(fixtures, tmp_path, edit, cause):
    manifest = shutil.copytree(fixtures / "ladder-v1", tmp_path / "ladder") / "ladder.json"
    document = json.loads(manifest.read_text())
    document["levels"][0] |= edit
    manifest.write_text(json.dumps(document))
    with pytest.raises(DoublecrossError, match=cause):
        load_agent(f"{manifest.parent}:level1")
