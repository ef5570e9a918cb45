"""Playing a game on the page."""

import re

import numpy as np
import pytest
from lost_games import LOST
from playwright.sync_api import expect

from doublecross.env import Board, Games, NotationError, format_move, parse_move, parse_moves
from doublecross.export.runtime import load_bundle

BOARD = Board()
BY_HAND = "window.due = []; setTimeout = (run, ms) => due.push([run, ms]);"


def go_on(page):
    """End the bot's pause, and return how long that was to be."""
    page.wait_for_function("() => due.length")
    return page.evaluate("() => { const [run, ms] = due.shift(); run(); return ms }")


@pytest.mark.parametrize(
    ("where", "screen", "by"),
    [
        ("served", "desktop", "pointer"),
        ("served", "phone", "typing"),
        ("static", "phone", "pointer"),
    ],
)
def test_a_whole_game_is_against_the_rated_bot(request, visit, exported, where, screen, by):
    page = visit(request.getfixturevalue(where), screen)
    expect(page.locator("#red .name")).to_have_text("Altair")
    bot, seat = ("Juno", 0) if by == "pointer" else ("Orion", 1)
    page.start(bot, ("Blue", "Red")[seat])
    assert page.locator("[value=Medium]").count() == (where == "served")

    page.wait_for_turn()
    place = page.evaluate("board.getBoundingClientRect().top + scrollY")
    while free := page.named(".line:not(.drawn)"):
        move = free[len(free) // 2]
        if by == "pointer":
            line = page.locator(f'.line[aria-label^="{move}"]')
            line.tap() if screen == "phone" else line.click()
        else:
            page.type_in(move.upper().replace("-", " "))
        page.wait_for_turn()
        top = page.evaluate("board.getBoundingClientRect().top + scrollY")
        assert top == place or page.is_visible("#result")
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]

    record, row = page.download()
    assert record.to_json().items() <= row.items()
    assert (len(record.moves), record.players[1 - seat]) == (60, bot)
    expect(page.locator("#game .score")).to_have_text([str(boxes) for boxes in record.score])
    expect(page.locator("#turn")).to_contain_text(f"{max(record.score)} to {min(record.score)}")
    bundle, game = load_bundle(exported), Games(BOARD)
    for line in record.moves:
        seen = game.positions()
        if game.mover[0] != seat:
            assert line == bundle.move(bot, seen.lines[0], seen.lead[0], row["seed"])
        game.play(line)
    assert page.locator("#board .box text").all_text_contents() == [
        "BR"[each] for each in game.owner[0]
    ]
    assert page.named(".last") == [format_move(BOARD, record.moves[-1])]


@pytest.mark.parametrize("where", ["served", "static"])
def test_the_slider_sets_an_opponent_between_two_levels(request, visit, exported, where):
    page = visit(request.getfixturevalue(where))
    page.button("New game").click()
    page.click("summary")
    slider = page.get_by_role("slider", name="Level")
    slider.fill("2")
    expect(page.get_by_role("radio", name="Halley")).to_be_checked()
    page.get_by_role("radio", name="Zhao").check()
    for _ in range(10):
        slider.press("ArrowRight")
    expect(slider).to_have_attribute("aria-valuetext", "4.5, between Zhao and Juno")
    expect(page.locator("[name=opponent]:checked")).to_have_count(0)
    page.get_by_role("radio", name="Red").check()
    page.button("Play level 4.5").click()
    page.wait_for_turn()

    page.reload()
    page.wait_for_turn()
    record, row = page.download()
    page.button("New game").click()
    expect(slider).to_have_value("4.5")
    assert record.players[0] == "Level 4.5"
    assert list(record.moves) == [load_bundle(exported).move("level4.5", "0" * 60, 0, row["seed"])]


def test_two_people_play_by_keyboard_alone(visit, served):
    page = visit(served)
    page.button("New game").press("Enter")
    page.get_by_role("radio", name="A bot").focus()
    for key in "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#turn")).to_have_text("Blue to move.")
    expect(page.button("a1-b1, free")).to_be_focused()
    for row in range(11):
        for key in ["Enter", *["ArrowRight", "Space"] * (4 + row % 2), "ArrowDown"]:
            page.keyboard.press(key)
        for _ in range(5):
            page.keyboard.press("ArrowLeft")
    record, _ = page.download()
    assert (record.players, len(record.moves)) == (("Blue", "Red"), 60)
    expect(page.message).to_contain_text(f"{record.winner.title()} wins")


