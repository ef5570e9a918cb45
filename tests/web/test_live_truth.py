"""The page tells the truth about a live game, an invitation and a player."""

import re

import pytest
from live import Player, play_out, until
from playwright.sync_api import expect
from two_people import (
    Wire,
    draw,
    friends,
    game_of,
    invite,
    lines,
    play,
    player_of,
    resign,
    run_out,
)

# As at an http:// address on a LAN.
INSECURE = "for (const name of ['clipboard', 'locks', 'share']) delete Navigator.prototype[name];"
SHARES = "navigator.share = async (what) => { window.shared = what; };"
COUNTS_REQUESTS = """{
    const ask = fetch;
    window.asked = [];
    fetch = (url, rest) => (asked.push(String(url)), ask(url, rest));
}"""


@pytest.fixture
def server(live_server):
    return live_server


def rows(page, group="games"):
    return page.locator(f"#{group} li")


def test_seven_tabs_of_one_browser_all_follow_and_play(visit, server):
    ann = visit(server.url, script=INSECURE)
    bob = visit(invite(ann), script="")
    own, other = player_of(ann, server), Player([server])
    over = own.do(own.invite(other), "resign")["game"]
    links = [f"{server.url}#live=1.{game}" for game in [over] * 2 + [game_of(bob)] * 5]
    tabs = [visit(link, script=INSECURE, context=ann.context) for link in links]
    for tab in tabs[:2]:
        expect(tab.locator("#outcome")).to_contain_text("You resigned")
    play([ann, *tabs[2:], bob], 2)
    tabs.pop().close()
    play([*tabs[2:], ann, bob], 2)
    other.do({"game": over}, "rematch")
    expect(tabs[0].button("Accept")).to_be_visible()


def test_a_page_with_no_open_game_stops_asking(visit, server):
    page = visit(server.url, script=COUNTS_REQUESTS)
    page.clock.install()
    game, invitation = invite(page).split(".")[-2:]
    Player([server]).do({"game": game}, "join", invitation=invitation)
    resign(page)
    until(lambda: server.http.get(f"v1/games/{game}").json()["over"])
    visit(page.url, script="", context=page.context)  # which takes the stream
    expect(page.locator("#red .presence")).to_be_visible()

    def is_silent():
        before = page.evaluate("asked.length")
        page.clock.fast_forward("11:00")
        return (
            page.locator("#red .presence").is_hidden() and page.evaluate("asked.length") == before
        )

    until(is_silent)
    before = page.evaluate("asked.length")
    page.clock.run_for("01:00")
    assert page.evaluate("asked.length") == before
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#red .presence")).to_be_visible()


def test_an_invitation_is_in_the_address_bar_and_is_copied_and_shared(visit, server):
    ann = visit(server.url, script=SHARES + INSECURE)
    link = invite(ann)
    assert ann.evaluate("location.href") == link
    expect(ann.locator("#awaiting")).to_contain_text("It lasts for 60 minutes.")
    ann.reload()
    expect(ann.get_by_label("The invitation")).to_have_value(link)
    ann.button("Share").click()
    assert ann.evaluate("shared.url") == link
    ann.button("Copy").click()
    expect(ann.button("Copied")).to_be_visible()
    bob = visit(ann.url, script="")
    play([ann, bob], 1)
    assert "#live=" in ann.evaluate("location.href") == bob.evaluate("location.href")
    ann.get_by_label("Move", exact=True).press("ControlOrMeta+V")
    expect(ann.get_by_label("Move", exact=True)).to_have_value(link)


def test_games_lists_invitations_as_they_stand(visit, server):
    ann, friend = visit(server.url, script=INSECURE), Player([server])
    links = []
    for _ in range(4):
        ann.start("Two people")
        links.append(invite(ann))
    expect(ann.button("Share")).to_be_hidden()
    begun, ended, expired, deleted = (
        dict(zip(("game", "invitation"), link.split(".")[-2:], strict=True)) for link in links
    )
    ann.tab("Games")
    ann.route("**/leave", lambda route: route.abort())
    rows(ann).first.get_by_role("button", name="Delete").click()
    expect(ann.message).to_contain_text("It is not deleted")
    ann.unroute("**/leave")
    rows(ann).first.get_by_role("button", name="Delete").click()
    expect(ann.message).to_have_text("Deleted. Its link no longer works.")
    assert friend.tries(deleted, "join", invitation=deleted["invitation"]) == 409

    for game in begun, ended:
        friend.do(game, "join", invitation=game["invitation"])
    friend.do(ended, "resign")
    run_out(server, expired["game"])
    expect(rows(ann, "unfinished")).to_have_text([re.compile("Your move")])
    expect(rows(ann, "finished")).to_have_text([re.compile("Your friend resigned")])

    for page, whose in (ann, "Your"), (visit(server.url, script=""), "This"):
        page.goto(links[2])
        expect(page.locator("#outcome")).to_have_text(f"{whose} invitation has expired.")
        page.tab("Games")
        expect(rows(page)).to_have_count(2 if page is ann else 0)


