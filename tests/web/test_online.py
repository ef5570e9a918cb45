"""Live play in real browsers, each with a storage of its own."""

import json
import re

import pytest
from live import Player, servers, until
from on_screen import OUT_OF_VIEW
from playwright.sync_api import expect
from two_people import Wire, draw, invite, lines, mover, play, resign, run_out, turn

from doublecross.server.live.store.records import read_records

SMALL_PHONE = 320, 568
OVER = re.compile("win|draw")


@pytest.fixture
def server(tmp_path, fixtures):
    """Its bots, Low and High, play on 2x2."""
    with servers(
        tmp_path, 1, fixtures / "bundle-v1-dial", "--games", tmp_path / "games.db"
    ) as found:
        found[0].store = tmp_path / "games.db"
        found[0].records = lambda: list(map(json.loads, read_records(str(tmp_path / "games.db"))))
        yield found[0]


@pytest.mark.parametrize("opponent", ["A friend, live", "A stranger, live"])
def test_two_browsers_finish_across_a_reload_a_break_and_a_restart(visit, server, opponent):
    wire = Wire(server.port)
    ann = visit(server.url, script="")
    if "friend" in opponent:
        bob = visit(invite(ann).replace(server.url, wire.url), "phone", script="")
    else:
        ann.start(opponent)
        expect(turn(ann)).to_have_text("Looking for an opponent…")
        bob = visit(wire.url, "phone", script="")
        bob.start(opponent)
    pages = ann, bob
    play(pages, 2)
    for page in pages:
        expect(page.get_by_role("timer")).to_have_text(re.compile(r"1:00|0:[0-5]\d"))
        expect(page.locator("#hint, #undo, #go-over").filter(visible=True)).to_have_count(0)
        page.reload()
        expect(lines(page)).to_have_count(2)
    if mover(*pages) is ann:
        play(pages, 1)

    wire.cut()
    expect(bob.locator("#holdup")).to_contain_text("The connection is lost")
    drawn = lines(ann).count()
    draw(bob)
    wire.is_cut = False
    expect(lines(ann)).to_have_count(drawn + 1)
    expect(bob.locator("#holdup")).to_be_hidden()

    server.kill()
    draw(ann)
    server.start()
    expect(lines(bob)).to_have_count(drawn + 2)
    play(pages, 12 - drawn - 2)
    for page in pages:
        expect(page.locator("#outcome")).to_have_text(OVER)
        expect(page.locator("#change")).to_contain_text("Your level")
        expect(page.button("Get a recovery code")).to_be_visible()
    [record] = server.records()
    assert record["moves"] == ann.download()[1]["moves"] == bob.download()[1]["moves"]

    first = [page.locator("#blue .name").text_content() for page in pages]
    ann.button("Rematch").click()
    bob.button("Accept").click()
    play(pages, 1)
    assert mover(*pages) is pages[first.index("You")]


def test_a_third_person_can_only_watch_and_time_ends_the_game(visit, server):
    ann, bob = Player([server]), Player([server])
    page = visit(server.url, script="")
    opened = ann.post("games", board="1x3")
    game = bob.draw(ann.draw(bob.do(opened, "join", invitation=opened["invitation"])))
    page.goto(f"{server.url}#join=1.{game['game']}.{opened['invitation']}")
    expect(page.message).to_contain_text("You cannot join")
    assert page.link() == f"{server.url}#live=1.{game['game']}"
    expect(lines(page)).to_have_count(2)
    run_out(server, game["game"])
    expect(page.locator("#outcome")).to_have_text("Blue ran out of time. Red wins.")
    expect(page.get_by_role("timer")).to_be_hidden()
    page.goto(f"{server.url}#live=1.{'0' * 24}")
    expect(page.locator("#holdup")).to_contain_text("that link leads to no game")
    expect(page.locator("#outcome")).to_have_text("There is no game.")


