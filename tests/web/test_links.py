"""Games that go from one browser to another by a link."""

from lost_games import LOST
from playwright.sync_api import expect
from two_people import draw

from doublecross.env import Board, format_move


def test_friends_keep_to_their_own_sides(visit, served):
    ann = visit(served)
    ann.start("A friend, by link")
    ann.type_in("a1-b1")
    first = ann.link()
    expect(ann.locator("#turn")).to_have_text("Waiting for your friend.")
    bo = visit(first)
    expect(bo.message).to_contain_text("You are Red, against your friend. Take turns to join")
    bo.type_in("c3-c4")
    expect(bo.message).to_contain_text("Send your friend the link.")
    bo.reload()
    for page in ann, bo:
        page.type_in("f5-f6")
        expect(page.message).to_have_text("It is your friend's turn.")
        expect(page.locator("#undo:visible, #hint:visible, #go-over:visible")).to_have_count(0)
    ann.goto(bo.url + ").")  # as a chat may hand it over
    expect(ann.locator("#turn")).to_have_text("Your move.")
    expect(ann.message).to_contain_text("You are Blue")
    bo.goto(first)
    expect(bo.message).to_contain_text("That link is old")
    assert ann.named(".drawn") == bo.named(".drawn") == ["a1-b1", "c3-c4"]

    ann.menu("Resign")
    ann.button("Yes, resign").click()
    expect(ann.message).to_contain_text("Send your friend the link, to show how it ended.")
    bo.goto(ann.link())
    expect(bo.locator("#outcome")).to_have_text("Your friend resigned. You win.")


def test_a_game_for_two_stays_one_until_its_link_is_answered(visit, served):
    ann = visit(served)
    ann.start("Two people")
    ann.type_in("a1-b1")
    bo = visit(ann.link())
    ann.reload()
    expect(ann.locator("#turn")).to_have_text("Red to move.")
    bo.type_in("c3-c4")
    ann.goto(bo.link())
    expect(ann.locator("#turn")).to_have_text("Your move.")


def test_a_friend_may_answer_from_two_browsers(visit, served):
    ann = visit(served)
    ann.start("A friend, by link")
    ann.type_in("a1-b1")
    phone, laptop = (visit(link) for link in [ann.link()] * 2)
    phone.type_in("c3-c4")
    ann.goto(phone.link())
    ann.type_in("f5-f6")
    laptop.goto(ann.link())
    expect(laptop.message).to_contain_text("has not seen: c3-c4. Did you draw them in another?")
    laptop.button("Yes, go on").click()
    expect(laptop.locator("#turn")).to_have_text("Your move.")
    assert laptop.named(".drawn") == ["a1-b1", "c3-c4", "f5-f6"]


def test_the_last_line_of_a_game_asks_for_the_link(visit, served):
    page = visit(served)
    page.resume(kind="link", seat=1, lines=LOST[:-1])
    page.type_in(format_move(Board(), LOST[-1]))
    page.button("Copy the link").click()
    friend = visit(page.get_by_label("The link").input_value())
    expect(friend.locator("#outcome")).to_contain_text("Your friend wins")


def test_a_bot_games_link_gives_a_friend_no_seat(visit, served):
    page = visit(served)
    page.type_in("a1-b1")
    page.wait_for_turn()
    friend = visit(page.link())
    expect(friend.get_by_label("Move", exact=True)).to_be_hidden()
    draw(friend)
    expect(friend.message).to_contain_text("someone else's game")
    assert friend.named(".drawn") == page.named(".drawn")


def test_a_link_of_the_first_format_opens_for_the_side_to_move(visit, served):
    page = visit(served + "#game=1.5x5.001n10.rb96")
    expect(page.message).to_contain_text("You are Red")
    assert page.named(".drawn") == ["a1-b1", "a2-a3", "f5-f6"]


def test_a_damaged_link_changes_no_game(visit, served):
    friend, page = visit(served), visit(served)
    friend.start("Two people")
    friend.type_in("f5-f6", "e5-e6")
    page.type_in("a1-b1")
    page.wait_for_turn()
    drawn, link = page.named(".drawn"), friend.url
    for damaged in link[:-1], link[:-7] + link[-5:], link.replace("5x5", "5x6"), f"{served}#%":
        for _ in "in an open page", "and in a new one":
            page.goto(damaged)
            expect(page.message).to_contain_text("That link is damaged")
            assert page.named(".drawn") == drawn
            page.goto("about:blank")
        page.goto(served)
        page.wait_for_turn()
