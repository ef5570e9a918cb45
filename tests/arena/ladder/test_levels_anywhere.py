"""Levels from the dial, other players as targets, and imitations as levels."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.network.agent import SearchingAgent
from doublecross.agents.network.bot_files import load_bot
from doublecross.arena import Ladder, LadderConfig, build_ladder, check_ladder, revise_ladder
from doublecross.arena.games.habits import HABITS, count_blunders, find_lapses
from doublecross.arena.ladder.config import Criteria
from doublecross.arena.ladder.criteria import habit_limits
from doublecross.arena.matches.blocks import Match
from doublecross.core.rules import replay
from doublecross.env import Board, DoublecrossError, Solver, format_position
from doublecross.export.parity import varied_positions

POSITIONS = varied_positions(Board(3, 3), 20)
QUICK = "--games", 20, "--workers", 1


def plays_as(agent, spec):
    return (
        abs(agent.probabilities(POSITIONS) - load_agent(spec).probabilities(POSITIONS)).max() < 1e-5
    )


@pytest.fixture
def old(fixtures):
    return fixtures / "ladder-v1-missed"


@pytest.mark.slow
def test_a_setting_of_the_ladders_own_dial_takes_a_levels_place(cli, old):
    assert (
        cli("ladder", "--from", old, "--replace", "nova=level1.7", "--out", "new", *QUICK)[0] == 0
    )
    nova = load_agent("new:nova")
    assert nova.fingerprint == load_agent(f"{old}:level1.7").fingerprint
    assert Ladder.load(Path("new")).levels[1].source["origin"] == "a setting of the dial"
    assert cli("ladder", "--check", "new", *QUICK)[0] == 0
    # The dial of the new ladder mixes that mix, with Altair counted once.
    assert len(load_agent("new:level1.5").parts) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "text", ["1,1.5,3.25,4", "1; 1,5; 3,25; 4", "level1 level1.5 level3.25 level4"]
)
def test_all_the_levels_move_at_once(cli, old, text):
    status, out, _ = cli(
        "ladder", "--from", old, "--levels", text, "--out", "new", *QUICK, "--json"
    )
    assert status == 0
    assert [*json.loads(out)["changes"].values()] == [
        "identical",
        "changed",
        "changed",
        "identical",
    ]
    assert Ladder.load(Path("new")).targets == {
        "Altair": "easy",
        "Nova": "given",
        "Juno": "given",
        "Orion": "strongest",
    }
    assert plays_as(load_agent("new:juno"), f"{old}:level3.25")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,4", "each of 4 levels"),
        ("1,3,2,4", "must rise"),
        ("1,2,3,5", "at most 4"),
        ("a", "such as"),
    ],
)
def test_bad_settings_are_refused(refused, old, text, cause):
    assert cause in refused("ladder", "--from", old, "--levels", text, "--out", "new")


@pytest.mark.slow
def test_a_setting_is_one_model_in_a_bundle(cli, ask_node, tmp_path):
    assert cli("export", "Nova=level2.7", "--out", "bundle", *QUICK)[0] == 0
    assert len([*Path("bundle").glob("*.onnx")]) == 1
    positions = varied_positions(Board(), 10)
    asked = [
        ("nova", format_position(lines), int(lead), 1)
        for lines, lead in zip(positions.lines, positions.lead, strict=True)
    ]
    in_node = [answer["probs"] for answer in ask_node(tmp_path / "bundle", asked)["answers"]]
    assert abs(in_node - load_agent("level2.7").probabilities(positions)).max() < 1e-4


def test_a_stored_mix_plays_as_it_did(fixtures, old):
    assert plays_as(load_bot(fixtures / "checkpoint-v1-mixture.safetensors"), f"{old}:level1.7")


@pytest.fixture
def build(old, tmp_path):
    """A ladder of two levels, from a run that holds Altair's and Orion's networks."""
    (tmp_path / "run/checkpoints").mkdir(parents=True)
    for level in Ladder.load(old).levels:
        shutil.copy(
            old / level.file,
            tmp_path / f"run/checkpoints/step-{level.source['step']:012}.safetensors",
        )

    def make(**keys):
        config = LadderConfig(names=["Low", "High"], **keys).scaled(100)
        return build_ladder(tmp_path / "run", tmp_path / "ladder", config=config, workers=1)

    return make


@pytest.mark.slow
def test_any_player_is_a_target_or_on_the_panel_and_a_network_is_kept(
    build, old, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    person = Path("Person.safetensors")  # a player's name seeds its games, so keep it the same
    shutil.copy(old / Ladder.load(old).levels[0].file, person)
    keys = {"targets": [str(person), "strongest"], "panel": ["perfect@6", str(person)]}
    ladder = build(**keys, max_step=1)
    assert {"perfect@6", str(person)} <= {b for _, b in ladder.pairs} - {"Careless"}
    assert ("Low", "Careless") not in ladder.pairs
    assert abs(ladder.score("Low", str(person)) - 0.5) < 0.15
    person.unlink()
    check = check_ladder(ladder.directory, games=20, workers=1)
    assert check.passed and str(person) in {pair["b"] for pair in check.pairs}


@pytest.mark.slow
def test_a_ladder_never_runs_a_program_that_its_file_names(build, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    Path("guest.py").write_text("class Bot:\n    def act(self, p, rng): return p.lines.argmin(1)\n")
    ladder = build(panel=["py:guest:Bot"])
    check = check_ladder(ladder.directory, games=20, workers=1)
    assert "py:guest:Bot" not in {pair["b"] for pair in check.pairs} and "py:guest" in caplog.text
    with pytest.raises(DoublecrossError, match="no copy of py:guest:Bot"):
        revise_ladder(ladder, "new", retune="Low")


def test_above_hard_a_level_is_judged_by_the_lapses_that_are_no_sacrifices():
    usual, strong = LadderConfig().levels(), {"declines_capture": 0.02, "blunders_three": 0.03}
    assert habit_limits(Criteria(), usual, "Lyra", 1, 0.9) == strong
    assert habit_limits(Criteria(), {"A": "even"}, "A", 1, 0.9) == strong
    assert habit_limits(Criteria(), {"A": "people"}, "A", 1, 0.9) == {}
    assert habit_limits(Criteria.stored({}), usual, "Lyra", 1, 0.9) == {}


def test_a_gift_of_three_is_a_blunder_only_if_it_throws_away_a_chance():
    board, judge = Board(2, 3), SearchingAgent(load_agent("orion"), 32)
    moves = Match(load_agent("easy"), load_agent("medium"), 300, board, 0).play(0).moves
    gifts, solver, costly = find_lapses(board, moves, np.arange(300) % 2)[..., 1], Solver(), set()
    for game, number in zip(*gifts.nonzero(), strict=True):
        position = replay(board, moves[game, :number])[-1]
        values = solver.move_values(board, position.lines)
        results = np.sign(
            position.lead + np.array([max(values.values()), values[moves[game, number]]])
        )
        costly |= {game} if results[0] > results[1] else set()
    assert 0 < count_blunders(board, moves, gifts, judge) == len(costly) < gifts.any(axis=1).sum()


def test_the_arena_prints_each_players_habits(cli):
    habits = json.loads(cli("arena", "easy", "hard", "--games", 200, "--habits", "--json")[1])[
        "habits"
    ]
    assert habits["hard"] == {"games": 200, "gap": habits["easy"]["gap"]} | dict.fromkeys(HABITS, 0)
    assert habits["easy"]["declines_capture"] > 0.5 and habits["easy"]["gap"] > 15
    assert "Declines a sure box" in cli("arena", "easy", "hard", "--games", 2, "--habits")[1]
