"""Servers that have a store, and their players."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from itertools import cycle

import httpx
import pytest
from postgresql import find_programs, free_port, running_cluster
from programs import lacking
from prometheus_client.parser import text_string_to_metric_families

ROOMY = "--limit", "players=1e6,starts=1e6,address-games=1e6"


class Server:
    """The light server's command. It keeps its port through a restart, and all that it prints.

    `prelude` is Python for its process to run first.
    """

    def __init__(self, log, *arguments, prelude=""):
        self.port, self.log, self.arguments, self._prelude = free_port(), log, arguments, prelude
        self.url = f"http://127.0.0.1:{self.port}/"
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    def launch(self):
        program = f"{self._prelude}\nfrom doublecross.server.command import main; main()"
        command = [sys.executable, "-c", program, "--port", str(self.port), *self.arguments]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)

    def wait(self):
        def is_up():
            assert self.process.poll() is None, self.log.read_text()
            try:
                return self.http.get("healthz")
            except httpx.TransportError:
                return None

        until(is_up)

    def start(self, *arguments):
        self.arguments = arguments or self.arguments
        self.launch()
        self.wait()

    def metric(self, name, **labels):
        """The sum of its samples that have these labels."""
        families = text_string_to_metric_families(self.http.get("metrics").text)
        samples = (each for family in families for each in family.samples if each.name == name)
        return sum(each.value for each in samples if each.labels.items() >= labels.items())

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)


@contextmanager
def servers(directory, count, *arguments, prelude=""):
    """They start at the same moment, as on a new store they may."""
    found = [
        Server(directory / f"server{n}.log", *arguments, prelude=prelude) for n in range(count)
    ]
    with ExitStack() as stack:
        for server in found:
            server.launch()
            stack.callback(server.stop)
            stack.callback(server.http.close)
        for server in found:
            server.wait()
        yield found


def until(check, seconds=60):
    end = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < end
        time.sleep(0.05)
    return found


class Player:
    """Each request goes to the next of the servers."""

    def __init__(self, servers, **headers):
        self._servers, self.headers = cycle(servers), headers
        made = self.post("players")
        self.id, self.token = made["player"], made["token"]
        self.headers = headers | {"authorization": f"Bearer {self.token}"}

    def send(self, method, route, **body):
        http = next(self._servers).http
        return http.request(method, f"v1/{route}", json=body or None, headers=self.headers)

    def ask(self, method, route, **body):
        response = self.send(method, route, **body)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, route, **body):
        return self.ask("POST", route, **body)

    def read(self, game):
        """With no token, which would make the player present and so change the game."""
        response = next(self._servers).http.get(f"v1/games/{game['game']}")
        assert response.status_code == 200, response.text
        return response.json()

    def do(self, game, action, **body):
        return self.post(f"games/{game['game']}/{action}", **body)

    def tries(self, game, action, **body):
        return self.send("POST", f"games/{game['game']}/{action}", **body).status_code

    def draw(self, game, line=None):
        """By default the first free line."""
        line = min(set(range(180)) - set(game["moves"])) if line is None else line
        return self.do(game, "moves", move=len(game["moves"]) + 1, line=line, undos=game["undos"])

    def invite(self, friend, **terms):
        game = self.post("games", **terms)
        return friend.do(game, "join", invitation=game["invitation"])


def play_out(game, *players):
    by_id = {player.id: player for player in players}
    while not game["over"]:
        game = by_id[game[game["mover"]]].draw(game)
    return game


@contextmanager
def events(http, game, **headers):
    """Yields the games that a stream gives."""
    with http.stream("GET", f"v1/games/{game['game']}/events", headers=headers) as response:
        assert response.status_code == 200
        assert response.headers["content-type"].startswith("text/event-stream")
        end = time.monotonic() + 60

        def games():
            for line in response.iter_lines():
                assert time.monotonic() < end  # the server's comments would keep it open for ever
                if line.startswith("data:"):
                    yield json.loads(line[5:])

        yield games()


@pytest.fixture(scope="session")
def cluster():
    if not find_programs():
        lacking("PostgreSQL")
    with running_cluster() as running:
        yield running


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_store(request, tmp_path_factory):
    """Makes an empty store, and says how many servers are to share it."""
    if request.param == "sqlite":
        return lambda: (str(tmp_path_factory.mktemp("store") / "games.db"), 1)
    running = request.getfixturevalue("cluster")
    return lambda: (running.new_database(), 2)
