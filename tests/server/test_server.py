import asyncio
import json
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import httpx
import psutil
import pytest
import uvicorn
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families
from uvicorn.server import ServerState

from doublecross.env import Board, Games, format_move, format_position
from doublecross.export.runtime import load_bundle
from doublecross.server import connection
from doublecross.server.app import create_app
from doublecross.server.schema import Question

ROUTES = "move", "bots", "evaluate", "analyze", "review", "next-level"
EMPTY = "0" * 60
ONE_BOX = "".join(str(int(line in (0, 5, 30, 31))) for line in range(60))


def workers_of(server):
    workers = []
    for child in psutil.Process(server.pid).children():
        with suppress(psutil.NoSuchProcess):  # one that was killed may not have been reaped yet
            if "spawn_main" in " ".join(child.cmdline()):
                workers.append(child)
    return workers


def client(server):
    return httpx.Client(base_url=server.url, timeout=120, trust_env=False)


@pytest.fixture(scope="module")
def api(serving, exported, fixtures):
    origin = "--allow-origin", "HTTPS://Games.example:443/"
    with serving(exported, fixtures / "bundle-v1", *origin) as server, client(server) as http:
        yield http


def ask(api, **question):
    response = api.post("/v1/move", json=question)
    assert response.status_code == 200, response.text
    return response.json()


def test_a_move_is_the_runtimes(api, exported):
    bundle = load_bundle(exported)
    listing = api.get("/v1/bots").json()
    assert (listing["bundle"], listing["board"]) == (bundle.id, {"rows": 5, "cols": 5})
    assert [bot["name"] for bot in listing["bots"]] == [bot.name for bot in bundle.bots]
    for seed, bot in enumerate(bundle.bots):
        line = bundle.move(bot.name, ONE_BOX, -1, seed)
        assert ask(api, bot=bot.name.upper(), lines=ONE_BOX, lead=-1, seed=seed, later=1) == {
            "line": line,
            "move": format_move(Board(), line),
            "boxes": 0,
            "forced": False,
            "decided": False,
            "bot": bot.name,
            "bundle": bundle.id,
        }


def test_a_bot_may_be_a_setting_of_the_dial(api, exported):
    bundle = load_bundle(exported)
    for seed in range(10):
        answer = ask(api, bot="Level 1.50", lines=EMPTY, seed=seed)
        assert (answer["bot"], answer["line"]) == (
            "level1.5",
            bundle.move("level1.5", EMPTY, 0, seed),
        )
    assert ask(api, bot="level4.0", lines=EMPTY)["bot"] == "Zhao"


@pytest.mark.parametrize("players", [("orion", "easy"), ("medium", "hard")])
def test_whole_turns_from_moves_equal_single_moves_from_lines(api, players):
    game, moves, longest = Games(Board()), [], 0
    while not game.over[0]:
        seat = game.mover[0]
        listed = moves if seat else " ".join(moves)
        turn = ask(api, bot=players[seat], moves=listed, seed=7, turn=True)["turn"]
        for move in turn:
            assert game.mover[0] == seat
            seen = game.positions()
            position = {"lines": format_position(seen.lines[0]), "lead": int(seen.lead[0])}
            assert ask(api, bot=players[seat], seed=7, **position)["line"] == move["line"]
            assert game.play(move["line"])[0] == move["boxes"]
            moves.append(move["move"])
        assert game.over[0] or game.mover[0] != seat
        longest = max(longest, len(turn))
    assert longest > 2


def test_a_request_may_pin_a_bundle(api, fixtures):
    old = load_bundle(fixtures / "bundle-v1")
    assert api.get("/healthz").json()["bundles"] == [api.get("/v1/bots").json()["bundle"], old.id]
    assert api.get("/v1/bots", params={"bundle": old.id}).json()["board"]["rows"] == 3
    answer = ask(api, bot="orion", moves=[], seed=1, bundle=old.id)
    assert (answer["bundle"], answer["line"]) == (old.id, old.move("orion", "0" * 24, 0, 1))


