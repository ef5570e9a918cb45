import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.arena import Ladder
from doublecross.env import Board
from doublecross.export.parity import varied_positions
from doublecross.export.runtime import load_bundle

QUICK = "--out", "bundle", "--games", "40", "--workers", "1"


@pytest.mark.slow
def test_any_networks_are_named_rated_and_ordered(cli, make_run):
    make_run("seed=1", board=Board(3, 3))
    status, out, err = cli("export", "Boss=juno", "seed=1", "--board", "3x3", *QUICK)
    bundle = load_bundle("bundle")
    assert (status, bundle.rows, [bot.name for bot in bundle.bots]) == (0, 3, ["Seed1", "Boss"])
    assert bundle.bots[0].elo < 1300 < bundle.bots[1].elo
    assert "Boss" in out
    assert "temperature 0.3" in err

    positions = varied_positions(Board(3, 3), 20)
    exported, own = (load_agent(s).probabilities(positions) for s in ("bundle:level1", "seed=1"))
    np.testing.assert_allclose(exported, own, atol=1e-4)
    pairs = json.loads(Path("bundle/manifest.json").read_text())["round_robin"]["pairs"]
    assert {("Boss", "Hard"), ("Seed1", "Easy")} <= {(pair["a"], pair["b"]) for pair in pairs}


def test_one_checkpoint_is_a_bundle_for_its_own_board(cli, make_run):
    status, out, err = cli("export", f"{make_run('hard')}@200,temperature=0.3", *QUICK, "--json")
    [bot] = json.loads(out)["bots"]
    assert (status, bot["temperature"], bot["source"]["step"]) == (0, 0.3, 200)
    assert "Note" not in err
    assert load_bundle("bundle").move("level1", "0" * 12) in range(12)


@pytest.mark.parametrize(
    ("sources", "cause"),
    [
        ("hard", "a level is a network"),
        ("run,temperature=0", "a level is a checkpoint"),
        ("juno level5", "would be the same bot"),
        ("juno run", "choose it with --board"),
        ("A=juno a=lyra", "a already names another player"),
        ("Hard=juno", "already names another player"),
        ("shipped juno", "export it alone"),
        ("shipped --board 4x4", "ladder --from shipped --board"),
        ("juno nobody", "unknown agent 'nobody'"),
    ],
)
def test_a_bad_request_is_refused(refused, make_run, sources, cause):
    make_run()
    assert cause in refused("export", *sources.split(), "--out", "bundle")
    assert not Path("bundle").exists()


@pytest.mark.slow
def test_a_level_that_missed_is_named_by_export_and_by_verify(cli):
    shutil.copytree(Ladder.shipped().directory, "ladder", ignore=shutil.ignore_patterns("bundle"))
    document = json.loads(Path("ladder/ladder.json").read_text())
    document["levels"][2]["target_met"] = False
    Path("ladder/ladder.json").write_text(json.dumps(document))
    for command in ("export", "ladder", "--out", "bundle"), ("verify", "bundle", "--json"):
        status, _, err = cli(*command)
        assert (status, "marked Nova MISSED" in err) == (0, True)
    assert "MISSED" not in cli("verify", "shipped")[2]
