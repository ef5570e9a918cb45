"""Ladders for several boards, from one command to a server and a site."""

import json
import shutil
from pathlib import Path

import pytest

from doublecross.arena import Ladder, revise_ladder
from doublecross.arena.matches.blocks import Match
from doublecross.core.board_folders import split_boards
from doublecross.export.bundle_specs import bundle_places

QUICK = "--games", 20, "--workers", 1


@pytest.mark.parametrize("text", ["3x3,2x4", "[3X3, 2 x 4]", "3x3 2×4", "3x3; 2x4,"])
def test_a_list_of_boards_may_be_typed_in_any_way(text):
    assert split_boards(text) == ["3x3", "2x4"]


@pytest.mark.slow
def test_each_board_gets_a_ladder_and_then_a_bundle(cli, refused, fixtures):
    old = fixtures / "ladder-v1-dial"
    status, out, _ = cli("ladder", "--from", old, "--board", "3x2,2x2", "--out", "all", *QUICK)
    assert status == 0 and "3x2" in out and "2x2" in out
    assert {path.name for path in Path("all").iterdir()} == {"2x2", "3x2", "summary.html"}
    assert 'href="3x2/report.html"' in Path("all/summary.html").read_text("utf-8")
    assert "name one, such as all/2x2" in refused("ladder", "--check", "all")

    status, out, _ = cli("export", "all", "--out", "bundles", "--json")
    assert (status, [*json.loads(out)["boards"]]) == (0, ["2x2", "3x2"])
    shipped = ["shipped", "shipped/3x3", "shipped/7x7", "shipped/9x9"]
    assert bundle_places(["bundles", "shipped"]) == ["bundles/2x2", "bundles/3x2", *shipped]
    assert cli("compare", "all/3x2", "bundles/3x2")[0] == 0
    assert "name one" in refused("compare", "all", "bundles")
    shutil.rmtree("all/2x2")
    assert "bundles/2x2 has no ladder in all" in refused("export", "all", "--out", "bundles")


@pytest.mark.slow
def test_each_board_takes_the_runs_that_were_trained_on_it(cli, make_run):
    Path("levels.yaml").write_text("names: Low High\nboards: 2x2, 2x3")
    make_run("a"), make_run("b", board=Ladder.shipped().board.parse("2x3"))
    status, out, _ = cli(
        "ladder", "a", "b", "--out", "all", "--config", "levels.yaml", *QUICK, "--json"
    )
    runs = {b: {p["run"] for p in each["survey"]} for b, each in json.loads(out)["boards"].items()}
    assert (status, runs) == (0, {"2x2": {"a"}, "2x3": {"b"}})


def test_several_boards_need_a_place_of_their_own_and_no_other_change(refused, fixtures):
    shutil.copytree(fixtures / "ladder-v1-dial", "one")
    assert "holds something else" in refused("ladder", "--board", "2x2,3x3", "--out", "one")
    both = "--from", "one", "--board", "2x2,3x3", "--out", "out"
    assert "give one --board" in refused("ladder", *both, "--retune", "low")


@pytest.mark.slow
def test_a_stopped_command_resumes_and_gives_the_same_ladders(fixtures, tmp_path, monkeypatch):
    blocks, real = [], Match.play
    monkeypatch.setattr(Match, "play", lambda m, first: blocks.append(m.games) or real(m, first))

    def move(out, stop_at=None):
        def progress(doing, done):
            if len(blocks) == stop_at:
                raise KeyboardInterrupt

        blocks.clear()
        old, boards = fixtures / "ladder-v1-dial", ["2x2", "2x3"]
        revise_ladder(old, tmp_path / out, board=boards, games=20, workers=1, progress=progress)
        return {
            p.relative_to(tmp_path / out): p.read_bytes() for p in (tmp_path / out).rglob("*.*")
        }

    whole, count = move("whole"), len(blocks)
    assert max(blocks) == 20
    with pytest.raises(KeyboardInterrupt):
        move("stopped", stop_at=count - 10)
    assert move("stopped") == whole
    assert len(blocks) == 10
