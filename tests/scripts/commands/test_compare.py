import json
import shutil
from pathlib import Path

import pytest

from doublecross.arena import Ladder
from doublecross.arena.matches.blocks import Match
from doublecross.export import compare_releases


def test_identical_levels_play_no_games_and_a_ladder_equals_its_bundle(cli, exported, monkeypatch):
    monkeypatch.setattr(Match, "play", lambda *_: pytest.fail("a game was played"))
    status, out, _ = cli("compare", "SHIPPED", exported, "--json", "--out", "pages/a.html")
    found = json.loads(out)
    assert (status, found["passed"], len(found["levels"])) == (0, True, 8)
    wanted = {"name": "Altair", "identical": True, "score": None, "interval": None}
    assert found["levels"][0].items() >= (wanted | {"verdict": "identical"}).items()
    assert "may ship" in Path("pages/a.html").read_text("utf-8")
    status, out, _ = cli("compare", exported, "shipped", "--out", "pages/a.html")
    assert (status, out.splitlines()[-1]) == (0, "shipped may ship.")


@pytest.mark.slow
def test_a_weaker_top_level_may_not_ship(cli, exported):
    weak = "--replace", "orion=level7.5", "--games", 8
    assert cli("ladder", "--from", "shipped", "--out", "<new>", *weak)[0] == 0
    status, out, err = cli("compare", exported, "<new>", "--out", "page.html", "--games", 100)
    assert (status, out.count("identical")) == (3, 7)
    assert err.splitlines()[-1].endswith("Orion (weaker)")
    page = Path("page.html").read_text("utf-8")
    assert "may not ship" in page and "&lt;new&gt;" in page and "<new>" not in page
    better = compare_releases("<new>", Ladder.shipped(), games=400, workers=1)
    assert better.passed and better.levels[-1].interval[0] > 0.6


def test_what_cannot_be_compared_gets_one_line(refused, fixtures, exported):
    assert "the boards differ" in refused("compare", "shipped", fixtures / "ladder-v1-missed")
    assert "not a ladder or a bundle" in refused("compare", "shipped", "nowhere")
    shutil.copytree(Ladder.shipped().directory, "copy", ignore=shutil.ignore_patterns("bundle"))
    manifest = Path("copy/ladder.json")
    manifest.write_text(manifest.read_text("utf-8").replace("Orion", "Vega"), "utf-8")
    assert "copy has Altair, Halley" in refused("compare", "shipped", "copy")
    for side, pattern in ("copy", "nova*.safetensors"), (shutil.copytree(exported, "b"), "nova*"):
        next(Path(side).glob(pattern)).write_bytes(b"cut")
        assert "nova" in refused("compare", side, side)
    Path("notes.html").write_text("mine")
    assert "not a comparison" in refused("compare", "shipped", "shipped", "--out", "notes.html")
