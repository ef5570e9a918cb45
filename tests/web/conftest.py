"""The play page in a real Chromium, as served and as a static site."""

import json
import random
import re
from urllib.parse import urljoin

import numpy as np
import pytest
from live import ROOMY, servers
from playwright.sync_api import expect

from doublecross.arena.games.records import Record

SCREENS = {"desktop": (1280, 800), "phone": (360, 640)}
NO_PAUSES = "const wait = setTimeout; setTimeout = (run, ms) => wait(run, ms < 3000 ? 0 : ms);"
# The page draws each game's seed and id from it. A tab's name holds the state across a reload.
SEEDED = """Math.random = () => {
    window.name = ((Number(window.name) || FIRST) * 48271) % 2147483647;
    return Number(window.name) / 2147483647;
};"""

RESUME = """(changes) => {
    const { match } = JSON.parse(sessionStorage[`doublecross table ${location.pathname}`]);
    const key = `doublecross game ${match.id} ${location.pathname}`;
    const saved = JSON.parse(localStorage[key]);
    localStorage[key] = JSON.stringify({ ...saved, ...changes });
    history.replaceState(null, "", location.pathname);
}"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def served(serving, exported, fixtures):
    with serving(exported, fixtures / "bundle-v1") as server:
        yield server.url


@pytest.fixture(scope="session")
def static(host_files, site):
    with host_files(site) as url:
        yield url


@pytest.fixture(scope="session")
def live_server(tmp_path_factory, fixtures):
    """It has a store. Its bots, Low and High, play on 2x2."""
    folder = tmp_path_factory.mktemp("live")
    store = folder / "games.db"
    with servers(folder, 1, fixtures / "bundle-v1-dial", "--games", store, *ROOMY) as [server]:
        server.store = store
        yield server


class Visitor:
    """A page, and what a person does with it."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    def button(self, name):
        return self.get_by_role("button", name=name, exact=True)

    def tab(self, name):
        self.locator("nav").get_by_role("button", name=name).click()
        if name in ("Analysis", "Lessons", "Puzzles"):  # their code comes on demand
            self.wait_for_selector(".stage:visible .line")

    def menu(self, name):
        self.button("More").click()
        self.button(name).click()

    def review(self):
        """Of a game that is over, or that cannot count."""
        self.button("Review").click() if self.is_visible("#result") else self.menu("Review")
        self.wait_for_selector("#reviewing:visible", timeout=60_000)
        expect(self.message).not_to_contain_text("Looking at both")

    def helped(self, name):
        """Press Hint or Undo, and agree if the page says that the game will not count."""
        self.button(name).click()
        if self.button("Go ahead").is_visible():
            self.button("Go ahead").click()

    def link(self):
        self.menu("Share a link")
        return self.locator("section:visible").get_by_label("The link").input_value()

    def point(self, dot, board="#board"):
        """Where a dot such as `b2` is, on 5x5."""
        shape = self.locator(f"{board} .dot").nth(6 * (int(dot[1]) - 1) + ord(dot[0]) - ord("a"))
        box = shape.bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    @property
    def message(self):
        return self.get_by_role("status")

    def line(self, move):
        return self.get_by_role("button", name=f"{move}, free")

    def start(self, *choices):
        self.button("New game").click()
        for name in choices:
            self.choose(name)
        self.click("#start")

    def choose(self, name):
        """In the dialog for a new game: an opponent, by its value, or a seat."""
        if name in ("Blue", "Red"):
            choice = self.get_by_role("radio", name=name, include_hidden=True)
        else:
            sort = "stranger" if "stranger" in name else "bot"
            sort = "friend" if "friend" in name or "people" in name else sort
            self.check(f"[name=sort][value={sort}]")
            choice = self.locator(f'[name=opponent][value="{name}"]')
        if "stranger" not in name:
            choice.is_visible() or self.click("summary")
            choice.check()

    def type_in(self, *texts):
        for text in texts:
            self.get_by_label("Move", exact=True).fill(text)
            self.keyboard.press("Enter")

    def wait_for_turn(self):
        expect(self.locator("#turn")).to_have_text(re.compile("Your move|to move|win|draw|friend"))

    def named(self, selector):
        labels = self.locator(selector).evaluate_all("all => all.map((each) => each.ariaLabel)")
        return [label.split(",")[0] for label in labels]

    def download(self):
        with self.expect_download() as started:
            self.menu("Download")
        text = started.value.path().read_text()
        return Record.from_row(text), json.loads(text)

    def resume(self, **changes):
        """Change the game on the board, and come back to it."""
        self.evaluate(RESUME, changes)
        self.reload()
        self.wait_for_selector("#game:visible")


@pytest.fixture
def visit(browser):
    """Open the page. The test fails if it throws, or asks anything of another place."""
    contexts, faults, seeds = [], [], random.Random(0)

    def open_page(url, screen="desktop", script=NO_PAUSES, context=None, **options):
        if context is None:
            width, height = SCREENS.get(screen, screen)
            touch = {"is_mobile": True, "has_touch": True} if width < 900 else {}
            options = {"service_workers": "block"} | touch | options
            context = browser.new_context(viewport={"width": width, "height": height}, **options)
            contexts.append(context)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: urljoin(url, "/") in sent.url or faults.append(sent.url))
        page.add_init_script(SEEDED.replace("FIRST", str(seeds.randrange(1, 2**31 - 1))))
        page.add_init_script(script)
        page.goto(url)
        page.wait_for_selector('section:visible, #loading:has-text("could not")')
        return Visitor(page)

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
