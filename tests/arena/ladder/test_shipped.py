"""The shipped ladders of all four boards, and the names that lead to them."""

import json
from dataclasses import replace
from itertools import pairwise

import httpx
import pytest

from doublecross.agents import load_agent
from doublecross.arena import Ladder, MatchResult, play_match, play_tournament
from doublecross.arena.ladder.config import NAMES
from doublecross.arena.ladder.rating import with_ratings
from doublecross.arena.ladder.shipped import shipped_bundle
from doublecross.arena.ladder.verdicts import judge
from doublecross.env import Board
from doublecross.export.packaged import is_export_of
from doublecross.export.runtime import load_bundle

BOARDS = ["5x5", "3x3", "7x7", "9x9"]


@pytest.mark.parametrize("board", BOARDS)
def test_each_board_has_the_eight_names_in_order_with_no_miss_and_its_bundle(board):
    ladder = Ladder.shipped(Board.parse(board))
    assert (judge(ladder), str(ladder.board)) == (ladder, board)
    assert [(level.name, level.target_met) for level in ladder.levels] == [(n, True) for n in NAMES]
    assert all(lower.elo < upper.elo for lower, upper in pairwise(ladder.levels))
    assert is_export_of(ladder)
    assert ladder.levels[-1].source == Ladder.shipped().levels[-1].source  # Orion is one network


def test_a_bot_that_takes_its_own_place_keeps_its_rating_where_the_seat_matters_much():
    ladder = Ladder.shipped(Board(3, 3))
    results = {pair: MatchResult.from_json(each) for pair, each in ladder.pairs.items()}
    others = {level.name: level.fingerprint for level in ladder.levels[:-1]}
    unrated = replace(ladder, round_robin=ladder.round_robin | {"fingerprints": others})
    again = with_ratings(unrated, ladder.levels, results)
    assert again.levels[-1].elo == pytest.approx(ladder.levels[-1].elo, abs=5)


def test_they_are_under_30_mb():
    files = [path for path in Ladder.shipped().directory.rglob("*") if path.is_file()]
    assert 5e6 < sum(path.stat().st_size for path in files) < 30e6


def test_a_name_means_the_bot_of_the_board_that_is_played():
    def games(name):
        played = play_tournament([name, "hard"], games=40, board="7x7", seed=1)
        return played.matches[name, "hard"].to_json()

    assert games("nova") == games("shipped/7x7:nova") != games("shipped/5x5:nova")


def test_a_boards_bundle_is_exported_as_it_is(cli):
    status, out, _ = cli("export", "shipped", "--board", "7x7", "--out", "bundle", "--json")
    assert (status, json.loads(out)["id"]) == (0, load_bundle(shipped_bundle(Board(7, 7))).id)


@pytest.mark.slow
def test_serve_has_every_board_with_5x5_first(serving):
    with serving() as server:
        listing = httpx.get(f"{server.url}v1/bots", trust_env=False).json()
    assert (listing["board"]["rows"], sorted(listing["boards"])) == (5, sorted(BOARDS))


@pytest.mark.slow
@pytest.mark.parametrize("board", ["6x6", "8x8", "9x9"])
def test_orion_beats_hard_on_other_boards(board):
    assert play_match(load_agent("orion"), load_agent("hard"), games=100, board=board).score > 0.97
