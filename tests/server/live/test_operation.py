"""Limits, outages, restarts, nginx and backups, on running servers."""

import re
import socket
import sqlite3
import ssl
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from live import Player, events, servers, until
from postgresql import PASSWORD, find_programs, free_port
from programs import program

ROOT = Path(__file__).parents[3]
FORWARDED = "x-forwarded-for"
NGINX = """daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
    uwsgi_temp_path t; scgi_temp_path t; include doublecross.conf;
}"""


@pytest.fixture
def bundle(fixtures):
    return fixtures / "bundle-v1-dial"


def new_player_from(http, address):
    return http.post("v1/players", headers={FORWARDED: address}).status_code


@pytest.mark.slow
def test_each_limit_holds_for_its_token_or_its_address(new_store, bundle, tmp_path):
    store, count = new_store()
    limits = "players=2, starts=4, games=2, Address_Games=3, streams=1, address-streams=2"
    flags = "--games", store, "--limit", limits, "--proxy", "127.0.0.0/8"
    with servers(tmp_path, count, bundle, *flags) as site, ExitStack() as streams:
        http = site[0].http
        ann, bob = (Player(site, **{FORWARDED: f"2001:db8::{n}"}) for n in (1, 2))
        for address, status in (
            ("2001:db8::3", 429),
            ("1.1.1.1, 2001:db8::4", 429),
            ("1.1.1.1", 200),
        ):
            assert new_player_from(http, address) == status

        def refusal(player, method, route):
            answer = player.send(method, route)
            assert (answer.status_code, answer.headers["retry-after"]) == (429, "60")
            return answer.json()["error"]

        games = [ann.post("games"), ann.post("games")]
        assert "a player may have 2 games" in refusal(ann, "POST", "seek")
        bob.post("seek")
        assert "an address may have 3 games" in refusal(bob, "POST", "games")
        ann.do(games[1], "resign")
        ann.do(ann.post("games"), "leave")
        assert "start 4 games" in refusal(ann, "POST", "games")

        def status(**headers):
            with http.stream("GET", f"v1/games/{games[0]['game']}/events", headers=headers) as got:
                return got.status_code

        streams.enter_context(events(http, games[0], **ann.headers))
        assert status(**ann.headers | {FORWARDED: "1.1.1.1"}) == 429
        streams.enter_context(events(http, games[0], **{FORWARDED: "2001:db8::9"}))
        assert (status(**bob.headers), status()) == (429, 200)
        streams.close()
        until(lambda: status(**ann.headers) == 200)


@pytest.mark.slow
def test_workers_share_a_file_and_believe_no_proxy_unless_told(bundle, tmp_path):
    flags = "--games", tmp_path / "games.db", "--limit", "players=2", "--workers", "2"
    with (
        servers(tmp_path, 1, bundle, *flags) as [one],
        servers(tmp_path, 1, bundle, *flags[:2]) as two,
    ):
        ann, bob = Player(two), Player([one])
        assert new_player_from(one.http, "1.1.1.1") == 429
        game = ann.invite(bob)
        with events(one.http, game) as seen:
            assert next(seen) == game
            assert ann.draw(game) == next(seen)
            started = time.monotonic()
            assert one.stop() == 0
            assert time.monotonic() - started < 12  # it would wait 15 s for a request to end


