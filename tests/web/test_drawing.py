"""Drawing the line that was meant, and no other."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def two(visit, served):
    def open_page(screen):
        page = visit(served, screen)
        page.resume(kind="two")
        return page

    return open_page


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_line_is_drawn_from_anywhere_between_its_dots(two, screen):
    page = two(screen)
    press = page.mouse.click if screen == "desktop" else page.touchscreen.tap
    for first, second in ("c3", "d3"), ("b4", "b5"):
        start, end = page.point(first), page.point(second)
        for share in 0.13, 0.25, 0.5, 0.87:
            press(*start + share * (end - start))
            assert page.named(".drawn") == [f"{first}-{second}"]
            page.helped("Undo")


def test_two_dots_draw_the_line_between_them_and_one_draws_nothing(two):
    page = two("phone")

    def tap(*dots):
        for dot in dots:
            page.touchscreen.tap(*page.point(dot) - (-9, 7))  # a little off

    tap("c3", "c3", "b2", "d4", "a1")
    assert page.named(".drawn") == []
    tap("b1", "e5", "e4", "c3")
    page.touchscreen.tap(*0.8 * page.point("d3") + 0.2 * page.point("d4"))  # beside the held dot's
    assert page.named(".drawn") == ["a1-b1", "d3-d4", "e4-e5"]


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_drag_from_dot_to_dot_draws_their_line(two, screen):
    page = two(screen)
    device = page.context.new_cdp_session(page.page)
    for path in ("b2", "c2"), ("e5", "e4"), ("a4", "b5"), ("a6", "c6"):
        start, end = map(page.point, path)
        if screen == "desktop":
            page.mouse.move(*start)
            page.mouse.down()
            page.mouse.move(*end, steps=4)
            page.mouse.up()
            continue
        touches = [("Start", [start]), ("Move", [(start + end) / 2]), ("Move", [end]), ("End", [])]
        for kind, points in touches:
            at = [{"x": x, "y": y} for x, y in points]
            device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
    expect(page.locator(".drawn")).to_have_count(2)
    assert page.named(".drawn") == ["b2-c2", "e4-e5"]


@pytest.mark.parametrize("button", ["#start", "#cancel"])
def test_a_double_click_in_the_dialog_draws_nothing_beneath_it(two, button):
    page = two((1000, 620))
    for across in range(10, 100, 20):
        page.button("New game").click()
        page.locator(button).dblclick(position={"x": across, "y": 8})
        assert page.locator(".drawn, .held, dialog[open]").count() == 0
    page.line("c3-d3").click()
    assert page.named(".drawn") == ["c3-d3"]


def test_enter_held_down_acts_once(two):
    page = two("desktop")
    page.button("New game").focus()
    for is_open in 1, 0:
        for _ in range(5):
            page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        assert (page.locator("dialog[open]").count(), page.named(".drawn")) == (is_open, [])


def test_the_dialog_opens_at_once_though_the_server_hangs(visit, served):
    page = visit(served)
    page.route("**/v1/**", lambda route: None)
    page.button("New game").click()
    assert page.is_visible("#chooser")
    page.choose("Match me")
    page.click("#start")
    expect(page.locator("#red .name")).to_have_text("Altair")
    page.unroute_all(behavior="ignoreErrors")


def test_a_low_dialog_shows_opponents_and_that_it_scrolls(visit, served):
    page = visit(served, (667, 331))
    page.button("New game").click()
    expect(page.get_by_role("radio", name="Halley")).to_be_in_viewport()
    expect(page.locator("#more")).to_be_in_viewport()
    page.evaluate("document.querySelector('#setup .scrolls').scrollTop = 9999")
    expect(page.locator("#more")).to_be_hidden()
