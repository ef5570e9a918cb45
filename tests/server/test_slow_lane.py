"""One caller's reviews and searches do not hold up the others."""

import json
import socket
from contextlib import ExitStack, contextmanager
from pathlib import Path
from select import select

import pytest
from live import Player, servers, until

pytestmark = pytest.mark.slow

SHIPPED = Path(__file__).parents[2] / "checkpoints/bundle"
# Work on a game whose first line is below 30 notes that line, and waits for the file `gate`.
HELD = """
import pathlib, time
from doublecross.server import body
from doublecross.server.service import Service

def held(work):
    def run(*arguments):
        asked = arguments[-1]
        drawn = getattr(asked, "lines", None) or ()
        lines = asked.moves or [line for line, is_drawn in enumerate(drawn) if is_drawn]
        if lines and lines[0] < 30:
            with open({begun!r}, "a") as begun:
                print(lines[0], file=begun)
            while not pathlib.Path({gate!r}).exists():
                time.sleep(0.01)
        return work(*arguments)
    return run

Service.review, Service.answer = held(Service.review), held(Service.answer)
body._SECONDS = 2
"""
FREE = 59  # a line whose work is not held
SEARCH = {"bot": "orion", "search": 4}
KINDS = pytest.mark.parametrize(("route", "terms"), [("review", {}), ("move", SEARCH)])


class Site:
    def __init__(self, server, directory, stack):
        self.server, self._directory, self._stack = server, directory, stack

    def send(self, route, address="192.0.2.1", token="", **body):
        """Returns the connection at once. Requests are read in the order in which they are sent."""
        link = socket.create_connection(("127.0.0.1", self.server.port), timeout=20)
        head = f"POST /v1/{route} HTTP/1.1\r\nhost: a\r\nx-forwarded-for: {address}\r\n"
        head += f"authorization: Bearer {token}\r\ncontent-length: {len(data := json.dumps(body))}"
        self._stack.enter_context(link).sendall(f"{head}\r\n\r\n{data}".encode())
        for _ in range(8):  # each takes the server's event loop round, and that request further
            self.server.http.get("healthz")
        return link

    def begun(self):
        return list(map(int, (self._directory / "begun").read_text().split()))

    def release(self):
        (self._directory / "gate").touch()

    def count(self, status):
        return self.server.metric("doublecross_requests_total", status=str(status))


@contextmanager
def held_site(directory, *flags):
    (directory / "begun").touch()
    prelude = HELD.format(begun=str(directory / "begun"), gate=str(directory / "gate"))
    with servers(directory, 1, SHIPPED, *flags, prelude=prelude) as [server], ExitStack() as stack:
        site = Site(server, directory, stack)
        stack.callback(site.release)
        yield site
    assert "Traceback" not in server.log.read_text()


def status(link):
    return int(link.recv(4096).split()[1])


@KINDS
def test_work_is_dropped_when_its_caller_goes(tmp_path, route, terms):
    with held_site(tmp_path) as site:
        gone = [site.send(route, moves=[line], **terms) for line in range(8)]
        until(site.begun)
        for link in gone:
            link.close()
        until(lambda: site.count(499) == 8, 20)
        later = [site.send(route, moves=[line], **terms) for line in range(10, 18)]
        assert status(later.pop()) == 503  # the work that had begun keeps its place
        site.release()
        assert list(map(status, later)) == [200] * 7
        assert site.begun() == [0, *range(10, 17)]


def test_a_live_move_whose_caller_goes_is_neither_searched_nor_stored(tmp_path):
    with held_site(tmp_path, "--games", tmp_path / "games.db") as site:
        ann = Player([site.server])
        game = ann.post("games", **SEARCH)
        first = site.send("move", moves=[0], **SEARCH)
        until(site.begun)
        site.send(f"games/{game['game']}/moves", token=ann.token, move=1, line=1).close()
        until(lambda: site.count(499), 20)
        site.release()
        assert (status(first), ann.read(game)["moves"]) == (200, [])
        assert ann.draw(game, 2)["moves"][0] == 2
        assert site.begun() == [0, 2]


def test_a_move_waits_for_no_review_and_a_review_outwaits_the_limit_on_a_body(tmp_path):
    with held_site(tmp_path, "--games", tmp_path / "games.db") as site:
        ann = Player([site.server])
        game = ann.post("games", **SEARCH)
        reviews = [site.send("review", moves=[line]) for line in range(9)]
        assert status(reviews.pop()) == 503
        assert status(site.send("move", moves=[FREE], **SEARCH)) == 200
        assert len(ann.draw(game, FREE)["moves"]) == 2
        assert len(ann.post("games", seat="red", **SEARCH)["moves"]) == 1
        with socket.create_connection(("127.0.0.1", site.server.port), timeout=20) as slow:
            slow.sendall(b"POST /v1/review HTTP/1.1\r\nhost: a\r\ncontent-length: 9\r\n\r\n")
            assert status(slow) == 408
        assert not select(reviews, [], [], 0)[0]
        site.release()
        assert list(map(status, reviews)) == [200] * 8


@KINDS
def test_an_address_gives_up_places_to_others_and_takes_its_turn(tmp_path, route, terms):
    with held_site(tmp_path, "--proxy", "127.0.0.1") as site:

        def send(address, line):
            return site.send(route, address, moves=[line], **terms)

        greedy = [send(f"2001:db8::{line + 1}", line) for line in range(9)]
        others = [
            send("2001:db8:0:1::1", 10),
            send("192.0.2.1", 11),
            send("::ffff:192.0.2.1", 12),
        ]
        greedy.append(send("2001:db8::ffff", 9))
        site.release()
        assert list(map(status, others)) == [200] * 3
        assert list(map(status, greedy)) == [200] * 5 + [503] * 5
        assert site.begun() == [0, 10, 11, 1, 12, 2, 3, 4]


def test_without_a_proxy_a_caller_cannot_claim_to_be_another(tmp_path):
    with held_site(tmp_path) as site:
        asked = [site.send("review", f"192.0.2.{line}", moves=[line]) for line in [0] * 8 + [1]]
        site.release()
        assert list(map(status, asked)) == [200] * 8 + [503]