@pytest.mark.parametrize(
    ("question", "status", "cause"),
    [
        ({"lines": EMPTY[1:]}, 400, "has 60 lines, got 59"),
        ({"lines": "1" * 60, "lead": 1}, 400, "the game is over"),
        ({"moves": list(range(60))}, 400, "the game is over"),
        ({"lines": EMPTY, "bot": "level8.5"}, 404, "from level1 to level8"),
        ({"lines": EMPTY, "bot": "nobody"}, 404, "unknown bot 'nobody': expected Altair"),
        ({"lines": EMPTY, "bot": "perfect@30"}, 404, "unknown bot"),
        ({"lines": EMPTY, "bot": "juno,temperature=0"}, 404, "unknown bot"),
        ({"lines": EMPTY, "bundle": "gone"}, 404, "unknown bundle 'gone'"),
        ({"lines": ONE_BOX}, 400, "lead is needed"),
        ({"lines": ONE_BOX, "lead": 0}, 400, "a lead of 0 is impossible"),
        ({"lines": ONE_BOX, "lead": 2, "bot": "hard"}, 400, "a lead of 2 is impossible"),
        ({"lines": ONE_BOX, "lead": True}, 400, "lead: expected a whole number, got True"),
        ({"lines": EMPTY, "seed": 1.5}, 400, "seed: expected a whole number, got 1.5"),
        ({"lines": EMPTY, "seed": 10**30}, 400, "seed must fit in 64 bits"),
        ({"lines": 5}, 400, "lines: expected a string or a list"),
        ({"moves": ["a1-b2"]}, 400, "move 1: a1-b2 is a diagonal"),
        ({"moves": "a1-b1 B1A1"}, 400, "move 2: a1-b1 is already drawn"),
        ({"moves": ["a1-b1", ""]}, 400, "move 2: each item must be one move"),
        ({"moves": [0, 5, 30, 31], "lead": -1}, 400, "a lead of 1, not -1"),
        ({"moves": [], "lines": EMPTY}, 400, "either lines or moves"),
        ({}, 400, "either lines or moves"),
    ],
)
def test_a_bad_question_is_told_why(api, question, status, cause):
    response = api.post("/v1/move", json={"bot": "juno"} | question)
    assert response.status_code == status
    assert cause in response.json()["error"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"bot": "juno",', 400, "not valid JSON"),
        (b"\x80\x81", 400, "not valid JSON"),
        (b"[" * 16_000, 400, "not valid JSON"),
        (b"", 400, "a JSON object"),
        (b"[1]", 400, "a JSON object"),
        (b"{}", 400, "bot is missing"),
        (b" " * 20_000, 413, "larger than 16,384 bytes"),
        ([b" " * 1000] * 20, 413, "larger than 16,384 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_is_told_why(api, body, status, cause):
    response = api.post("/v1/move", content=body, headers={"origin": "https://games.example"})
    assert (response.status_code, "access-control-allow-origin" in response.headers) == (
        status,
        True,
    )
    assert cause in response.json()["error"]


def test_a_body_that_never_comes_is_given_up(monkeypatch, fixtures):
    async def stalled():
        yield b"{"
        await asyncio.sleep(60)

    async def post():
        transport = httpx.ASGITransport(create_app([load_bundle(fixtures / "bundle-v1")]))
        async with httpx.AsyncClient(transport=transport, base_url="http://app") as http:
            return await http.post("/v1/move", content=stalled())

    monkeypatch.setattr("doublecross.server.body._SECONDS", 0.01)
    response = asyncio.run(post())
    assert (response.status_code, response.headers["connection"]) == (408, "close")
    assert response.json() == {"error": "the body took over 0.01 s"}


def test_a_request_gets_its_own_board_or_a_refusal_that_names_both(api, fixtures):
    small, default = load_bundle(fixtures / "bundle-v1").id, api.get("/v1/bots").json()["bundle"]
    for size in {"board": "3X3"}, {"board": {"rows": 3, "cols": 3}}, {"rows": 3, "cols": 3}:
        assert ask(api, bot="orion", moves=[], **size)["bundle"] == small
        pinned = api.post("/v1/move", json={"bot": "orion", "moves": [], "bundle": default} | size)
        assert pinned.status_code == 404 and re.search("3x3.* 5x5", pinned.json()["error"])
    assert api.get("/v1/bots?board=3x3").json()["bundle"] == small
    assert "4x4 board: this server plays on 5x5 and 3x3" in api.get("/v1/bots?board=4x4").text


def test_counts_among_the_moves_are_not_lines(api):
    clean = ask(api, bot="juno", moves=[0, 5], seed=1)
    for moves in "1. 0 2. 5", "1 a1-b1 2 a2-b2":
        assert ask(api, bot="juno", moves=moves, seed=1) == clean
    for moves in "[[0,1],[2,3]]", [[0, 1], [2, 3]]:
        assert api.post("/v1/move", json={"bot": "juno", "moves": moves}).status_code == 400


def test_a_header_must_be_small(api):
    assert api.get("/healthz", headers={"cookie": "x" * 16_000}).is_success
    large = api.get("/healthz", headers={"cookie": "x" * 40_000})
    assert large.status_code == 431 and "larger than 32,768 bytes" in large.json()["error"]


@pytest.mark.parametrize(
    "sent", [b"", b"GET /healthz HT", b"GET /healthz HTTP/1.1\r\nhost: a\r\n\r\n\r\n\r\nGET"]
)
def test_a_connection_that_sends_no_request_is_closed(fixtures, monkeypatch, sent):
    async def wait():
        app = create_app([load_bundle(fixtures / "bundle-v1")])
        config = uvicorn.Config(app, log_config=None, timeout_keep_alive=100)
        protocol = partial(connection.LimitedConnection, config, ServerState(), {})
        async with await asyncio.get_running_loop().create_server(protocol, "127.0.0.1") as server:
            reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
            with closing(writer):
                writer.write(sent)
                return await asyncio.wait_for(reader.read(), 20)

    monkeypatch.setattr(connection, "SECONDS_FOR_HEADER", 0.2)
    assert (b"200 OK" in asyncio.run(wait())) == (b"host" in sent)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()), st.lists
)


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.sampled_from([{"lines": EMPTY}, {"moves": []}]),
    st.dictionaries(st.sampled_from(list(Question.model_fields)), VALUES),
)
def test_no_question_is_a_server_error(api, position, changes):
    response = api.post("/v1/move", content=json.dumps({"bot": "juno"} | position | changes))
    assert response.status_code in (200, 400, 404)
    assert ("line" if response.is_success else "error") in response.json()


