import json
import shutil
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.arena import play_match
from doublecross.arena.exam.skills import SkillTest, free_box_misses
from doublecross.arena.ladder.build import lower_levels
from doublecross.arena.ladder.config import USUAL, Criteria, LadderConfig
from doublecross.arena.ladder.criteria import habit_limits
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.verdicts import judge
from doublecross.env import Board, DoublecrossError, Solver

NAMES = ["Altair", "Halley", "Nova", "Zhao", "Juno", "Lyra", "Rigel", "Orion"]


def test_the_shipped_ladder_has_eight_fair_and_believable_steps():
    ladder = judge(Ladder.shipped())
    assert ladder == Ladder.shipped()
    assert [(level.level, level.name) for level in ladder.levels] == list(enumerate(NAMES, 1))
    assert all(level.target_met for level in ladder.levels)
    assert {pair["games"] for pair in ladder.pairs.values()} == {2000}
    assert all(0.62 <= ladder.score(upper, lower) <= 0.95 for lower, upper in pairwise(NAMES))
    test = SkillTest.standard(ladder.board)
    for level in ladder.levels[3:]:
        assert test.measure(ladder.agent(level)) == pytest.approx(level.skills, abs=1e-3)
        assert free_box_misses(level.skills) <= 0.03


@pytest.mark.parametrize(
    ("name", "model"), [("altair", "easy"), ("zhao", "medium"), ("juno", "hard")]
)
def test_shipped_bots_play_like_their_models(name, model):
    assert 0.4 <= play_match(load_agent(name), load_agent(model), games=600).score <= 0.6


def test_a_gift_is_a_box_whose_capture_costs_nothing():
    board, solver = Board(3, 3), Solver()
    test = SkillTest.practice(board, seed=0)
    hard = load_agent("hard").probabilities(test.gifts)
    assert len(hard) > 100
    for lines, captures in zip(test.gifts.lines, hard, strict=True):
        assert set(np.flatnonzero(captures)) & set(solver.best_lines(board, lines))
    assert test.measure(load_agent("medium"))["gift"] == 1
    assert 0.6 < test.measure(load_agent("easy"))["gift"] < 0.7


def scored(pair, score):
    games = pair["games"]
    return pair | {"wins": round(score * games), "draws": 0, "score": score}


def without_luck():
    """A ladder in which any figure beyond its limit is a miss, so that each limit is pinned."""
    return replace(Ladder.shipped(), most_games=None)


@pytest.mark.parametrize(
    ("pairing", "edit", "missed", "problem"),
    [
        ("Juno Hard", lambda p: scored(p, 0.61), "Juno", "61.0% against Hard"),
        ("Altair Easy", lambda p: scored(p, 0.39), "Altair", "39.0% against Easy"),
        ("Zhao Juno", lambda p: scored(p, 0.45), "Juno", "only 55.0% against Zhao"),
        ("Zhao Juno", lambda p: scored(p, 0.04), "Juno", "as much as 96.0%"),
        ("Altair Halley", lambda p: scored(p, 0.35), "Halley", "step of 65% below it"),
        ("Orion Careless", lambda p: scored(p, 0.99), "Orion", "easier for Careless than Rigel"),
        (
            "Orion Hard",
            lambda p: p | {"seats": p["seats"] | {"red": scored(p["seats"]["red"], 0.6)}},
            "Orion",
            "60.0% as Red",
        ),
        ("Lyra mirror", lambda p: scored(p, 0.2), "Lyra", "easier for mirror than Juno"),
        ("Nova Predictable", lambda p: p | {"distinct": 0.94}, "Nova", "94% distinct"),
    ],
)
def test_each_kind_of_miss_is_marked_with_advice(pairing, edit, missed, problem):
    ladder = without_luck()
    pairs = [edit(p) if f"{p['a']} {p['b']}" == pairing else p for p in ladder.pairs.values()]
    levels = judge(replace(ladder, round_robin={"pairs": pairs}, panel=[])).levels
    [(name, [miss])] = [(level.name, level.misses) for level in levels if not level.target_met]
    assert name == missed
    assert problem in miss["problem"]
    assert miss["advice"]


def test_passing_over_free_boxes_is_a_miss_from_mediums_strength_up():
    ladder = Ladder.shipped()
    careless = [replace(level, skills={"gift": 0.96, "free_box": 1}) for level in ladder.levels]
    levels = judge(replace(ladder, levels=careless)).levels
    assert [level.name for level in levels if not level.target_met] == NAMES[3:]


def with_habits(ladder, **shares):
    return replace(ladder, levels=[replace(lv, habits=lv.habits | shares) for lv in ladder.levels])


def missed(ladder):
    return [level.name for level in judge(ladder).levels if not level.target_met]