@contextmanager
def outage(store, request):
    if store.startswith("postgresql"):
        with request.getfixturevalue("cluster").down():
            yield
    else:
        with closing(sqlite3.connect(store, timeout=30)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield


@pytest.mark.slow
def test_an_outage_or_a_kill_costs_no_move_and_no_time(new_store, bundle, tmp_path, request):
    (store, count), moves = new_store(), [0, 1, 2, 5]
    with servers(tmp_path, count, bundle, "--games", store, "--move-seconds", "5") as site:
        ann, bob, http = Player(site[:1]), Player(site[-1:]), site[0].http
        game = ann.draw(bob.draw(ann.draw(ann.invite(bob))))
        assert game["clock"]
        with events(http, game) as seen:
            with outage(store, request):
                refused = bob.send("POST", f"games/{game['game']}/moves", move=4, line=5)
                assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
                assert http.post("v1/move", json={"bot": "low", "moves": []}).status_code == 200
                time.sleep(max(0, game["deadline"] + 0.5 - time.time()))
            resumed = next(each for each in seen if each["version"] > game["version"])
            assert (resumed["over"], resumed["deadline"] > game["deadline"]) == (False, True)
            until(lambda: bob.tries(game, "moves", move=4, line=5) == 200)
            assert next(each for each in seen if len(each["moves"]) > 3)["moves"] == moves
        until(
            lambda: re.search("The store is down: .*\nThe store is back", site[0].log.read_text())
        )
        for server in site:
            server.kill()
        site[0].start()
        with events(http, game) as seen:
            ended = next(each for each in seen if each["over"])
        assert (ended["moves"], ended["reason"], ended["winner"]) == (moves, "time", "red")
    log = site[0].log.read_text()
    assert "Traceback" not in log
    assert PASSWORD[:4] not in log


def has_ipv6():
    with suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


@contextmanager
def nginx(directory, site, *changes):
    """The manual's file, on loopback and free ports. The client has the `plain_port` too."""
    text, port, plain_port = (ROOT / "deploy/nginx.conf").read_text(), free_port(), free_port()
    for usual, free in (443, port), (80, plain_port):
        text = text.replace(f"listen {usual}", f"listen 127.0.0.1:{free}")
        ipv6 = f"listen [::1]:{free}" if has_ipv6() else "#"
        text = text.replace(f"listen [::]:{usual}", ipv6)
    text = re.sub(r":800([12]) ", lambda found: f":{site[int(found[1]) - 1].port} ", text)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (directory / "doublecross.conf").write_text(text)
    (directory / "nginx.conf").write_text(NGINX)
    (keys := directory / "doublecross").mkdir()
    make = "openssl req -x509 -nodes -newkey rsa:2048 -keyout privkey.pem -out fullchain.pem"
    name = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1,IP:::1"
    subprocess.run(f"{make} {name}".split(), cwd=keys, check=True, capture_output=True)
    trust = ssl.create_default_context(cafile=keys / "fullchain.pem")
    options = {"base_url": f"https://127.0.0.1:{port}/", "timeout": 30, "trust_env": False}
    command = [program("nginx"), "-p", directory, "-c", directory / "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process, httpx.Client(verify=trust, **options) as http:

        def is_up():
            with suppress(httpx.ConnectError):
                return http.get("healthz")

        try:
            until(is_up)
            http.plain_port = plain_port
            yield http
        finally:
            process.terminate()


@pytest.mark.slow
def test_the_manuals_deployment_plays_streams_and_restores(cluster, bundle, tmp_path):
    store = cluster.new_database()
    manual = (ROOT / "docs/deployment.md").read_text(encoding="utf-8")

    def run(name):
        [line] = re.findall(rf"^{name} (.*)", manual, re.M)
        words = line.replace("postgresql://dots@localhost/dots", store).split()
        subprocess.run([find_programs() / name, *words], cwd=tmp_path, check=True)

    flags = "--games", store, "--proxy", "127.0.0.1", "--limit", "players=2"
    with servers(tmp_path, 2, bundle, *flags) as site, nginx(tmp_path, site) as http:
        ann, bob = (Player([SimpleNamespace(http=http)]) for _ in range(2))
        assert new_player_from(http, "1.1.1.1") == 429
        assert [http.get(path).status_code for path in ("", "metrics", "%6detrics")] == [
            200,
            404,
            404,
        ]
        game = ann.invite(bob)
        with events(http, game) as seen:
            assert next(seen) == game
            for player in ann, bob, ann:
                game = player.draw(game)
                assert next(seen) == game
        site[0].stop()
        game = ann.draw(bob.draw(game))
        run("pg_dump")
        bob.do(game, "resign")
        site[1].stop()
        name = store.rpartition("/")[2]
        cluster.execute(f"DROP DATABASE {name}", f"CREATE DATABASE {name}")
        run("pg_restore")
        site[1].start()
        until(lambda: http.get("healthz").is_success)
        assert bob.draw(game)["moves"] == [0, 1, 2, 3, 4, 5]


@pytest.mark.slow
@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]"])
def test_nginx_sends_plain_http_to_https_on_ipv4_and_ipv6(bundle, tmp_path, host):
    if ":" in host and not has_ipv6():
        pytest.skip("needs IPv6")
    with servers(tmp_path, 1, bundle) as site, nginx(tmp_path, site * 2) as http:
        url, name = f"http://{host}:{http.plain_port}/v1/bots?board=3x3", "dots.example.org"
        sent = http.get(url, headers={"host": name})
        assert (sent.status_code, sent.headers["location"]) == (
            308,
            f"https://{name}/v1/bots?board=3x3",
        )
        assert http.get(f"https://{host}:{http.base_url.port}/v1/bots").is_success


@pytest.mark.slow
def test_nginx_limits_an_ipv6_network_as_one_address(bundle, tmp_path):
    changes = (
        ("rate=100r/s", "rate=1r/m"),
        (" burst=400 nodelay", ""),
        ("gzip on;", "set_real_ip_from 127.0.0.1; real_ip_header x-address;"),
    )
    expected = (
        ("2001:db8:0:a::1", 200),  # to a regular expression, the byte 0a is a newline
        ("2001:db8:0:a:ffff::a", 429),
        ("2001:db8:0:b::1", 200),
        ("192.0.2.1", 200),
        ("192.0.2.2", 200),
        ("192.0.2.2", 429),
    )
    with servers(tmp_path, 1, bundle) as site, nginx(tmp_path, site * 2, *changes) as http:
        for address, status in expected:
            assert http.get("v1/bots", headers={"x-address": address}).status_code == status
