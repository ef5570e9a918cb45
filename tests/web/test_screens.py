"""Every part of the page, on screens of each size."""

import pytest
from lost_games import LOST
from on_screen import OUT_OF_VIEW
from playwright.sync_api import expect

SIZES = [(844, 390), (667, 331), (375, 553), (320, 568), (1366, 650)]


def each_part(page):
    """Bring up each part in turn."""
    yield "start"
    page.resume(lines=LOST[:-12], seat=1)  # a bot in this seat would end the game unasked
    page.type_in("status")
    yield "status"
    page.resume(lines=LOST, seat=0)
    yield "over"
    page.button("New game").click()
    expect(page.locator("#chooser")).to_be_visible()
    yield "chooser"
    page.locator("#history").scroll_into_view_if_needed()
    yield "level"
    page.button("Cancel").click()
    page.button("Review").click()
    expect(page.locator("#reviewing")).to_be_visible()
    yield "review"
    page.button("Analyse").click()
    expect(page.locator(".value.best").first).to_be_visible()
    page.locator("#study .line:not(.drawn)").first.click()
    expect(page.locator("#study")).to_have_attribute("aria-busy", "false")
    yield "analysis"
    page.button("Open").click()
    yield "opener"
    page.keyboard.press("Escape")
    page.button("Set up").click()
    yield "editing"
    page.tab("Play")
    page.button("Try again").click()
    page.route("**/v1/move", lambda route: route.abort())
    page.start("Red")
    expect(page.locator("#holdup")).to_be_visible()
    yield "holdup"
    page.tab("Games")
    yield "games"
    for part in "Lessons", "Puzzles":
        page.tab(part)
        page.locator("#topic").select_option(index=3 if part == "Puzzles" else 10)
        page.button("Show me").click()
        yield part
    page.button("Glossary").click()
    yield "glossary"


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_the_board_the_score_and_the_buttons_are_in_view(visit, served, tmp_path, size):
    page = visit(served, size)
    for part in each_part(page):
        page.screenshot(path=tmp_path / f"{part}.png")
        assert page.evaluate(OUT_OF_VIEW) == [], part
        assert page.evaluate("[innerWidth, innerHeight, scrollY]") == [*size, 0], part
        if part != "games":
            board = page.locator(".board:visible").bounding_box()
            assert min(board["width"], board["height"]) > 220, part


@pytest.mark.parametrize(("screen", "scheme"), [("desktop", "light"), ("phone", "dark")])
def test_axe_finds_no_fault(visit, served, node_project, screen, scheme):
    page = visit(served, screen, color_scheme=scheme, reduced_motion="reduce")
    axe = (node_project / "node_modules/axe-core/axe.min.js").read_text()
    for part in each_part(page):
        if part not in ("status", "level", "Lessons"):
            page.evaluate("typeof axe") == "object" or page.evaluate(axe)
            result = page.evaluate("axe.run({ resultTypes: ['violations'] })")
            assert result["passes"]
            assert not [
                (part, each["id"], each["nodes"][0]["html"]) for each in result["violations"]
            ]