def test_typed_text_is_read_as_the_command_line_reads_it(visit, served):
    texts = [
        "a1-b1",
        "B2,B1",
        " f6 e6 ",
        "c3\u2013c4",
        "\uff41\uff11a2",
        "a01 - a2",
        "a1b2",
        "a1a1",
    ]
    texts += ["a1-c1", "g1-f1", "a0-a1", "a6-a7", "a1", "7", "<b>"]
    page = visit(served)
    page.start("Two people")
    for text in texts:
        page.type_in(text)
        try:
            move = format_move(BOARD, parse_move(BOARD, text))
        except NotationError as error:
            answer = f"{error}.".replace("there", "There")
            if answer.startswith("expected"):
                answer = "Name two dots, as in a1-b1, or type status."
            expect(page.message).to_have_text(answer)
        else:
            assert page.named(".drawn") == [move]
            page.helped("Undo")


def test_status_a_typo_a_hint_undo_and_a_reload(visit, served):
    page = visit(served)
    message = page.message
    page.start("Hard")
    page.type_in("a1-b2")
    expect(message).to_contain_text("a1-b2 is a diagonal")
    page.helped("Hint")
    expect(message).to_contain_text("the green line")
    [hint] = page.named(".hinted")
    page.type_in(hint)
    page.wait_for_turn()
    [reply] = page.named(".last")
    page.type_in(reply)
    expect(message).to_contain_text(f"{reply} is already drawn")

    page.reload()
    page.type_in("STA")
    expect(message).to_contain_text(
        f"Hard 0. Your move. Last line: {reply}. Drawn: {hint}, {reply}"
    )
    page.helped("Undo")
    assert page.named(".drawn") == []
    page.type_in(hint)
    page.wait_for_turn()
    assert page.named(".last") == [reply]
    page.start("Nova")
    expect(page.locator("#red .name")).to_have_text("Nova")
    assert page.named(".drawn") == []


def test_captures_come_one_by_one_and_undo_stops_them(visit, served):
    page = visit(served, script=BY_HAND)
    page.resume(opponent="Hard", lines=[*range(10)])
    page.type_in("a1-a2")
    pauses = []
    for boxes in (1, 2, 3):
        pauses.append(go_on(page))
        expect(page.locator(".box.red")).to_have_count(boxes)
    assert max(pauses[1:]) < 200 and pauses[0] < 450
    page.wait_for_function("() => due.length")
    page.type_in("a6-b6")
    expect(page.message).to_contain_text("It is Hard's turn")
    page.helped("Undo")
    go_on(page)
    page.helped("Hint")
    expect(page.locator(".hinted")).to_have_count(1)
    assert len(page.named(".drawn")) == 10


def test_a_game_keeps_its_bundle_and_survives_a_lost_connection(visit, served, exported):
    page = visit(served)
    page.route("**/v1/**", lambda route: route.abort())
    page.type_in("a1-b1")
    expect(page.locator("#holdup")).to_contain_text("the server did not answer")
    for name in "Show the chains", "Review", "Resign":
        page.menu(name)
        expect(page.button("Try again")).to_be_visible()
    page.unroute("**/v1/**")
    with page.expect_request("**/v1/move") as sent:
        page.button("Try again").press("Enter")
    expect(page.locator("#board :focus")).to_have_count(1)
    assert sent.value.post_data_json["bundle"] == load_bundle(exported).id
    expect(page.locator(".drawn")).to_have_count(2)


def test_a_bots_name_stays_text(visit, served):
    page, name = visit(served), "<i>Zo\u00eb</i>"
    listing = page.request.get(f"{served}v1/bots").json()
    listing |= {"bundle": "next", "bots": [listing["bots"][0] | {"name": name}]}
    page.route("**/v1/bots*", lambda route: route.fulfill(json=listing))
    page.button("New game").click()
    page.button(f"Play {name}").click()
    expect(page.locator("#red .name")).to_have_text(name)
    page.resume(lines=[0, 1], listing=listing | {"bundle": listing["bundles"][0]})
    page.tab("Games")
    expect(page.locator("#unfinished")).to_contain_text(name)
    assert page.locator("main i, #chooser i").count() == 0


def test_a_game_outlives_its_tab_and_its_bundle(visit, served):
    first = visit(served)
    first.type_in("a1-b1")
    first.wait_for_turn()
    drawn, listing = first.named(".drawn"), first.request.get(f"{served}v1/bots").json()
    first.close()
    page = visit(served, context=first.context)
    assert page.named(".drawn") == drawn

    listing["bots"][5]["name"] = "Gone"
    page.resume(listing=listing | {"bundle": "old"}, opponent="Gone", lines=[0])
    page.button("Go on with today's Lyra").click()
    expect(page.locator(".drawn")).to_have_count(2)


def test_an_answer_stays_while_the_bot_moves(visit, served):
    page = visit(served, script=BY_HAND)
    page.type_in("a1-b1", "status")
    go_on(page)
    expect(page.message).to_contain_text(re.compile(r"Drawn: a1-b1\..*Altair drew"))
    expect(page.message.locator(".spoken").first).to_contain_text("Altair drew")


