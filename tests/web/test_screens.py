"""Every part of the page, on screens of each size."""

import pytest
from playwright.sync_api import expect

SIZES = [(844, 390), (667, 331), (375, 553), (320, 568), (1366, 650)]
OUT_OF_VIEW = """() => [...document.querySelectorAll(
    ":is(dialog[open], body:not(:has(dialog[open])) > :is(header, main)) " +
    ":is(button, .board, .score, .heading, .message)"
)].filter((each) => {
    const { top, left, bottom, right, width } = each.getBoundingClientRect();
    const inView = top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
    return width && !each.parentNode.closest(".scrolls, .message") && !inView;
}).map((each) => each.id || each.textContent)"""


def each_part(page):
    """Bring up each part in turn."""
    yield "start"
    page.button("New game").click()
    expect(page.locator("#chooser")).to_be_visible()
    yield "chooser"
    page.click("#start")
    page.type_in("status")
    yield "status"
    page.resume(lines=[*range(0, 60, 2), *range(1, 60, 2)])
    yield "over"
    page.button("Review").click()
    expect(page.locator("#reviewing")).to_be_visible()
    yield "review"
    for part in "Lessons", "Puzzles":
        page.button(part).click()
        page.locator("#topic").select_option(index=3 if part == "Puzzles" else 7)
        page.locator("#exercise .line:not(.drawn)").first.click()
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
        board = page.locator(".board:visible").bounding_box()
        assert min(board["width"], board["height"]) > 220, part


@pytest.mark.parametrize(("screen", "scheme"), [("desktop", "light"), ("phone", "dark")])
def test_axe_finds_no_fault(visit, served, node_project, screen, scheme):
    page = visit(served, screen, color_scheme=scheme, reduced_motion="reduce")
    axe = (node_project / "node_modules/axe-core/axe.min.js").read_text()
    for part in each_part(page):
        if part not in ("start", "status", "Puzzles"):
            page.evaluate("typeof axe") == "object" or page.evaluate(axe)
            result = page.evaluate("axe.run({ resultTypes: ['violations'] })")
            assert result["passes"]
            assert not [
                (part, each["id"], each["nodes"][0]["html"]) for each in result["violations"]
            ]
