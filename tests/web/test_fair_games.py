"""Nobody loses a live game that they did not see begin, and a rematch takes two."""

import json
import re

import pytest
from live import Player, until
from playwright.sync_api import expect
from two_people import (
    draw,
    friends,
    game_of,
    invite,
    lines,
    mover,
    play,
    player_of,
    resign,
    run_out,
    suspended,
    turn,
)

from doublecross.server.live.store.records import read_records

TITLE = "Dots and Boxes"
SHORT_STREAMS = """{
    const ask = fetch;
    fetch = (url, rest) => ask(String(url).replace(/seconds=\\d+/, "seconds=1"), rest);
}"""


@pytest.fixture
def server(live_server):
    return live_server


def finished(visit, server):
    ann, bob = friends(visit, server)
    resign(ann)
    expect(bob.locator("#outcome")).to_contain_text("You win")
    return ann, bob


def test_a_game_waits_for_an_inviter_whose_tab_is_suspended(visit, server):
    ann = visit(server.url, "phone", script="")
    link = invite(ann)
    with suspended(ann):
        bob = visit(link, script="")
        expect(bob.locator("#blue .presence")).to_have_text("offline")
        expect(bob.get_by_role("timer")).to_be_hidden()
        game = server.http.get(f"v1/games/{game_of(bob)}").json()
        assert (game["clock"], game["over"]) == (False, False)
    expect(turn(ann)).to_have_text("Your move.")
    expect(bob.locator("#blue .presence")).to_have_text("online")
    expect(ann.locator("#red .presence")).to_have_text("online")
    play([ann, bob], 1)
    expect(bob.get_by_role("timer")).to_be_hidden()
    play([ann, bob], 1)
    expect(bob.get_by_role("timer", name="Time left for this move")).to_be_visible()


def test_a_tab_that_is_frozen_with_its_stream_open_goes_offline_and_others_play_on(visit, server):
    ann = visit(server.url, script=SHORT_STREAMS)
    bob = visit(invite(ann), script="")
    expect(bob.locator("#blue .presence")).to_have_text("online")
    with suspended(ann, is_warned=False):
        expect(bob.locator("#blue .presence")).to_have_text("offline")
        other = visit(bob.url, script="", context=ann.context)
        play([other, bob], 2)
    expect(lines(ann)).to_have_count(2)
    expect(ann.locator("#holdup")).to_be_hidden()


def test_a_seeker_is_called_from_puzzles_and_whoever_stays_is_offered_another(visit, server):
    ann, bob = pages = [visit(server.url, script="") for _ in range(2)]
    ann.start("A stranger, live")
    ann.tab("Puzzles")
    bob.start("A stranger, live")
    expect(ann.locator("#call")).to_contain_text("Your game has begun")
    expect(ann.page).to_have_title(re.compile(f"Your (move|game has begun) · {TITLE}"))
    ann.button("Go to the game").click()
    expect(ann.get_by_role("timer", name="Time left to draw a first line")).to_be_visible()
    stays = mover(*pages)
    play(pages, 1)
    run_out(server, game_of(stays))
    outcome = "Your opponent drew no line in time, so there is no result."
    expect(stays.locator("#outcome")).to_have_text(outcome)
    for page in pages:
        expect(page.page).to_have_title(TITLE)
        expect(page.locator("#change")).to_be_empty()
        page.button("Find another opponent").click()
    play(pages, 1)


def test_every_screen_calls_a_player_whose_move_it_is(visit, server):
    ann, friend = visit(server.url, script=""), Player([server])
    game, invitation = invite(ann).split(".")[-2:]
    ann.start("Two people")
    draw(ann)
    ann.reload()  # so that the table no longer follows the invitation
    game = friend.do({"game": game}, "join", invitation=invitation)
    call = ann.locator("#call")
    for tab in "Play", "Games", "Analysis", "Lessons", "Puzzles", "Glossary":
        ann.tab(tab)
        expect(call).to_be_visible()
        expect(call).to_contain_text("Your game has begun. It is your move.")
    ann.button("Go to the game").click()
    expect(call).to_be_hidden()
    expect(turn(ann)).to_have_text("Your move.")
    expect(ann.page).to_have_title(f"Your move · {TITLE}")
    draw(ann)
    expect(ann.page).to_have_title(TITLE)
    ann.tab("Lessons")
    expect(call).to_be_hidden()
    friend.draw(until(lambda: (now := friend.read(game))["moves"] and now))
    expect(call).to_contain_text("It is your move")
    expect(ann.page).to_have_title(f"Your move · {TITLE}")