def test_json_need_not_be_labelled_and_may_have_a_bom(api):
    body = b'\xef\xbb\xbf{"bot": "Juno", "moves": "A1 B1"}\r\n'
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert api.post("/v1/move", content=body, headers=form).is_success


def test_other_paths_and_methods_are_refused_in_json(api):
    assert api.get("/v1/move").json() == {"error": "method not allowed: GET '/v1/move'"}
    assert api.get("/manifest.json").json() == {"error": "not found: GET '/manifest.json'"}


def test_the_openapi_description_has_a_working_example(api):
    description = api.get("/openapi.json").json()
    assert set(description["paths"]) == {"/healthz", *(f"/v1/{name}" for name in ROUTES)}
    assert set(description["paths"]["/v1/move"]["post"]["responses"]) == {"200", "4XX", "503"}
    schemas = description["components"]["schemas"]
    assert set(ask(api, **schemas["Question"]["examples"][0])) == set(schemas["Answer"]["required"])


def test_only_allowed_origins_may_read_answers(api):
    def allowed(method, origin):
        headers = {"origin": origin, "access-control-request-method": "POST"}
        return api.request(method, "/v1/move", headers=headers).headers.get(
            "access-control-allow-origin"
        )

    for method in ("OPTIONS", "POST"):
        assert allowed(method, "https://games.example") == "https://games.example"
        assert allowed(method, "https://other.example") is None


def test_a_port_in_use_is_named(api, refused, fixtures):
    port = api.base_url.port
    assert f"port {port}: Address already" in refused(
        "serve", fixtures / "bundle-v1", "--port", port
    )


@pytest.mark.slow
@pytest.mark.parametrize(("workers", "stop"), [("1", signal.SIGINT), ("2", signal.SIGTERM)])
def test_stopping_answers_the_request_in_hand(serving, fixtures, workers, stop):
    body = b'{"bot": "orion", "moves": []}'
    head = (
        b"POST /v1/move HTTP/1.1\r\nhost: a\r\nexpect: 100-continue\r\ncontent-length: %d\r\n\r\n"
    )
    with serving(fixtures / "bundle-v1", "--workers", workers) as server, client(server) as http:
        health = http.get("/healthz", headers={"origin": "https://games.example"})
        assert "access-control-allow-origin" not in health.headers
        assert http.base_url.host == "127.0.0.1"
        children = psutil.Process(server.pid).children()
        with socket.create_connection(("127.0.0.1", http.base_url.port), timeout=60) as slow:
            slow.sendall(head % len(body))
            assert b"100 Continue" in slow.recv(1000)
            server.send_signal(stop)
            time.sleep(1)
            slow.sendall(body)
            assert b"200 OK" in slow.recv(1000)
        assert server.wait(60) == 0
        assert server.stderr.read().count("\n") == 1
        assert not still_running(children)


@pytest.mark.slow
def test_workers_keep_their_bots_and_end_with_their_parent(serving, fixtures, tmp_path):
    directory = shutil.copytree(fixtures / "bundle-v1", tmp_path / "bundle")
    with serving(directory, "--workers", "2") as server:
        with client(server) as http:
            before = ask(http, bot="orion", moves=[], seed=3)
        shutil.rmtree(directory)
        workers = workers_of(server)
        assert len(workers) == 2
        for worker in workers:
            worker.suspend()
        time.sleep(1)  # so that they die in the middle of a health check
        for worker in workers:
            with suppress(psutil.NoSuchProcess):  # what counts is that it is replaced
                worker.kill()
        with client(server) as http:
            assert not still_running(workers)
            assert ask(http, bot="orion", moves=[], seed=3) == before
        children = psutil.Process(server.pid).children()
        server.kill()
        assert not still_running(children)


