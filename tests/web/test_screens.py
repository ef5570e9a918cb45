"""Every part of the page, on screens of each size."""

import pytest
from lost_games import LOST
from on_screen import CLIPPED, OUT_OF_VIEW
from playwright.sync_api import expect

SIZES = [(320, 568), (360, 640), (375, 553), (844, 390), (667, 331), (1280, 800)]
MAY_SCROLL = {"status"}


def each_part(page):
    """Bring up each part in turn."""
    yield "start"
    page.button("Hint").click()
    yield "question"
    page.button("More").click()
    yield "menu"
    page.keyboard.press("Escape")
    page.resume(lines=LOST[:-1], seat=1, opponent="Orion at full strength")
    page.line("e1-f1").press("Enter")
    yield "long name"
    page.resume(lines=LOST[:30], seat=0, opponent="Level 2.7", guarded=True)
    page.line("f1-f2").press("Enter")
    expect(page.button("Play on")).to_be_visible()
    yield "stopped"
    page.resume(lines=LOST[:-12], seat=1, opponent="Lyra", guarded=False)
    page.type_in("status")
    yield "status"
    page.resume(lines=LOST[:-1], seat=0)
    expect(page.locator("#result")).to_be_visible()
    yield "over"
    page.button("New game").click()
    expect(page.locator("#chooser")).to_be_visible()
    yield "chooser"
    page.click("summary")
    page.locator("#history").scroll_into_view_if_needed()
    yield "level"
    page.choose("Two people")
    yield "friend"
    page.button("Cancel").click()
    page.review()
    expect(page.locator("#endings")).to_be_visible()
    yield "review"
    page.button("Show the numbers").click()
    yield "numbers"
    page.button("Hide the numbers").click()
    page.button("Next mistake").click()
    expect(page.message).not_to_contain_text("Looking")
    yield "next mistake"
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
        page.locator("#exercise .hinted").press("Enter")
        yield f"{part} solved"
    page.button("Glossary").click()
    yield "glossary"


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_no_text_is_cut_and_the_board_and_the_buttons_are_in_view(visit, served, tmp_path, size):
    page, faults = visit(served, size, reduced_motion="reduce"), []
    for n, part in enumerate(each_part(page)):
        page.screenshot(path=tmp_path / f"{n:02} {part}.png")
        faults += [(part, "is cut", text) for text in page.evaluate(CLIPPED)]
        assert page.evaluate("innerWidth") == size[0], part
        if part not in MAY_SCROLL:
            faults += [(part, "is out of view", each) for each in page.evaluate(OUT_OF_VIEW)]
        for board in page.locator(".stage > .board:visible").all():
            assert min(board.bounding_box()[side] for side in ("width", "height")) > 220, part
    assert not faults


@pytest.mark.parametrize(("screen", "scheme"), [("desktop", "light"), ("phone", "dark")])
def test_axe_finds_no_fault(visit, served, node_project, screen, scheme):
    page = visit(served, screen, color_scheme=scheme, reduced_motion="reduce")
    axe = (node_project / "node_modules/axe-core/axe.min.js").read_text()
    for part in each_part(page):
        if part not in ("status", "question", "numbers", "Lessons", "Lessons solved"):
            page.evaluate("typeof axe") == "object" or page.evaluate(axe)
            result = page.evaluate("axe.run({ resultTypes: ['violations'] })")
            assert result["passes"]
            assert not [
                (part, each["id"], each["nodes"][0]["html"]) for each in result["violations"]
            ]