def test_chains_and_loops_are_shown_on_request(visit, served):
    page = visit(served)
    loop = "a1b1 b1c1 a1a2 a2a3 a3b3 b3c3 c1c2 c2c3"
    page.resume(kind="two", lines=parse_moves(BOARD, f"{loop} a5b5 b5c5 c5d5 a6b6 b6c6 c6d6"))
    page.menu("Show the chains")
    expect(page.message).to_contain_text("Chains: 3. Loops: 4. Long chains so far: 1.")
    expect(page.locator(".chain.loop, .chain.long")).to_have_text(["4", "3"])
    page.menu("Show the chains")
    expect(page.locator(".chain")).to_have_count(0)


def test_match_me_follows_the_results_on_each_board(visit, served, exported):
    page, bundle = visit(served), load_bundle(exported)
    page.start("Match me")
    first = bundle.next_level([])
    expect(page.locator("#red .name")).to_have_text(bundle.name(f"level{first}"))
    lines = [*range(59)]  # whoever draws the last line wins
    game = Games(BOARD)
    game.replay(np.array([[*lines, -1]]))
    seat = int(game.mover[0])
    game.play(59)
    page.resume(lines=lines, seat=seat)
    page.type_in(format_move(BOARD, 59))
    page.reload()  # which must not count it again
    page.button("New game").click()
    level = bundle.next_level([(first, float(game.score[0].argmax() == seat))])
    expect(page.locator("#own-level")).to_have_text(f"Your level is {level:g}, after one game.")
    expect(page.locator("#start")).to_have_text(f"Play level {level:g}")
    expect(page.locator("#rungs span")).to_have_text([bot.name for bot in bundle.bots[::-1]])

    page.select_option("#size", "3x3")
    expect(page.locator("#standing")).to_be_hidden()
    page.get_by_role("radio", name="Orion").first.check()
    page.click("#start")
    expect(page.locator("#board .line")).to_have_count(24)


def test_a_turn_has_few_buttons_and_new_game_asks_little(visit, served):
    page = visit(served, "phone")
    expect(page.locator("#playing button:visible")).to_have_text(
        ["Undo", "Hint", "New game", "More"]
    )
    page.menu("Type a move")
    expect(page.get_by_label("Move", exact=True)).to_be_focused()
    page.button("New game").click()
    expect(page.locator("#sorts label:visible")).to_have_text(["A bot", "A friend"])
    expect(page.locator("#chooser .rung:visible")).to_have_text(list("12345678"))
    expect(page.locator("#chooser :is(input, select):visible")).to_have_count(10)


def test_a_newcomer_is_told_how_to_play_and_each_bot_has_a_face_and_a_way(visit, served):
    page = visit(served)
    expect(page.message).to_contain_text("against Altair. Take turns to join two dots")
    page.button("New game").click()
    for part in ".face", ".way":
        shown = page.locator(f"#ladder {part}").evaluate_all("all => all.map((e) => e.innerHTML)")
        assert all(shown) and len(set(shown[:8])) == 8
    page.button("Cancel").click()
    page.button("Show me how").click()
    expect(page.locator("#task")).to_contain_text("I'm Juno")


@pytest.mark.parametrize("where", ["served", "static"])
def test_orion_at_full_strength_searches(request, visit, exported, where):
    page = visit(request.getfixturevalue(where))
    page.start("Orion at full strength", "Red")
    page.wait_for_turn()
    page.resume(lines=LOST[:30])
    page.wait_for_turn()
    record, row = page.download()
    seen = record.after(30).positions()
    asked = "orion", seen.lines[0], seen.lead[0], row["seed"]
    assert record.moves[30] == load_bundle(exported).move(*asked, search=400)
    assert record.players[0] == "Orion at full strength"


def test_resigning_ends_on_a_card_and_a_rematch_changes_colours(visit, served):
    page = visit(served)
    page.type_in("a1-b1")
    page.menu("Resign")
    expect(page.locator("#result")).to_be_hidden()
    page.button("Yes, resign").click()
    expect(page.locator("#outcome")).to_have_text("You resigned. Altair wins.")
    expect(page.locator("#change")).to_have_text("Your level stays at 1.")
    record, _ = page.download()
    assert (record.winner, record.forfeit.reason) == ("red", "resigned")
    page.button("Rematch").click()
    expect(page.locator("#game .name")).to_have_text(["Altair", "You"])
    expect(page.locator(".drawn")).to_have_count(1)


@pytest.mark.parametrize(("motion", "name"), [("no-preference", "fill"), ("reduce", "none")])
def test_a_box_fills_with_an_animation_unless_motion_is_reduced(visit, served, motion, name):
    page = visit(served, reduced_motion=motion)
    page.resume(kind="two", lines=[0, 5, 30, 31])
    expect(page.locator(".taken .fill")).to_have_css("animation-name", name)