def test_a_game_that_begins_ends_its_players_offers_and_searches(visit, server):
    ann, bob = finished(visit, server)
    ann.button("Rematch").click()
    expect(bob.button("Accept")).to_be_visible()
    searching = visit(f"{server.url}#games", script="", context=ann.context)
    searching.tab("Play")
    searching.start("Two people")  # which leaves the offer standing
    searching.start("A stranger, live")
    until(lambda: "seekers 1.0" in server.http.get("metrics").text)

    opened = Player([server]).post("games")
    link = f"{server.url}#join=1.{opened['game']}.{opened['invitation']}"
    visit(link, script="", context=ann.context)
    expect(bob.button("Accept")).to_be_hidden()
    expect(ann.message).to_contain_text("Your offer of a rematch was withdrawn.")
    expect(ann.locator("#call")).to_contain_text("Your game has begun")
    expect(turn(searching)).to_have_text("Waiting for your friend.")
    until(lambda: "seekers 0.0" in server.http.get("metrics").text)


def test_the_result_says_how_the_clock_decided_it(visit, server):
    pages = friends(visit, server)
    players = [player_of(page, server) for page in pages]
    endings = [  # the board, its lines, and what the mover and the other are then told
        (
            "1x3",  # each has a box, and one line is left
            [0, 3, 6, 7, 1, 4, 2, 8, 5],
            "You ran out of time, but had a sure win. You win.",
            "Your friend ran out of time, but had a sure win. Your friend wins.",
        ),
        (
            "1x2",  # the mover has one box, and must give the other away
            [0, 2, 4, 1, 5],
            "You ran out of time, but your friend could not have won. A draw.",
            "Your friend ran out of time, but you could not have won. A draw.",
        ),
    ]
    for board, moves, late, other in endings:
        game = players[0].invite(players[1], board=board)
        for line in moves:
            game = players[game["mover"] == "red"].draw(game, line)
        for page in pages:
            page.goto(f"{server.url}#live=1.{game['game']}")
            expect(lines(page)).to_have_count(len(moves))
        run_out(server, game["game"])
        seat = int(game["mover"] == "red")
        expect(pages[seat].locator("#outcome")).to_have_text(late)
        expect(pages[1 - seat].locator("#outcome")).to_have_text(other)
        [kept] = [
            row for row in map(json.loads, read_records(str(server.store))) if row["moves"] == moves
        ]
        record, saved = pages[seat].download()
        assert record.winner == saved["winner"] == kept["winner"]
        assert saved.get("forfeit") == kept.get("forfeit")
        assert saved["out_of_time"] == kept["out_of_time"] == game["mover"]


def test_a_rematch_is_declined_taken_back_and_at_last_accepted(visit, server):
    ann, bob = finished(visit, server)
    played = game_of(ann)

    def offer():
        ann.button("Rematch").click()
        expect(turn(ann)).to_have_text("Waiting for your friend to accept.")
        expect(bob.locator("#holdup")).to_contain_text("Your friend wants a rematch.")

    def has_ended(news):
        expect(ann.message).to_contain_text(news)
        assert game_of(ann) == played
        for page in ann, bob:
            expect(page.locator("#holdup")).to_be_hidden()
            expect(page.page).to_have_title(TITLE)

    offer()
    bob.button("Decline").click()
    has_ended("Your friend declined the rematch.")
    offer()
    ann.button("Take it back").click()
    has_ended("Your offer of a rematch was withdrawn.")

    offer()
    ann.tab("Games")
    ann.locator("#finished").get_by_role("button", name="Open").click()
    expect(ann.locator("#holdup")).to_contain_text("You have offered a rematch.")
    ann.button("Take it back").click()
    has_ended("Your offer of a rematch was withdrawn.")

    offer()
    with suspended(ann):
        bob.button("Accept").click()
        expect(turn(bob)).to_have_text("Your move.")
        draw(bob)
        expect(bob.locator("#red .presence")).to_have_text("offline")
        run_out(server, game_of(bob))
        expect(bob.button("Make a new invitation")).to_be_visible()
    expect(ann.locator("#outcome")).to_have_text("You drew no line in time, so there is no result.")
    ann.tab("Games")
    expect(ann.locator("#games li")).to_have_count(1)