def test_deleting_a_player_is_asked_plainly_and_leaves_a_bots_game_to_play(visit, server):
    page = visit(server.url)
    draw(page)
    expect(lines(page)).to_have_count(2)
    first = player_of(page, server)
    page.tab("Games")
    page.button("Delete my player").click()
    expect(page.message).to_contain_text("Finished games stay")
    page.button("Cancel").click()
    expect(page.message).to_be_empty()
    assert first.send("GET", "players/me").status_code == 200
    page.button("Delete my player").click()
    page.button("Yes, delete my player").click()
    expect(page.message).to_contain_text("forgotten")

    page.button("Resume").click()
    draw(page)
    expect(lines(page)).to_have_count(4)
    expect(page.message).not_to_contain_text("not kept")
    assert "token" not in page.evaluate("localStorage['doublecross player /']")
    page.start("Low")
    draw(page)
    expect(page.locator("#notice")).to_contain_text("has made you a new one")

    expect(lines(page)).to_have_count(2)
    player_of(page, server).ask("DELETE", "players/me")  # as from another device
    token = page.evaluate("localStorage['doublecross player /']")
    draw(page)
    expect(page.message).to_contain_text("a player that this browser does not have")
    assert page.evaluate("localStorage['doublecross player /']") == token


def test_twenty_abandoned_games_with_bots_do_not_block_an_invitation(visit, server):
    ann = visit(server.url)
    draw(ann)
    expect(lines(ann)).to_have_count(2)
    own = player_of(ann, server)
    for _ in range(19):
        own.post("games", bot="Low")
    play([ann, visit(invite(ann), script="")], 1)
    ann.tab("Games")
    rows(ann).last.get_by_role("button", name="Resume").click()
    draw(ann)
    expect(ann.message).to_contain_text("not kept on the server: the server has closed it.")
    expect(lines(ann)).to_have_count(4)


def test_a_bots_game_that_is_put_back_is_not_said_to_be_kept(visit, server):
    page = visit(server.url)
    draw(page)
    expect(lines(page)).to_have_count(2)
    page.tab("Games")
    page.button("Delete").click()
    page.button("Put it back").click()
    expect(page.message).to_have_text("Put back one game, but only in this browser.")


def test_the_clock_is_seen_to_run_while_the_network_is_cut(visit, server):
    wire = Wire(server.port)
    ann, bob = friends(visit, server, wire.url)
    play([ann, bob], 2)
    wire.cut()
    expect(ann.locator("#holdup")).to_contain_text("The connection is lost.")
    expect(ann.locator("#red .presence")).to_be_hidden()
    clock = ann.get_by_role("timer")
    expect(clock).to_be_visible()
    expect(clock).not_to_have_text(clock.text_content())
    draw(ann)
    expect(ann.locator("#holdup")).to_contain_text("Your line is not sent yet.")
    wire.is_cut = False
    expect(lines(bob)).to_have_count(3)


def test_a_watcher_has_no_move_box_and_only_the_latest_news(visit, server):
    players = Player([server]), Player([server])
    game = players[0].invite(players[1])
    page = visit(f"{server.url}#live=1.{game['game']}", script="")
    expect(page.message).to_contain_text("someone else's game")
    expect(page.locator("#move").filter(visible=True)).to_have_count(0)
    for drawn in range(1, 6):
        game = players[game["mover"] == "red"].draw(game)
        expect(lines(page)).to_have_count(drawn)
    assert page.message.text_content().count("drew") == 1
    play_out(game, *players)
    expect(page.locator("#outcome")).to_contain_text("to")


def test_a_recovery_code_brings_a_player_and_their_game_to_another_device(visit, server):
    ann, bob = friends(visit, server)
    play([ann, bob], 2)
    ann.tab("Games")
    ann.button("Recovery code").click()
    ann.button("Make a new code").click()
    expect(ann.get_by_label("Your code")).to_be_visible()
    code = ann.get_by_label("Your code").input_value()
    ann.keyboard.press("Escape")
    with ann.expect_download() as started:
        ann.button("Export").click()
    assert not re.search(f"token|{code}", started.value.path().read_text())
    assert code not in ann.evaluate("JSON.stringify(localStorage)")

    phone = visit(f"{server.url}#games", "phone", script="")
    phone.button("Recovery code").click()
    answer, box = phone.locator("#recovery-answer"), phone.get_by_label("Have a code?")
    phone.button("Make a new code").click()
    expect(answer).to_contain_text("no player yet")
    for typed, said in (code[::-1], "not right"), (f" {code.lower().replace('-', ' ')}", "Welcome"):
        box.fill(typed)
        box.press("Enter")
        expect(answer).to_contain_text(said)
    phone.button("Go to the game").click()
    play([phone, bob], 2)
    ann.tab("Play")
    play([ann, bob], 1)
