"""The list of games: none is lost or counted twice, whatever tabs and links do."""

import json
from urllib.parse import urljoin

import pytest
from lost_games import LOST
from playwright.sync_api import expect

from doublecross.arena.games.files import open_games
from doublecross.arena.games.records import Record
from doublecross.env import Board, format_move

RESULTS = "JSON.parse(localStorage['doublecross results 5x5 /'] ?? '{}').games ?? []"
DEAF = "addEventListener('storage', (event) => event.stopImmediatePropagation())"


def rows(page, group="unfinished"):
    page.tab("Games")
    return page.locator(f"#{group} li")


def play(page, move):
    page.type_in(move)
    page.wait_for_turn()
    return page.named("#board .drawn")


def almost_won(page):
    """Leave the person one line short of most of the boxes, and return that line."""
    record = next(r for r in (Record.of(Board(), LOST[:n]) for n in range(61)) if max(r.score) > 12)
    page.resume(lines=record.moves[:-1], seat=1)
    return format_move(Board(), record.moves[-1])


def test_tabs_stay_in_step_and_reloading_an_idle_one_loses_nothing(visit, served):
    idle = visit(served)
    busy = visit(served, context=idle.context)
    answered = play(busy, "a1-b1")
    drawn = play(busy, "e6-f6" if "f5-f6" in answered else "f5-f6")  # the bot answers at random
    expect(idle.locator(".drawn")).to_have_count(len(drawn))
    for page in idle, busy:
        page.reload()
        page.wait_for_turn()
        assert page.named(".drawn") == drawn
    idle.helped("Undo")
    expect(busy.locator(".drawn")).to_have_count(2)
    idle.start("Nova")
    play(idle, "c3-c4")
    busy.reload()
    expect(busy.locator("#red .name")).to_have_text("Altair")
    expect(rows(busy)).to_have_count(2)


def test_a_game_counts_once_as_soon_as_it_is_decided(visit, served):
    first = visit(served)
    line = almost_won(first)
    second = visit(served, context=first.context, script=DEAF)
    assert first.evaluate(RESULTS) == []
    first.type_in(line)
    expect(first.message).to_contain_text("so you win. Your level rises from 1 to")
    second.type_in(line)  # in a tab that has heard nothing
    for page in first, second:
        rows(page).get_by_role("button", name="Resume").click()
        page.reload()
        page.wait_for_turn()
    assert [(each["level"], each["score"]) for each in first.evaluate(RESULTS)] == [(1, 1)]


def test_a_game_that_is_left_when_lost_counts_as_lost(visit, served):
    page = visit(served)
    almost_won(page)
    # Red has twelve boxes, and one more on offer. Then it must open a chain, so Blue is to move.
    lines = """36 26 25 18 15 30 24 13 3 58 35 19 49 27 47 6 7 10 51 41 16 56 40 12 31 54 33 4
        28 44 39 38 8 34 9 14 46 45 17 2 32 1 42 43 11 37 5"""
    page.resume(lines=[int(line) for line in lines.split()], seat=0, opponent="Juno")
    page.wait_for_turn()
    expect(page.message).to_contain_text("so Juno wins. Your level stays at 1.")
    page.start("Nova")
    assert [each["score"] for each in page.evaluate(RESULTS)] == [0]


@pytest.mark.parametrize("aid", ["Hint", "Review"])
def test_help_first_says_that_the_game_will_not_count(visit, served, aid):
    page, reason = visit(served), "does not count towards your level, since you had a hint"
    line = almost_won(page)
    for answer in "Cancel", "Go ahead":
        assert '"help":null' in page.evaluate("Object.values(localStorage).join()")
        page.button(aid).click() if aid == "Hint" else page.menu(aid)
        expect(page.message).to_contain_text("this game will not count towards your level")
        page.button(answer).click()
    page.button("Done").click() if aid == "Review" else page.wait_for_selector(".hinted")
    page.type_in(line)
    expect(page.message).to_contain_text(f"so you win. This game {reason}")
    assert page.evaluate(RESULTS) == []


