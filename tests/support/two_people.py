"""What people do in a live game in a browser, and what befalls them."""

import json
import socket
import sqlite3
import threading
from contextlib import closing, contextmanager, suppress

from live import Player, until
from playwright.sync_api import expect

_SET_HIDDEN = """(value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


class Wire:
    """A way to the server that can be cut. A browser's offline mode leaves open streams alone."""

    def __init__(self, port):
        self._listener, self._port, self._ends = socket.create_server(("127.0.0.1", 0)), port, []
        self.url, self.is_cut = f"http://127.0.0.1:{self._listener.getsockname()[1]}/", False
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                far = socket.socket()
                if self.is_cut or far.connect_ex(("127.0.0.1", self._port)):
                    near.close(), far.close()
                    continue
                self._ends += [near, far]
                for ends in (near, far), (far, near):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self):
        self.is_cut = True
        for end in self._ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def lines(page):
    return page.locator("#board .line.drawn")


def turn(page):
    return page.locator("#turn")


def draw(page):
    page.locator("#board .line:not(.drawn)").first.press("Enter")


def mover(*pages):
    return until(lambda: next((p for p in pages if "Your move" in turn(p).text_content()), None))


def play(pages, count):
    for _ in range(count):
        drawn = lines(page := mover(*pages)).count()
        draw(page)
        for each in pages:
            expect(lines(each)).to_have_count(drawn + 1)


def invite(page):
    page.start("A friend, live")
    box = page.get_by_label("The invitation")
    expect(box).to_be_visible()
    return box.input_value()


def friends(visit, server, url=None):
    """Blue and Red, as their game begins. Blue reaches the server at `url`."""
    blue = visit(url or server.url, script="")
    red = visit(f"{server.url}#{invite(blue).partition('#')[2]}", "phone", script="")
    expect(turn(blue)).to_have_text("Your move.")
    expect(turn(red)).to_have_text("Waiting for your friend.")
    return blue, red


def resign(page):
    page.menu("Resign")
    page.button("Yes, resign").click()


def game_of(page):
    return page.evaluate("location.hash").split(".")[1]


def player_of(page, server):
    """The browser's own, for a test to act as."""
    kept = json.loads(page.evaluate("localStorage['doublecross player /']"))
    player = Player([server])
    player.id, player.headers = kept["player"], {"authorization": f"Bearer {kept['token']}"}
    return player


def run_out(server, game):
    """Bring a game's deadline on, so that no test waits for a clock or races against one."""

    def has_passed():
        with closing(sqlite3.connect(server.store, timeout=30)) as store, store:
            change = "UPDATE games SET deadline = 1, due = 1 WHERE id = ? AND reason IS NULL"
            store.execute(change, [game])
        return server.http.get(f"v1/games/{game}").json()["over"]

    until(has_passed)


@contextmanager
def suspended(page, is_warned=True):
    """None of the page's code runs, and its sockets stay open. A phone first hides the tab.

    The debugger stops it, since Chromium does not freeze a page that Playwright keeps in focus.
    """
    if is_warned:
        page.evaluate(_SET_HIDDEN, True)
    debugger = page.context.new_cdp_session(page.page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    try:
        yield
    finally:
        debugger.send("Debugger.disable")
    if is_warned:
        page.evaluate(_SET_HIDDEN, False)
