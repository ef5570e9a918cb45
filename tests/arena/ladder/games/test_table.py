import numpy as np
import pytest

from doublecross.agents import load_agent
from doublecross.arena.games.symmetry import hash_positions_reached, mirror_images
from doublecross.arena.ladder.games.journal import journal_in
from doublecross.arena.ladder.games.table import Context, Table
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board
from doublecross.parallel.workers import Workers

BOARD = Board(2, 3)


def table(bot="altair", board=BOARD, **keys):
    return Table(Context(0, Workers(1), **keys), board, "test", {"bot": load_agent(bot)})


def test_a_closer_look_adds_new_games_up_to_the_cap():
    games, pair = table(most_games=301), ("bot", "Medium")
    assert games.play({pair: 100}, "")
    first = games.results[pair].margins.copy()
    assert not games.play({pair: 100}, "")
    assert games.play({pair: 200}, "") and (games.results[pair].margins != 2 * first).any()
    games.play({pair: 1000}, "")
    assert games.games(pair) == 301


def test_blunders_are_given_only_once_every_gift_is_judged():
    games, top = table(), load_agent("orion")
    for count in 200, 400:
        games.play({("bot", "Medium"): count}, "")
        assert "blunders_three" not in games.habits("bot")
        assert games.judge_gifts(["bot"], top) and not games.judge_gifts(["bot"], top)
        assert 0 < games.habits("bot")["blunders_three"] < games.habits("bot")["gives_three"]


@pytest.mark.parametrize("board", [Board(3, 3), BOARD])
def test_mirror_images_are_one_game(board):
    moves = Match(load_agent("easy"), load_agent("easy"), 20, board, 0).play(0).moves
    hashes = [hash_positions_reached(board, image[moves]) for image in mirror_images(board)]
    assert (np.array(hashes) == hashes[0]).all() and len(set(hashes[0])) == 20


def test_a_bot_whose_only_choice_is_among_mirror_images_has_no_variety():
    games, pair = table("orion,temperature=0", Board(3, 3)), ("bot", "Predictable")
    games.play({pair: 200}, "")
    first = games.results[pair].distinct
    plain = Match(games.bots["bot"], games._player(pair[1]), 200, games.board, 0).play(0).moves
    assert first < len(np.unique(plain, axis=0)) / 200 / 2
    games.play({pair: 800}, "")  # which is four batches, and no less varied for that
    assert games.results[pair].distinct == pytest.approx(first, rel=0.3)


def test_saved_games_serve_only_the_same_bots_and_survive_a_cut_line(tmp_path, monkeypatch):
    def play(bot):
        with pytest.raises(KeyboardInterrupt), journal_in(tmp_path) as journal:
            games = table(bot, journal=journal)
            games.play({("bot", "Medium"): 600}, "")
            raise KeyboardInterrupt
        return games.results["bot", "Medium"].margins.tolist(), games.habits("bot")

    before, blocks, real = play("altair"), [], Match.play
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-50])
    monkeypatch.setattr(Match, "play", lambda m, first: blocks.append(first) or real(m, first))
    assert (play("altair"), blocks) == (before, [512])
    assert (play("altair"), blocks) == (before, [512])
    assert play("nova") != before and blocks == [512, 0, 256, 512]
