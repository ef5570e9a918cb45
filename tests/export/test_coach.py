"""The coach and matching: in Python, in JavaScript and over HTTP."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from starlette.testclient import TestClient

from doublecross.agents import load_agent
from doublecross.agents.careless import CARELESS
from doublecross.arena.matches.blocks import Match
from doublecross.core.rules import Position, replay
from doublecross.env import (
    Board,
    Games,
    Solver,
    format_move,
    format_position,
    parse_moves,
)
from doublecross.export.runtime import BundleError, MoveError, coach, load_bundle
from doublecross.scripts.served_bots import SERVED
from doublecross.server.app import create_app


@pytest.fixture(scope="module")
def bundle(exported):
    return load_bundle(exported)


@pytest.fixture(scope="module")
def http(bundle, fixtures):
    return TestClient(create_app([bundle, load_bundle(fixtures / "bundle-v1")], scripted=SERVED))


@pytest.fixture(scope="module")
def games():
    return Match(CARELESS, load_agent("lyra"), 6, Board(), 3).play(0).moves.tolist()


def alike(one, other):
    """Equal, but for the last digit of a chance."""
    if isinstance(one, dict):
        return one.keys() == other.keys() and alike([*one.values()], [other[key] for key in one])
    if isinstance(one, list):
        return len(one) == len(other) and all(map(alike, one, other))
    return abs(one - other) < 2e-4 if isinstance(one, float) else one == other


def test_every_runtime_gives_the_same_review(bundle, exported, ask_node, http, games):
    named = " ".join(f"{n}. {format_move(Board(), line)}" for n, line in enumerate(games[0], 1))
    asked = [*games[:3], games[3][:35], [], named]
    in_node = ask_node(exported, calls=[["review", moves] for moves in asked])["results"]
    for moves, from_node in zip(asked, in_node, strict=True):
        review = asdict(bundle.review(moves))
        assert alike(review, from_node)
        assert http.post("/v1/review", json={"moves": moves}).json() == review | {
            "bundle": bundle.id
        }
    assert in_node[0] == in_node[-1] and in_node[0]["turning_point"]


def test_a_review_agrees_with_evaluate_and_with_the_rules(bundle, exported, ask_node, http, games):
    game, review = Games(Board()), bundle.review(games[0])
    for number, move in enumerate(review.moves, 1):
        lines, lead = format_position(game.lines[0]), int(game.positions().lead[0])
        seen = asdict(bundle.evaluate(lines, lead))
        assert (move.move, move.seat) == (number, ("blue", "red")[game.mover[0]])
        assert alike(seen, {"win": move.before, "best": move.best})
        again = game.play(move.line)[0]
        if number < 60:
            following = review.moves[number].before
            assert move.after == pytest.approx(following if again else 1 - following)
        if number == 30:
            assert alike(seen, ask_node(exported, calls=[["evaluate", lines, lead]])["results"][0])
            answer = http.post("/v1/evaluate", json={"moves": games[0][:29]}).json()
            assert answer == seen | {"bundle": bundle.id}
    assert move.after == (game.score[0].argmax() == game.mover[0])


def test_slips_are_seldom_best_moves_and_the_turning_point_is_the_losers(bundle, games):
    solver, slips, wrongly = Solver(), 0, 0
    for lines in games:
        game, review = Games(Board()), bundle.review(lines)
        for move in review.moves:
            if move.slip and move.move > 28:
                slips += 1
                wrongly += move.line in solver.best_lines(Board(), game.lines[0])
            game.play(move.line)
        turning = review.moves[review.turning_point - 1]
        assert turning.slip and turning.seat == ("blue", "red")[game.score[0].argmin()]
    assert slips >= 10 and wrongly <= slips / 5


@pytest.mark.parametrize(
    ("drawn", "line", "best", "cause"),
    [
        ("a1-b1 a2-b2 a1-a2", "c3-d3", "b1-b2", "passed over a box"),
        ("a1-b1 a2-b2", "a1-a2", "c3-d3", "drew a third side"),
        ("a1b1 b1c1 a2b2 b2c2 c3d3 d2d3", "a1-a2", "c2-d2", "opened a longer chain than needed"),
        ("a1b1 b1c1 a2b2 b2c2 a1a2", "b1-b2", "c1-c2", "took all where a double-deal wins"),
        ("a1-b1", "b1-c1", "c3-d3", "lost the fight for control"),
    ],
)
def test_a_slips_cause(drawn, line, best, cause):
    board = Board(2, 3)
    *lines, line, best = parse_moves(board, f"{drawn} {line} {best}")
    assert coach._cause(board, Position(replay(board, lines)[-1].lines, 0), line, best) == cause


def test_the_turning_point_is_the_losers_last_move_from_a_won_position():
    def turning_point(for_blue, favour):
        seats = [0, 1] * 5 + [0]
        wins = [1 - win if seat else win for win, seat in zip(for_blue, seats, strict=True)]
        return coach._turning_point(wins, wins[:-1], seats, favour)

    for_blue = [0.5, 0.9, 0.9, 0.1, 0.9, 0.95, 0.9, 0.2, 0.6, 0.02, 0]
    assert turning_point(for_blue, [1, 1, 0, 0, 1, 1, 0, 1, 0.9, 1]) == 7
    assert turning_point(for_blue, [1, 1, 0, 0, 1, 1, 0, 1, 0, 1]) == 9
    assert turning_point([1 - win for win in for_blue], [0] * 10) == 6
    assert turning_point([0.01] * 10 + [0], [0.5] * 10) is None
    assert turning_point([*for_blue[:-1], 0.5], [0.5] * 10) is None


class Oracle:
    """Exact on 3x3, but it takes the `blind` position for lost, and prefers a losing line there."""

    def __init__(self, blind):
        self.blind, self.solver = blind, Solver()

    def judge(self, rows, leads):
        probs, wins = np.zeros(rows.shape), (np.sign(leads) + 1) / 2
        for n in np.flatnonzero(~rows.all(axis=1)):
            values = self.solver.move_values(Board(3, 3), rows[n].astype(np.uint8))
            keeps = leads[n] + np.array([*values.values()]) > 0
            probs[n, [*values]], wins[n] = np.where(keeps, 1, 0.01), keeps.any()
            probs[n] *= np.linspace(0.5, 1, 24)
            if np.array_equal(rows[n], self.blind):
                probs[n, [*values]], wins[n] = np.where(keeps, 0.5, 0.1), 0.01
                probs[n, np.array([*values])[~keeps][-1]] = 1
        return probs, wins


def test_a_look_ahead_finds_a_win_that_the_bot_does_not_see_at_once():
    board, hidden = Board(3, 3), 0
    for lines in Match(CARELESS, CARELESS, 12, Board(3, 3), 1).play(0).moves.tolist():
        truth = coach.review(Oracle(None), board, lines).turning_point
        if not truth:
            continue
        review = coach.review(Oracle(replay(board, lines)[truth - 1].lines), board, lines)
        if review.moves[truth - 1].best != lines[truth - 1]:
            hidden += 1
            assert (review.moves[truth - 1].before, review.turning_point) == (0.01, truth)
    assert hidden >= 5


def test_a_bundle_without_a_coach_says_to_export_it_again(fixtures, ask_node, http):
    old = load_bundle(fixtures / "bundle-v1")
    for call in lambda: old.evaluate("0" * 24), lambda: old.review([0]):
        with pytest.raises(BundleError, match="must be exported again"):
            call()
    results = ask_node(fixtures / "bundle-v1", calls=[["evaluate", "0" * 24], ["review", [0]]])
    assert all("must be exported again" in each["message"] for each in results["results"])
    for route in "evaluate", "review":
        answer = http.post(f"/v1/{route}", json={"moves": [0], "bundle": old.id})
        assert answer.status_code == 409 and "must be exported again" in answer.text
    assert [http.get(f"/v1/bots?board={b}").json()["coach"] for b in ("5x5", "3x3")] == [
        True,
        False,
    ]


def test_a_stored_bundle_with_a_coach_reviews_as_it_always_did(fixtures, ask_node):
    stored, golden = fixtures / "bundle-v1-coach", fixtures / "bundle-v1-coach.json"
    lines, chances = json.loads(golden.read_text()).values()
    [in_node] = ask_node(stored, calls=[["review", lines]])["results"]
    for review in asdict(load_bundle(stored).review(lines)), in_node:
        assert alike([move["before"] for move in review["moves"]], chances)


def test_next_level_finds_a_player_and_is_the_same_everywhere(bundle, exported, ask_node, http):
    rng, elos, histories = np.random.default_rng(0), [bot.elo for bot in bundle.bots], [[]]
    for true in 1.5, 4.5, 7:
        results = []
        for _ in range(60):
            level = bundle.next_level(results)
            gap = np.diff(np.interp([level, true], range(1, 9), elos))[0]
            results.append([level, float(rng.random() < 1 / (1 + 10 ** (-gap / 400)))])
        assert level == pytest.approx(true, abs=0.45)
        histories += [results[:3], results]
    histories += [[[8, 1]] * 50, [[1, 0]] * 50]
    levels = [bundle.next_level(results) for results in histories]
    assert levels[-2:] == [8, 1]
    assert (
        ask_node(exported, calls=[["nextLevel", each] for each in histories])["results"] == levels
    )
    assert [
        http.post("/v1/next-level", json={"results": r}).json()["level"] for r in histories
    ] == levels


def test_next_level_starts_low_and_rises_a_level_at_a_time(bundle, exported, ask_node):
    results = []
    for _ in range(9):
        results.append([bundle.next_level(results), 1])
    assert [level for level, _ in results[:7]] == [1, 2, 3, 4, 5, 6, 7] and results[8][0] > 7.9
    calls = [["nextLevel", results[:games]] for games in range(9)]
    assert ask_node(exported, calls=calls)["results"] == [level for level, _ in results]


def test_next_level_takes_the_names_that_a_move_gives(bundle, exported, ask_node, http):
    level = bundle.next_level([[5, 1], [6.5, 0], [5, 0]])
    named = [["Juno", 1], ["level6.5", 0], ["juno", 0]]
    assert bundle.next_level(named) == level
    assert ask_node(exported, calls=[["nextLevel", named]])["results"] == [level]
    assert bundle.bots[4].target == "hard"
    for results in named, [["Hard", 1], *named[1:]]:
        assert http.post("/v1/next-level", json={"results": results}).json()["level"] == level
    assert http.post("/v1/next-level", json={"results": [["nobody", 1]]}).status_code == 404


@pytest.mark.parametrize(
    "results", [[[9, 1]], [[1, 2]], [[0.5, 1]], [[3]], [["juno", 2]], "3,1", None]
)
def test_next_level_refuses_what_is_no_result(bundle, fixtures, ask_node, http, results):
    with pytest.raises(MoveError, match="score"):
        bundle.next_level(results)
    [answer] = ask_node(fixtures / "bundle-v1-dial", calls=[["nextLevel", results]])["results"]
    assert answer["error"] == "MoveError"
    assert http.post("/v1/next-level", content=json.dumps({"results": results})).status_code == 400
