"""Which moves of a file an imitation learns."""

from itertools import product

import numpy as np
import pytest

from doublecross.env import Board, DoublecrossError, Games
from doublecross.training import ImitateConfig, TrainConfig
from doublecross.training.imitation.demonstrations import Demonstrations
from doublecross.training.imitation.reading import read_demonstrations


def read(path, players=None, board="3x3"):
    return read_demonstrations(TrainConfig("x", board=board, imitate=ImitateConfig(path, players)))


def learnt(games):
    """Each move that is to be learnt: the lines before it, the lead and the line."""
    examples = games.examples(*games.wanted(slice(None)).nonzero())
    seen = examples.positions(games.board)
    lines = map(bytes, seen.lines)
    return sorted(zip(lines, seen.lead.tolist(), examples.policy.argmax(1).tolist(), strict=True))


def expected(rows, board, is_wanted):
    found = []
    for row in rows:
        game = Games(board)
        for number, line in enumerate(row["moves"]):
            if is_wanted(row, ("blue", "red")[game.mover[0]]) and number >= row.get("opening", 0):
                found.append((bytes(game.lines[0]), int(game.positions().lead[0]), line))
            game.play(line)
    return sorted(found)


@pytest.mark.parametrize(
    ("keys", "players", "is_wanted"),
    [
        ({}, None, lambda row, seat: seat in row["people"]),
        ({"opening": 5}, None, lambda row, seat: seat in row["people"]),
        ({"people": None}, None, lambda row, seat: True),
        ({"people": None}, [" ANN"], lambda row, seat: row[seat] == "Ann"),
        ({}, ["random"], lambda row, seat: row[seat] == "random"),
        ({"blue": "Juno", "red": "Juno"}, ["juno"], lambda row, seat: seat in row["people"]),
    ],
)
def test_it_keeps_the_moves_of_those_who_are_meant(rows, log, keys, players, is_wanted):
    games = rows(40, **keys)
    games[0]["moves"] = games[0]["moves"][:9]  # one is unfinished
    found = read(log(games), players)
    assert learnt(found) == expected(games, found.board, is_wanted)


def test_no_game_is_both_held_out_and_learnt_even_if_it_is_repeated(rows, log):
    games = read(log(rows(60, people=None) * 3))
    cut = games.summary.held_out
    held, others = ({*map(bytes, part)} for part in (games.moves[:cut], games.moves[cut:]))
    assert held and not held & others and games.summary.games == 60
    drawn = games.draw(3000, np.random.default_rng(0))
    late = {bytes(row) for row in drawn.policy if (row < 0).sum() == 10}
    assert len(late) > 30 and late.isdisjoint(map(bytes, games.held_out().policy))


def test_a_result_is_the_movers_and_is_unknown_in_an_unfinished_game(rows, log):
    games = rows(40)
    games[0]["moves"] = games[0]["moves"][:2]
    found = read(log(games))
    margin = found.examples(*found.wanted(slice(None)).nonzero()).margin
    assert np.isnan(margin).sum() == 1 and np.nanmean(margin) > 6


@pytest.mark.parametrize(
    ("count", "keys", "players", "board", "cause"),
    [
        (20, {}, None, "3x3", "too few games to imitate: there are 20"),
        (40, {}, None, "5x5", "give board=3x3"),
        (40, {}, ["Ann", "Bob"], "3x3", "'Bob', of imitate.players, played no game"),
        (40, {"people": []}, None, "3x3", "only bots' moves"),
        (40, {"opening": 24}, None, "3x3", "there are 0"),
    ],
)
def test_games_that_cannot_teach_are_refused(rows, log, count, keys, players, board, cause):
    with pytest.raises(DoublecrossError, match=cause):
        read(log(rows(count, **keys)), players, board)


def test_few_games_and_other_boards_get_a_warning(rows, log, caplog):
    read(log([*rows(40), {"rows": 1, "cols": 1, "moves": [0]}]))
    assert "40 games are too few" in caplog.text and "left out 1 games" in caplog.text


def test_a_runs_games_of_format_1_open(fixtures, rows, log):
    fresh = read(log(rows(40)))
    stored = Demonstrations.load(fixtures / "run-v1-imitation/games.safetensors", fresh.board)
    assert (stored.summary, learnt(stored)) == (fresh.summary, learnt(fresh))


def mirrored(row):
    """A game on 3x3 in each of its eight mirror images, worked out from its dots."""
    board = Board(3, 3)
    lines = {frozenset(board.dots(line)): line for line in range(board.num_lines)}
    for down, across, step in product((0, 3), (0, 3), (1, -1)):
        dots = (
            frozenset((abs(down - r), abs(across - c))[::step] for r, c in board.dots(line))
            for line in row["moves"]
        )
        yield row | {"moves": [lines[each] for each in dots]}


def test_mirror_images_and_unfinished_copies_of_a_game_fall_on_one_side(rows, log):
    originals = rows(60, "random")
    copies = [[*mirrored(row), row | {"moves": row["moves"][:15]}] for row in originals]
    owner = {bytes(row["moves"][:15]): n for n, alike in enumerate(copies) for row in alike}
    games = read(log([row for alike in copies for row in alike]))
    cut = games.summary.held_out
    held, others = (
        {owner[bytes(moves[:15])] for moves in part}
        for part in (games.moves[:cut], games.moves[cut:])
    )
    assert (len(held), len(others)) == (6, 54)


def test_mirror_images_do_not_make_up_for_too_few_games(rows, log):
    with pytest.raises(DoublecrossError, match="there are 10 different"):
        read(log([image for row in rows(10) for image in mirrored(row)]))


@pytest.mark.parametrize("usual", [90, 100])
def test_a_tenth_is_held_out_even_if_most_games_open_alike(log, usual):
    rng = np.random.default_rng(0)
    fixed = [6 * (n < usual) for n in range(100)]
    orders = ([*range(n), *(n + rng.permutation(24 - n)).tolist()] for n in fixed)
    games = read(log([{"rows": 3, "cols": 3, "moves": moves} for moves in orders]))
    assert games.summary.held_out == 20
