"""Going over a game, being stopped at a mistake, and hints."""

import re

import pytest
from lost_games import LOST
from playwright.sync_api import expect

from doublecross.env import Board, format_move, parse_moves

SLIP, BETTER = (format_move(Board(), line) for line in (LOST[30], 29))
# Here the best line wins by 7, and another that a network may like wins by 5.
CLOSE = "1 37 36 34 41 28 4 3 25 18 14 39 27 35 9 40 19 20 45 59 24 50 38 21 2 44"
HEARS = """() => {
    window.heard = [];
    new MutationObserver(() => heard.push(message.innerText)).observe(message, { childList: true });
}"""


def guarded(page, lines):
    page.button("New game").click()
    page.click("summary")
    page.get_by_label("Juno stops me").check()
    page.click("#start")
    page.resume(lines=lines)


@pytest.mark.parametrize("where", ["served", "static"])
def test_a_review_says_little_shows_two_endings_and_explains_the_better_line(request, visit, where):
    page = visit(request.getfixturevalue(where))
    page.resume(lines=LOST)
    page.review()
    expect(page.locator("#turn")).to_have_text("The move that lost the game")
    assert page.named("#board .wrong") + page.named("#board .hinted") == [SLIP, BETTER]
    expect(page.message).to_have_text(
        "This line leaves you to open the first long chain, and the better one leaves that to "
        "Altair. Count the long chains: Blue wants an even number. Show the numbers"
    )
    expect(page.locator("#endings b")).to_have_text(["You must open", "Altair must open"])
    counts = [each.locator(".chain.long").count() for each in page.locator("#endings svg").all()]
    assert counts == [3, 4]
    page.button("Show the numbers").click()
    expect(page.message).to_contain_text("you would end with 9 boxes, and could have had 18.")

    page.evaluate(HEARS)
    page.button("Better line").click()
    expect(page.message).to_contain_text("You leave 2 boxes")
    heard = " ".join(page.evaluate("heard"))
    assert re.search("You draw a safe line.*Altair opens a chain of 3.*You take one box", heard)
    assert BETTER in page.named("#board .drawn")
    page.get_by_label("Move shown").fill("3")
    expect(page.message).to_contain_text("A guess: the chance for you")


def test_a_reload_stays_in_the_review(visit, served):
    page = visit(served)
    page.resume(lines=LOST)
    page.review()
    page.get_by_label("Move shown").fill("40")
    page.reload()
    expect(page.locator("#turn")).to_have_text("Move 40")
    page.button("Done").click()
    page.reload()
    expect(page.locator("#result")).to_be_visible()


def test_trying_again_takes_the_reviews_advice_and_leaves_the_old_game_whole(visit, served):
    page = visit(served)
    page.resume(lines=LOST[:34], help="hint")
    page.review()  # though it is not over
    page.get_by_label("Move shown").fill("31")
    page.button("Try again").press("Enter")
    expect(page.locator("#board :focus")).to_have_count(1)
    page.type_in(SLIP)
    expect(page.locator("#holdup")).to_contain_text("That is the line you drew before.")
    page.button("Take it back").click()
    page.reload()
    page.button("Hint").click()
    expect(page.message).to_contain_text(f"Try {BETTER}")
    page.type_in(BETTER)
    expect(page.message).to_contain_text("Yes, that is the better line.")
    page.tab("Games")
    expect(page.locator("#unfinished li")).to_have_count(2)


def test_juno_stops_a_mistake_once_marks_both_lines_and_asks_again_after_a_reload(visit, served):
    page = visit(served)
    guarded(page, LOST[:30])
    page.type_in(SLIP)
    for _ in range(2):
        expect(page.locator("#holdup")).to_contain_text("Juno: wait! This line leaves you to open")
        assert page.named("#board .wrong") + page.named("#board .hinted") == [SLIP, BETTER]
        assert len(page.named("#board .drawn")) == 31
        page.reload()
    page.button("Take it back").click()
    page.type_in(SLIP)
    page.wait_for_turn()
    assert len(page.named("#board .drawn")) > 31


@pytest.mark.parametrize("line", ["the hint", "a4-b4"])
def test_juno_lets_the_hint_pass_and_any_line_that_keeps_the_result(visit, served, line):
    page = visit(served)
    guarded(page, parse_moves(Board(), CLOSE))
    page.button("Hint").click()
    expect(page.message).to_contain_text("the green line")
    page.type_in(page.named(".hinted")[0] if line == "the hint" else line)
    expect(page.locator("#turn")).to_have_text(re.compile("Your move|paused"))
    expect(page.locator("#holdup")).to_be_hidden()