def still_running(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while (left := list(filter(running, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return left


@pytest.mark.slow
def test_metrics_add_up_over_workers_and_the_log_has_a_line_a_request(serving, fixtures):
    asked = ["low"] * 12 + ["level1.25", "level1.5", "nobody"]
    with serving(fixtures / "bundle-v1-dial", "--workers", "2", "--log", "json") as server:
        while len(workers := workers_of(server)) < 2:
            time.sleep(0.05)
        for turn, bot in enumerate(asked):
            workers[turn % 2].suspend()  # so that the other must answer
            with client(server) as http:
                http.post("/v1/move", json={"bot": bot, "moves": []})
            workers[turn % 2].resume()
        with client(server) as http:
            http.get('/"\u00e9%0A')
            families = text_string_to_metric_families(http.get("/metrics").text)
        counts = {
            (s.name.removeprefix("doublecross_"), *sorted(s.labels.values())): s.value
            for family in families
            for s in family.samples
        }
        rows = [json.loads(server.stdout.readline()) for _ in range(len(asked) + 2)]
    bundle = load_bundle(fixtures / "bundle-v1-dial").id
    assert counts["requests_total", *sorted(["/v1/move", "200", "Low", bundle])] == 12
    assert counts["request_seconds_count", *sorted(["/v1/move", "level1.x", bundle])] == 2
    assert counts["errors_total", "", "/v1/move", bundle] == 1
    assert counts["errors_total", "", "", "other"] == 1
    assert [row["bundle"] for row in rows] == [bundle] * 15 + [None] * 2
    assert [row["status"] for row in rows] == [200] * 14 + [404, 404, 200]
    assert (rows[12]["bot"], rows[15]["path"]) == ("level1.25", '/"\u00e9\n')


@pytest.mark.slow
def test_metrics_and_new_workers_need_no_temporary_file(serving, fixtures, tmp_path, monkeypatch):
    def moves_counted():
        with client(server) as http:
            ask(http, bot="orion", moves=[])
            families = text_string_to_metric_families(http.get("/metrics").text)
        [requests] = (each.samples for each in families if each.name == "doublecross_requests")
        return sum(each.value for each in requests if each.labels["route"] == "/v1/move")

    (scratch := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with serving(fixtures / "bundle-v1", "--workers", "2") as server:
        assert moves_counted() == 1
        shutil.rmtree(scratch)
        assert moves_counted() == 2
        for total in 3, 4:  # the second replacements take up the first workers' tables
            workers = workers_of(server)
            for worker in workers:
                worker.kill()
            assert not still_running(workers) and moves_counted() == total


@pytest.mark.parametrize("route", ["move", "next-level"])
def test_the_url_may_choose_the_bundle_and_must_agree_with_the_body(api, fixtures, route):
    def post(query, **keys):
        body = {"bot": "orion", "moves": [], "results": []} | keys
        return api.post(f"/v1/{route}?{query}", json=body)

    small = load_bundle(fixtures / "bundle-v1").id
    for query in f"bundle={small}", "board=3x3", "rows=3&cols=3":
        assert (
            post(query).json()["bundle"] == api.get(f"/v1/bots?{query}").json()["bundle"] == small
        )
    assert post("bundle=gone").status_code == post("board=4x4").status_code == 404
    assert "more than one board" in post("board=3x3", board="5x5").json()["error"]
    assert "more than one bundle" in post(f"bundle={small}&bundle=a").json()["error"]
    assert "seed goes in the body" in post("seed=1").json()["error"]


@pytest.mark.parametrize("piece", [1, 10_000])
def test_an_offer_to_upgrade_is_declined_and_the_body_is_kept(api, piece):
    body = b'{"bot": "juno", "moves": []}'
    head = b"POST /v1/move HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n"
    sent = head + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    sent += head + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    sent += b"GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"
    with socket.create_connection(("127.0.0.1", api.base_url.port), timeout=60) as link:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for start in range(0, len(sent), piece):
            link.sendall(sent[start : start + piece])
        answers = link.makefile("rb").read()
    assert (answers.count(b"200 OK"), answers.count(b'"bot":"Juno"')) == (3, 2)


@pytest.mark.slow
def test_the_manuals_java_example_gets_a_move(api, java, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/server.md").read_text("utf-8")
    [code] = re.findall(r"```java\n(.*?)```", manual, re.S)
    (tmp_path / "Move.java").write_text(
        code.replace("localhost:8000", api.base_url.netloc.decode())
    )
    answer = subprocess.check_output([java, tmp_path / "Move.java"], timeout=120)
    assert json.loads(answer) == ask(api, bot="juno", moves=["a1-b1"], seed=7)
