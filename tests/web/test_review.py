"""Going over a game, and being stopped at a slip."""

import pytest
from lost_games import LOST
from playwright.sync_api import expect

from doublecross.env import Board, format_move
from doublecross.export.runtime import load_bundle

SLIP, BETTER = (format_move(Board(), line) for line in (LOST[30], 29))


@pytest.mark.parametrize("where", ["served", "static"])
def test_a_review_says_what_a_slip_cost_and_why_and_plays_the_better_line(
    request, visit, exported, where
):
    review = load_bundle(exported).review(LOST)
    page = visit(request.getfixturevalue(where))
    page.resume(lines=LOST)
    page.button("Review").click()
    expect(page.locator("#turn")).to_have_text("The turning point: move 31", timeout=60_000)
    assert page.named(".last") + page.named(".hinted") == [SLIP, BETTER]
    expect(page.message).to_contain_text(
        "Proved: it costs 9 boxes. With best play, a win, 18 to 7, becomes a loss, 9 to 16."
    )
    expect(page.message).to_contain_text("leaves you to open the first long chain, with a chain of")
    expect(page.message).to_contain_text(f"After {BETTER} that falls to Juno instead")
    page.button("lost the fight for control.").click()
    expect(page.locator("#glossary .sought")).to_be_in_viewport()
    page.keyboard.press("Escape")

    page.button("Better line").click()
    played = [format_move(Board(), line) for line in LOST[:30] + review.moves[30].better]
    expect(page.locator(".drawn")).to_have_count(len(played))
    assert set(page.named(".drawn")) == set(played)
    slips = [move.move for move in review.moves if move.slip and move.seat == "blue"]
    expect(page.locator("#mistakes option")).to_have_count(1 + len(slips))
    page.button("Next mistake").click()
    expect(page.locator(".drawn")).to_have_count(slips[slips.index(31) + 1])
    page.get_by_label("Move shown").fill("3")
    expect(page.message).to_contain_text("Estimated: the chance for you")
    expect(page.message).not_to_contain_text("Proved")


def test_trying_again_is_judged_and_leaves_the_old_game_whole(visit, served):
    page = visit(served)
    page.resume(lines=LOST[:34])
    page.button("Review").click()  # though it is not over
    page.button("Try again").press("Enter")
    expect(page.locator("#board :focus")).to_have_count(1)
    page.type_in(SLIP)
    expect(page.locator("#holdup")).to_contain_text("That is a slip too.")
    page.button("Take it back").click()
    page.type_in(BETTER)
    expect(page.message).to_contain_text("best play gives you a win, 18 to 7")
    page.tab("Games")
    expect(page.locator("#in-hand li")).to_have_count(2)


def test_juno_stops_a_slip_if_asked_to(visit, served):
    page = visit(served)
    page.button("New game").click()
    page.get_by_label("Juno stops me").check()
    page.click("#start")
    page.resume(lines=LOST[:30])
    page.type_in(SLIP)
    expect(page.locator("#holdup")).to_contain_text("Juno: wait")
    expect(page.message).to_contain_text(f"Better was {BETTER}")
    assert len(page.named(".drawn")) == 31
    page.button("Play on").click()
    page.wait_for_turn()
    assert len(page.named(".drawn")) > 31
    page.resume(lines=LOST[:30])
    page.type_in(BETTER)
    page.wait_for_turn()
    expect(page.locator("#holdup")).to_be_hidden()
