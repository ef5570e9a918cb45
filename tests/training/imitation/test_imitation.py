"""Imitations play like their sources, and are runs like any other."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.agents.careless import CARELESS, CarelessAgent
from doublecross.agents.network.shape import NetworkShape
from doublecross.agents.runs import list_checkpoints
from doublecross.arena import play_match, play_tournament
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board, DoublecrossError
from doublecross.training import ImitateConfig, PPOConfig, train
from doublecross.training.imitation.comparison import compare_with_games
from doublecross.training.imitation.reading import read_demonstrations
from doublecross.training.imitation.temperature import fit_to_games, fit_to_opponent
from doublecross.training.loop import run_loop

SMALL = {"board": Board(3, 3), "network": NetworkShape(16, 1, 16)}
KEYS = "board=3x3", "threads=1", "evaluation.games=20", "evaluation.exam_positions=0"
KEYS += "network.width=16", "network.layers=1", "network.global_width=16"


def score(run, other):
    return play_match(load_agent(run), load_agent(other), games=1000, board=Board(3, 3)).score


@pytest.mark.parametrize("source", ["easy", "hard"])
def test_an_imitation_of_games_is_even_with_their_player(cli, rows, log, source):
    path = log(rows(1200, source, source), "our games, old.jsonl")
    keys = "train", f"imitate.games={path}", "out=run", "steps=100000", *KEYS
    found = json.loads(cli(*keys, "--json")[1])["imitation"]
    assert abs(score("run", source) - 0.5) < 0.08
    assert (
        found["temperature"] == load_agent("run").temperature == load_agent("run@best").temperature
    )
    assert [each["opponent"] for each in found["scores"]] == [source]
    assert all(
        abs(each["source"] - each["bot"]) < 0.2 for each in found["habits"] + found["scores"]
    )
    assert f"Score against {source}" in cli(*keys)[1]


def test_the_last_checkpoint_is_the_one_that_was_best_on_the_held_out_games(
    tiny, rows, log, tmp_path
):
    """Random moves can only be learnt by heart, so that one is early."""
    imitate = ImitateConfig(log(rows(30, "random")))
    config = tiny(
        tmp_path / "run",
        board=Board(3, 3),
        network=NetworkShape(32, 2, 32),
        steps=60_000,
        imitate=imitate,
    )
    result, held_out = train(config), read_demonstrations(config).held_out()
    *earlier, last = (
        held_out.cross_entropy(load_agent(path).evaluate(held_out.positions(config.board)).logits)
        for path in list_checkpoints(result.out).values()
    )
    assert last == min(earlier) < earlier[-1] - 0.05
    assert result.imitation["loss"] == pytest.approx(last, abs=1e-4)


@pytest.mark.parametrize("temperature", [0.7, 1.3])
def test_the_temperature_is_that_at_which_the_games_were_played(tiny, rows, log, temperature):
    config = tiny(
        "x", **SMALL, imitate=ImitateConfig(log(rows(256, f"halley,temperature={temperature}")))
    )
    fitted = fit_to_games(load_agent("halley").weights, read_demonstrations(config))
    assert fitted == pytest.approx(temperature, abs=0.12)


def test_the_temperature_against_an_agent_is_where_it_scores_a_half():
    assert fit_to_opponent(lambda t, _: 0.5 + (0.8 - t)) == pytest.approx(0.8, abs=0.03)
    assert fit_to_opponent(lambda t, _: 0.1) == 0.3


@pytest.mark.parametrize("kind", ["games", "agent"])
def test_a_stopped_imitation_ends_as_one_left_alone(tiny, rows, log, tmp_path, kind):
    path = log(rows(60))
    imitate = ImitateConfig(path) if kind == "games" else ImitateConfig(agent="easy")
    config = tiny(tmp_path / "whole", **SMALL, steps=2500, imitate=imitate)
    run_loop(config)
    stopped = replace(config, out=tmp_path / "stopped")
    assert run_loop(stopped, should_stop=lambda: True).done < 1
    path.unlink()  # the run has its own copy
    while run_loop(stopped, should_stop=lambda: True).done < 1:
        pass
    assert load_agent(stopped.out).fingerprint == load_agent(config.out).fingerprint
    with pytest.raises(DoublecrossError, match=f"its imitate.{kind} is .*, not unset"):
        run_loop(replace(config, imitate=ImitateConfig()))


def test_an_imitation_whose_budget_is_cut_is_still_fitted(tiny, rows, log, tmp_path):
    config = tiny(tmp_path / "run", **SMALL, steps=10**6, imitate=ImitateConfig(log(rows(60))))
    run_loop(config, should_stop=lambda: True)
    assert train(replace(config, steps=1)).imitation["games"] == 60


def test_a_stored_imitation_resumes(tiny, fixtures, tmp_path):
    run = shutil.copytree(fixtures / "run-v1-imitation", tmp_path / "run")
    config = tiny(run, board=Board(3, 3), steps=1000, imitate=ImitateConfig("games.jsonl"))
    assert train(config).imitation["games"] == 40


def test_a_users_agent_is_distilled_and_then_exports(cli, refused):
    Path("mine.py").write_text(
        "from doublecross.agents import load_agent\n"
        "class Bot:\n"
        "    def act(self, positions, rng, bot=load_agent('medium')):\n"
        "        return bot.act(positions, rng)\n"
    )
    assert "run: doublecross train imitate.agent=py:mine:Bot out=DIR" in refused(
        "export", "py:mine:Bot", "--out", "bundle"
    )
    status, out, _ = cli("train", "imitate.agent=py:mine:Bot", "out=run", "steps=30000", *KEYS)
    assert (status, "poor" in out) == (0, False)
    assert abs(score("run", "medium") - 0.5) < 0.08


def test_a_name_in_a_file_is_never_run(cli, rows, log):
    games = rows(60)
    for game in games:
        game["red" if game["people"] == ["blue"] else "blue"] = "cmd:touch ran"
    _, out, _ = cli("train", f"imitate.games={log(games)}", "out=run", "steps=99", *KEYS, "--json")
    assert json.loads(out)["imitation"]["scores"] == [] and not Path("ran").exists()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("imitate.games=lost.jsonl", "cannot read the game record lost.jsonl"),
        ("imitate.games=x imitate.bundle=lost", "imitate.bundle: lost is not a bundle"),
        ("imitate.agent=nobody", "imitate.agent: unknown agent"),
        ("imitate.agent=cmd:false", "cannot play"),
        ("imitate.agent=hard imitate.games=x", "not both"),
        ("imitate.players=Ann", "give those too"),
        ("imitate.agent=hard ppo.hold=1", "imitate first"),
        ("ppo.hold=1", "give init"),
        ("style.reward=bold", "must be gambit, close or py:"),
    ],
)
def test_a_refusal_leaves_no_run(refused, keys, cause):
    assert cause in refused("train", "out=run", *keys.split(), *KEYS)
    assert not Path("run").exists()


@pytest.mark.slow
def test_a_held_run_keeps_its_temperature_and_its_early_play_and_gets_stronger(tiny, tmp_path):
    def trained(hold):
        keys = {"board": Board(3, 3), "network": NetworkShape(), "ppo": PPOConfig(hold=hold)}
        train(tiny(tmp_path / str(hold), init="nova,temperature=0.5", steps=40_000, **keys))
        return tmp_path / str(hold)

    def third_sides(spec):
        table = play_tournament([spec, "medium"], games=400, board="3x3", habits=True, workers=1)
        return table.habits[str(spec)]["early_third_side"]

    held, free = trained(1), trained(0)
    assert (load_agent(held).temperature, load_agent(free).temperature) == (0.5, 0.3)
    usual = third_sides("nova,temperature=0.5")
    assert abs(third_sides(held) - usual) < abs(third_sides(free) - usual) / 2
    assert score(held, "nova,temperature=0.5") > 0.55


def test_a_line_that_had_a_hint_is_not_learnt(tiny, rows, log):
    def learnt(**keys):
        config = tiny("x", **SMALL, imitate=ImitateConfig(log(rows(40, **keys))))
        return np.unpackbits(read_demonstrations(config).chosen, axis=1)

    plain, hinted = learnt(), learnt(hinted=[1, 4, "x", 99])
    assert plain[:, [0, 3]].any(axis=0).all()
    plain[:, [0, 3]] = 0
    assert (plain == hinted).all()


def test_habits_are_compared_in_the_players_own_positions(tiny, rows, log):
    """Hard never leaves Ann a box early. Against herself, she would pass over many."""
    path = log([row | {"people": ["blue", "red"]} for row in rows(300, "easy", "hard")])
    config = tiny("x", **SMALL, imitate=ImitateConfig(path, ["Ann"]))
    games = read_demonstrations(config)
    same, other = (
        {each["habit"]: each for each in compare_with_games(config, load_agent(b), games)["habits"]}
        for b in ("easy", "hard")
    )
    assert same["passes_box"]["source"] == same["passes_box"]["bot"] == 0
    assert all(abs(each["source"] - each["bot"]) < 0.15 for each in same.values())
    assert other["gives_three"]["bot"] == 0 < other["gives_three"]["source"]


@pytest.mark.slow
def test_an_imitation_takes_an_early_box_though_its_games_never_offered_one(tiny, log, tmp_path):
    source, board = CarelessAgent(load_agent("hard"), 0.07), Board()
    blocks = (Match(source, load_agent(b), 500, board, 0) for b in ("medium", "hard"))
    games = [
        {"rows": 5, "cols": 5, "moves": moves, "people": [("blue", "red")[n % 2]]}
        for match in blocks
        for first in match.blocks()
        for n, moves in enumerate(match.play(first).moves.tolist())
    ]
    keys = {"board": board, "network": NetworkShape(32, 2, 32), "steps": 200_000}
    train(tiny(tmp_path / "run", **keys, imitate=ImitateConfig(log(games))))
    for other in load_agent("easy"), CARELESS:
        real, copy = (
            play_match(each, other, games=2000).score
            for each in (source, load_agent(tmp_path / "run"))
        )
        assert abs(real - copy) < 0.03


def test_a_copy_of_an_agent_that_prefers_places_is_called_poor(cli):
    Path("corner.py").write_text(
        "class Bot:\n    def act(self, positions, rng):\n        return positions.lines.argmin(1)\n"
    )
    _, out, _ = cli("train", "imitate.agent=py:corner:Bot", "out=run", "steps=3000", *KEYS)
    assert "poor copy: it too seldom draws" in out and "Score against Easy" in out