def test_a_lone_seeker_is_offered_a_bot_and_then_is_paired_with_nobody(visit, server):
    page = visit(server.url, script="")
    page.start("A stranger, live")
    until(lambda: "seekers 1.0" in server.http.get("metrics").text)
    expect(page.message).not_to_contain_text("a bot")
    page.evaluate("{ const now = Date.now; Date.now = () => now() + 15000; }")
    with page.expect_response(lambda answer: answer.request.method == "DELETE"):
        page.button("Play Low, a bot of your level").click()
    expect(page.message).to_contain_text("The server keeps this game.")
    until(lambda: "seekers 0.0" in server.http.get("metrics").text)


def test_a_game_against_a_bot_is_kept_with_its_help(visit, server):
    page = visit(server.url)
    page.start("Low", "Red")
    page.wait_for_turn()
    page.helped("Hint")
    expect(page.message).to_contain_text("the green line")
    page.route("**/v1/move", lambda route: route.abort())  # so the store must draw the bot's lines
    draw(page)
    expect(lines(page)).to_have_count(3)
    page.route("**/v1/games/**", lambda route: route.fulfill(status=503))
    page.helped("Undo")
    page.locator("#board .line:not(.drawn)").last.press("Enter")
    expect(page.locator("#holdup")).to_contain_text("cannot be saved")
    page.unroute("**/v1/games/**")
    page.reload()
    while not OVER.search(page.wait_for_turn() or turn(page).text_content()):
        draw(page)
    [record] = until(server.records)
    assert record["moves"] == page.download()[1]["moves"]
    assert (record["blue"], record["hinted"], record["undos"]) == ("Low", [2], 1)

    page.tab("Games")
    token = page.evaluate("JSON.parse(localStorage['doublecross player /']).token")
    with page.expect_download() as started:
        page.button("Export").click()
    assert token not in started.value.path().read_text()
    page.button("Delete my player").click()
    page.button("Yes, delete my player").click()
    expect(page.message).to_contain_text("forgotten")
    assert server.records()[0]["red"].startswith("guest-")


def test_a_bot_plays_on_where_the_store_cannot_keep_the_game(visit, server):
    page = visit(server.url)
    page.route("**/v1/players", lambda route: route.fulfill(status=429, json={"error": "too many"}))
    draw(page)
    expect(page.message).to_contain_text("not kept on the server: too many.")
    expect(lines(page)).to_have_count(2)


def test_live_play_fits_a_small_phone_and_passes_axe(visit, server, node_project, tmp_path):
    page, friend = visit(server.url, SMALL_PHONE, "", reduced_motion="reduce"), Player([server])
    page.evaluate((node_project / "node_modules/axe-core/axe.min.js").read_text())

    def check(part):
        page.screenshot(path=tmp_path / f"{part}.png")
        assert page.evaluate(OUT_OF_VIEW) == [], part
        assert page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"] == [], part

    game, invitation = invite(page).split(".")[-2:]
    check("waiting")
    game = friend.do({"game": game}, "join", invitation=invitation)
    expect(turn(page)).to_have_text("Your move.")
    draw(page)
    friend.draw(until(lambda: (now := friend.read(game))["moves"] and now))
    expect(page.get_by_role("timer")).to_be_visible()
    check("playing")
    for part in "Puzzles", "Games":
        page.tab(part)
        expect(page.button("Go to the game")).to_be_visible()
        check(f"called from {part}")
    page.button("Recovery code").click()
    page.button("Make a new code").click()
    expect(page.get_by_label("Your code")).to_be_visible()
    check("recovery")
    page.button("Go to the game").click()
    resign(page)
    until(lambda: friend.read(game)["over"])
    friend.do(game, "rematch")
    expect(page.button("Accept")).to_be_visible()
    check("offered")
    page.button("New game").click()
    expect(page.button("Go to the game")).to_be_visible()
    check("chooser")


@pytest.mark.parametrize("where", ["served", "static"])
def test_without_a_store_the_page_offers_nothing_live(visit, request, where):
    page = visit(request.getfixturevalue(where))
    expect(page.message).to_contain_text("You are Blue")
    expect(page.message).not_to_contain_text("keeps")
    page.button("New game").click()
    page.choose("A friend, by link")
    expect(
        page.get_by_text(re.compile("Live|stranger|server keeps")).filter(visible=True)
    ).to_have_count(0)
    page.button("Cancel").click()
    page.tab("Games")
    expect(page.button("Delete my player")).to_be_hidden()