@pytest.mark.parametrize(
    ("habit", "share", "names"),
    [
        ("early_third_side", 0.03, ""),
        ("early_third_side", 0.031, "Zhao Juno"),
        ("gives_three", 0.011, "Zhao Juno"),
        ("gives_three", 0.151, "Nova Zhao Juno"),
        ("passes_box", 0.011, "Zhao Juno"),
        ("passes_box", 0.031, "Nova Zhao Juno"),
    ],
)
def test_a_habit_beyond_its_limit_is_a_miss(habit, share, names):
    assert missed(with_habits(without_luck(), **{habit: share})) == names.split()


@pytest.mark.parametrize(
    ("medium", "hard", "limits"),
    [
        (0.11, 0, []),
        (0.12, 0, [0.15, 0.03]),
        (0.35, 0.6, [0.03, 0.01, 0.01]),
        (0.95, 0.61, [0.02, 0.03]),
    ],
)
def test_other_ladders_limits_go_by_a_levels_scores(medium, hard, limits):
    targets = LadderConfig(preset="equal").levels()
    assert list(habit_limits(Criteria(), targets, "Juno", medium, hard).values()) == limits


def test_an_old_ladder_is_judged_by_its_own_criteria(fixtures):
    old = Ladder.load(fixtures / "ladder-v1-full").criteria
    ladder = with_habits(Ladder.shipped(), early_third_side=1, gives_three=1, passes_box=1)
    no_mirror = [pair for pair in ladder.panel if pair["b"] != "mirror"]
    assert missed(replace(ladder, criteria=old, panel=no_mirror)) == []


@pytest.mark.parametrize(
    ("keys", "targets"),
    [
        ({}, "easy even even medium hard even even strongest"),
        ({"preset": "Equal"}, "easy even even even even even even strongest"),
        ({"names": list("ab")}, "easy strongest"),
        ({"names": list("abc")}, "easy hard strongest"),
        ({"names": list("abcde")}, "easy medium hard even strongest"),
        ({"names": list("abc"), "targets": ["Random", "EVEN", "hard"]}, "random even hard"),
    ],
)
def test_targets_follow_the_config(keys, targets):
    assert list(LadderConfig(**keys).levels().values()) == targets.split()


@pytest.mark.parametrize(
    ("board", "keys", "fourth"),
    [("7x7", {}, "medium"), ("8x8", {}, "even"), ("9x9", {"targets": [*USUAL.values()]}, "medium")],
)
def test_on_a_large_board_the_preset_has_no_level_like_medium(board, keys, fourth):
    assert LadderConfig(**keys).for_board(Board.parse(board)).levels() == USUAL | {"Zhao": fourth}


def test_the_shipped_lower_levels_fit_the_defaults_on_9x9():
    assert lower_levels(LadderConfig(lower="shipped"), Board(9, 9)).targets["Zhao"] == "even"


def test_stored_lower_levels_keep_their_level_like_medium_on_a_large_board(monkeypatch):
    monkeypatch.setattr("doublecross.arena.ladder.config.LARGE_BOARD", 25)
    assert lower_levels(LadderConfig(lower="shipped"), Board(5, 5)).targets["Zhao"] == "medium"


@pytest.mark.parametrize(
    ("directory", "names"),
    [
        ("ladder-v1-missed", ["Altair", "Nova", "Juno", "Orion"]),
        ("ladder-v1-full", "AB"),
        ("ladder-v1-dial", ["Low", "High"]),
        ("ladder-v1-doubts", ["Low", "High"]),
    ],
)
def test_a_format_1_ladder_opens_whole(fixtures, directory, names):
    ladder = Ladder.load(fixtures / directory)
    stored, opened = (
        json.loads((fixtures / directory / "ladder.json").read_text()),
        ladder.to_json(),
    )
    assert [level.name for level in ladder.levels] == list(names)
    for level, entry in zip(ladder.levels, stored.pop("levels"), strict=True):
        assert ladder.agent(level).fingerprint == entry["fingerprint"]
        assert vars(level).items() >= entry.items()
    assert opened["criteria"].items() >= stored.pop("criteria", {}).items()
    assert (opened | {"format": 1}).items() >= stored.items()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"temperature": 2.5}, "Altair .* not the bot that was rated"),
        ({"temperature": "hot"}, "levels.0.temperature should be a valid number"),
        ({"elo": None}, "levels.0.elo should be a valid number"),
        ({"file": "gone"}, "cannot read .*gone"),
        ({"name": "../x"}, "letters and digits"),
    ],
)
def test_an_edited_ladder_is_refused(fixtures, tmp_path, edit, cause):
    manifest = shutil.copytree(fixtures / "ladder-v1-missed", tmp_path / "ladder") / "ladder.json"
    document = json.loads(manifest.read_text())
    document["levels"][0] |= edit
    manifest.write_text(json.dumps(document))
    with pytest.raises(DoublecrossError, match=cause):
        load_agent(f"{manifest.parent}:level1")
