"""The coach and matching: in Python, in JavaScript and over HTTP."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict

import numpy as np
import pytest
from starlette.testclient import TestClient

from doublecross.agents import load_agent
from doublecross.agents.careless import CARELESS
from doublecross.arena import load_exam
from doublecross.arena.games.records import Record
from doublecross.arena.matches.blocks import Match
from doublecross.core.rules import replay
from doublecross.env import (
    Board,
    Positions,
    format_move,
    format_position,
)
from doublecross.export.runtime import BundleError, MoveError, load_bundle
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_every_runtime_evaluates_and_analyzes_alike(bundle, exported, ask_node, http, games):
    for position in replay(Board(), games[0])[2:50:13]:
        lines, lead = format_position(position.lines), position.lead
        for call in "evaluate", "analyze":
            own = asdict(getattr(bundle, call)(lines, lead))
            assert alike(own, ask_node(exported, calls=[[call, lines, lead]])["results"][0])
            answer = http.post(f"/v1/{call}", json={"lines": lines, "lead": lead}).json()
            assert answer == own | {"bundle": bundle.id}


@pytest.mark.parametrize(
    ("lines", "win"),
    [
        ("111111110111101111111011010111111111111110111111011111101110", 1),
        ("110111111011100111101111111111111010111101111101111110111111", 0),
    ],
)
def test_a_late_position_is_proved_whatever_the_network_thinks(bundle, lines, win):
    found = bundle.evaluate(lines, -9)
    assert (found.win, found.exact, found.margin > 0) == (win, True, win)


def test_node_solves_the_exam(exported, ask_node):
    exam = load_exam()
    asked = [*(q for q in exam if (q.lines == 0).sum() <= 33)][::6]
    calls = [["analyze", format_position(q.lines), q.lead] for q in asked]
    assert len(calls) > 100
    for question, found in zip(asked, ask_node(exported, calls=calls)["results"], strict=True):
        assert {e["line"]: e["margin"] - question.lead for e in found["lines"]} == question.moves


@pytest.mark.slow
def test_every_runtime_searches_as_the_trainers_agent_does(bundle, exported, ask_node, http, games):
    trainers, bundled = (load_agent(f"{spec},search=32") for spec in ("orion", f"{exported}:orion"))
    assert trainers.fingerprint == bundled.fingerprint
    differs = 0
    for position in replay(Board(), games[1])[3:55:6]:
        lines, lead = format_position(position.lines), position.lead
        batch = Positions(5, 5, position.lines[None], np.array([lead]))
        expected = trainers.probabilities(batch)[0]
        calls = [["probabilities", "orion", lines, lead, 32], ["move", "orion", lines, lead, 7, 32]]
        in_node, line = ask_node(exported, calls=calls)["results"]
        own = bundle.probabilities("orion", lines, lead, search=32)
        for found in own, bundled.probabilities(batch)[0], [*in_node.values()]:
            assert abs(found - expected).max() < 1e-3
        question = {"bot": "orion", "lines": lines, "lead": lead, "seed": 7, "search": 32}
        assert http.post("/v1/move", json=question).json()["line"] == line
        assert bundle.move("orion", lines, lead, seed=7, search=32) == line
        differs += abs(own - bundle.probabilities("orion", lines, lead)).max() > 0.05
    assert differs >= 3


@pytest.mark.parametrize(
    ("bot", "search", "cause"),
    [
        ("level4.5", 8, "only a single network can search"),
        ("orion", -1, "from 0 to"),
        ("orion", 100_001, "from 0 to"),
        ("orion", 1.5, "whole number"),
    ],
)
def test_a_search_that_cannot_be_is_refused(bundle, exported, ask_node, http, bot, search, cause):
    with pytest.raises(MoveError, match=cause):
        bundle.move(bot, "0" * 60, search=search)
    [answer] = ask_node(exported, calls=[["move", bot, "0" * 60, 0, 1, search]])["results"]
    assert answer["error"] == "MoveError" and cause in answer["message"]
    answer = http.post("/v1/move", json={"bot": bot, "moves": [], "search": search})
    assert answer.status_code == 400 and cause in answer.text


def test_the_server_caps_a_search_and_says_what_a_move_settles(http, games):
    assert (
        "0 to 512" in http.post("/v1/move", json={"bot": "orion", "moves": [], "search": 513}).text
    )
    assert (
        "is scripted" in http.post("/v1/move", json={"bot": "hard", "moves": [], "search": 1}).text
    )
    for moves, forced in ("a1b1 a2b2 a1a2", True), ("a1b1 a2b2 b1c1 b2c2 a1a2", False):
        answer = http.post("/v1/move", json={"bot": "hard", "moves": moves}).json()
        assert (answer["boxes"], answer["forced"], answer["decided"]) == (1, forced, False)
    for count in range(45, 60):
        answer = http.post("/v1/move", json={"bot": "hard", "moves": games[0][:count]}).json()
        after = Record.of(Board(), [*games[0][:count], answer["line"]])
        assert answer["decided"] == (max(after.score) >= 13)


def test_when_too_many_reviews_wait_the_next_is_put_off_and_moves_go_on(bundle, monkeypatch):
    gate, review = threading.Event(), bundle.review
    monkeypatch.setattr(bundle, "review", lambda moves: gate.wait(60) and review(moves))
    with TestClient(create_app([bundle])) as http, ThreadPoolExecutor(9) as threads:
        asked = [threads.submit(http.post, "/v1/review", json={"moves": []}) for _ in range(9)]
        refused = next(as_completed(asked, 30)).result()
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "2")
        assert http.post("/v1/move", json={"bot": "juno", "moves": []}).status_code == 200
        gate.set()
        assert sorted(each.result().status_code for each in asked) == [200] * 8 + [503]
        assert http.post("/v1/review", json={"moves": []}).status_code == 200


def test_a_bundle_without_a_coach_says_to_export_it_again(fixtures, ask_node, http):
    old = load_bundle(fixtures / "bundle-v1")
    for call in (
        lambda: old.evaluate("0" * 24),
        lambda: old.review([0]),
        lambda: old.move(old.bots[0].name, "0" * 24, search=4),
    ):
        with pytest.raises(BundleError, match="must be exported again"):
            call()
    results = ask_node(fixtures / "bundle-v1", calls=[["evaluate", "0" * 24], ["review", [0]]])
    assert all("must be exported again" in each["message"] for each in results["results"])
    for route in "evaluate", "analyze", "review":
        answer = http.post(f"/v1/{route}", json={"moves": [0], "bundle": old.id})
        assert answer.status_code == 409 and "must be exported again" in answer.text
    assert [http.get(f"/v1/bots?board={b}").json()["coach"] for b in ("5x5", "3x3")] == [
        True,
        False,
    ]


def test_a_stored_bundle_with_a_coach_judges_as_it_did_and_gains_the_solver(fixtures, ask_node):
    stored, golden = fixtures / "bundle-v1-coach", fixtures / "bundle-v1-coach.json"
    (lines, chances), old = json.loads(golden.read_text()).values(), load_bundle(stored)
    positions = replay(old.board, lines)[:-1]
    rows = np.stack([p.lines for p in positions]), np.array([p.lead for p in positions])
    assert alike(old.coach().judge(*rows)[1].tolist(), chances)
    [in_node] = ask_node(stored, calls=[["review", lines]])["results"]
    assert in_node == asdict(old.review(lines)) and in_node["solved_from"] == 1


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
