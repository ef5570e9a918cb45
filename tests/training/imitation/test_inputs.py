"""A command that is given again, after one of its inputs has changed."""

import json
import shutil
from pathlib import Path

import pytest

from doublecross.agents import load_agent

KEYS = "train", "out=run", "board=3x3", "threads=1", "evaluation.games=4"
KEYS += "evaluation.exam_positions=0", "network.width=8", "network.layers=2"
KEYS += ("network.global_width=8",)


def test_a_finished_imitation_is_refused_once_its_log_has_grown(cli, refused, rows, log):
    command, games = [*KEYS, "imitate.games=games.jsonl", "steps=200"], rows(80)
    log(games[:50])
    assert cli(*command)[0] == 0
    bot = load_agent("run").fingerprint
    log(games[:50][::-1])
    status, _, err = cli(*command)
    assert (status, "changed" in err) == (0, False)

    log(games)
    assert "imitate.games=games.jsonl has changed since it began: to train" in refused(*command)
    assert load_agent("run").fingerprint == bot
    status, out, err = cli(*command[:-1], "steps=400", "--json")
    assert (status, json.loads(out)["imitation"]["games"]) == (0, 50)
    assert "goes on with the copy that it began with" in err


def test_games_are_known_by_their_contents(cli, refused, rows, log):
    cli(*KEYS, "steps=200", f"imitate.games={log(rows(50))}")
    assert cli(*KEYS, "steps=200", f"imitate.games={log(rows(50), 'moved.jsonl')}")[0] == 0
    assert "cannot resume" in refused(*KEYS, "steps=400", f"imitate.games={log(rows(60), 'b')}")
    assert "cannot read" in refused(*KEYS, "steps=400", "imitate.games=mistyped")
    assert "too few games" in refused(*KEYS, "steps=200", f"imitate.games={log(rows(5))}")


@pytest.mark.parametrize(
    ("key", "when_extended"),
    [
        ("init", "from the weights that it began with"),
        ("opponents.fixed", "against the new bot"),
        ("imitate.agent", "cannot resume run"),
    ],
)
def test_a_bot_that_was_retrained_is_noticed(cli, refused, make_run, key, when_extended):
    make_run("bot", [1])
    command = *KEYS, f"{key}=bot"
    assert cli(*command, "steps=100")[0] == cli(*command, "steps=100")[0] == 0
    shutil.rmtree(Path("bot"))
    make_run("bot", [2])
    assert f"run is finished, and {key}=bot has changed" in refused(*command, "steps=100")
    assert when_extended in cli(*command, "steps=200")[2]


@pytest.mark.parametrize("spec", ["py:own_reward:nothing", "' PY:own_reward:nothing'"])
def test_a_finished_run_says_that_it_cannot_know_a_users_own_code(cli, spec):
    Path("own_reward.py").write_text("def nothing(positions, lines):\n    return 0 * lines\n")
    command = *KEYS, f"style.reward={spec}", "steps=50"
    first, second = ("cannot tell whether style.reward=" in cli(*command)[2] for _ in range(2))
    assert (first, second) == (False, True)