def test_new_games_and_links_erase_nothing_and_a_deleted_game_can_be_put_back(visit, served):
    page, friend = visit(served), visit(served)
    drawn = play(page, "a1-b1")
    for bot in "Nova", "Zhao":
        page.start(bot)
    for move in "a1-b1", "c3-c4":  # the first starts as the game in hand does
        friend.start("A friend, by link")
        friend.type_in(move)
        page.goto(friend.link())
        expect(page.message).to_contain_text("You are Red, against your friend")
        assert page.named("#board .drawn") == [move]
    expect(rows(page)).to_have_count(3)
    own = rows(page).filter(has_text="Altair")
    own.get_by_role("button", name="Delete").click()
    expect(own).to_have_count(0)
    page.button("Put it back").click()
    own.get_by_role("button", name="Resume").click()
    assert page.named("#board .drawn") == drawn
    page.resume(lines=LOST)
    rows(page, "finished").get_by_role("button", name="Review").click()
    expect(page.locator("#turn")).to_have_text("The move that lost the game")


def test_a_double_click_deletes_one_game_and_all_that_are_deleted_can_be_put_back(visit, served):
    page = visit(served)
    for bot in "Halley", "Nova", "Zhao":
        page.start(bot)
        play(page, "a1-b1")
    listed = rows(page)
    listed.nth(1).get_by_role("button", name="Delete").click()
    listed.first.get_by_role("button", name="Delete").dblclick()
    expect(listed).to_have_count(1)
    page.button("Put them back").click()
    expect(listed).to_have_count(3)


def leave(page, where, values):
    """Store these in place of all that is there, behind the page's back."""
    page.goto(urljoin(page.url, "healthz"))
    keys = {f"doublecross {name} /": json.dumps(value) for name, value in values.items()}
    page.evaluate(f"(keys) => {{ {where}.clear(); Object.assign({where}, keys) }}", keys)


def test_what_the_earlier_release_stored_is_carried_over(visit, served, fixtures):
    page = visit(served)
    leave(page, "localStorage", json.loads((fixtures / "page-v1-slot.json").read_text()))
    leave(page, "sessionStorage", {"match": json.loads((fixtures / "page-v1.json").read_text())})
    page.goto(served + "#game=1.5x5.0006.fnag")  # as that tab's address was
    expect(page.locator("#red .name")).to_have_text("Orion")
    assert page.named(".drawn") == ["a1-b1", "b2-c2"]
    for _ in range(2):
        expect(rows(page).locator(".name")).to_have_text(
            ["You 0, Orion 0.", "Juno 0, You 0.", "Blue 0, Red 0."]
        )
        page.reload()
    check_progress(page)


def check_progress(page):
    page.tab("Play")
    page.button("New game").click()
    expect(page.locator("#own-level")).to_contain_text("after 2 games")
    page.keyboard.press("Escape")
    page.tab("Lessons")
    expect(page.locator("#topic :checked")).to_contain_text("3. Go again")


def test_a_stored_backup_is_taken_in_and_an_export_carries_all_to_another_browser(
    visit, served, fixtures, tmp_path
):
    first, second = visit(served), visit(served)
    first.tab("Games")
    (tmp_path / "other.json").write_text('{"moves": [1]}')
    first.set_input_files("#backup", tmp_path / "other.json")
    expect(first.message).to_contain_text("it is not a file that Export wrote")
    first.set_input_files("#backup", fixtures / "backup-v1.json")
    expect(first.message).to_contain_text("Imported 3 games")
    saved = []
    for name in "Export", "Download games":
        with first.expect_download() as started:
            first.button(name).click()
        saved.append(started.value.path())
    with open_games(str(saved[1])) as file:
        games = [record for _, record in file.games(None)]
    assert [(g.moves, g.winner) for g in games] == [([3], None), ([0, 6], "red"), ([7, 8], None)]

    play(second, "c3-c4")
    second.tab("Games")
    (tmp_path / "wide.json").write_text(saved[0].read_text() + "\r\n", "utf-16")
    for path, news in (tmp_path / "wide.json", "3 games"), (saved[0], "0 games"):
        second.set_input_files("#backup", path)
        expect(second.message).to_contain_text(news)
    expect(second.locator("#games li")).to_have_count(4)
    check_progress(second)


def test_the_browser_is_asked_to_keep_the_storage_and_a_refusal_to_store_is_told(visit, served):
    page = visit(served, script="navigator.storage.persist = async () => (window.asked = true)")
    assert page.evaluate("window.asked") is None
    page.type_in("a1-b1")
    assert page.evaluate("window.asked") is True
    page.wait_for_turn()
    page.evaluate("Storage.prototype.setItem = () => { throw new Error('full') }; 0")
    page.helped("Undo")
    page.type_in("c3-c4")
    expect(page.locator("#notice")).to_contain_text("will not keep your games")
    expect(page.locator(".drawn")).to_have_count(2)
