"""The play page in a real Chromium, as served and as a static site."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from doublecross.arena.games.records import read_records
from doublecross.env import Board, Games, NotationError, format_move, parse_move
from doublecross.export.runtime import load_bundle

BOARD = Board()
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True},
}
NO_PAUSES = "const wait = setTimeout; setTimeout = (run, ms) => wait(run, ms < 1000 ? 0 : ms);"
WAITING = re.compile("Your move|to move|win")

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def served(serving, exported):
    with serving(exported) as server:
        yield server.url


@pytest.fixture(scope="module")
def static(host_files, site):
    with host_files(site) as url:
        yield url


@pytest.fixture
def visit(browser):
    """Open the page. The test fails if it throws, or asks anything of another place."""
    pages, faults = [], []

    def open_page(url, screen="desktop", script=NO_PAUSES, **options):
        page = browser.new_page(**SCREENS[screen], **options)
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
        page.add_init_script(script)
        page.goto(url)
        page.wait_for_selector('#game:visible, #loading:has-text("could not")')
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, *names):
    for name in names:
        page.get_by_role("radio", name=name).check()


def type_in(page, text):
    page.get_by_label("Move", exact=True).fill(text)
    page.keyboard.press("Enter")


def wait_for_turn(page):
    expect(page.locator("#turn")).to_have_text(WAITING)


def named(page, selector):
    labels = page.locator(selector).evaluate_all("all => all.map((each) => each.ariaLabel)")
    return [label.split(",")[0] for label in labels]


def download(page):
    with page.expect_download() as started:
        button(page, "Download").click()
    [(_, record)] = read_records(started.value.path())
    return record, json.loads(started.value.path().read_text())


@pytest.mark.parametrize("by", ["pointer", "typing"])
@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("where", ["served", "static"])
def test_a_whole_game_is_against_the_rated_bot(request, visit, exported, where, screen, by):
    page = visit(request.getfixturevalue(where), screen)
    page.context.set_offline(where == "static")
    expect(page.get_by_role("radio", name="Juno")).to_be_checked()
    assert page.get_by_role("radio", name="Medium", exact=True).count() == (where == "served")
    bot, seat = ("Juno", 0) if by == "pointer" else ("Orion", 1)
    choose(page, bot, ("Blue", "Red")[seat])

    wait_for_turn(page)
    place = page.evaluate("board.getBoundingClientRect().top + scrollY")
    while free := named(page, ".line:not(.drawn)"):
        move = free[len(free) // 2]
        if by == "pointer":
            line = page.locator(f'.line[aria-label^="{move}"]')
            line.tap() if screen == "phone" else line.click()
        elif len(free) % 2:
            type_in(page, move.upper().replace("-", " "))
        else:
            page.get_by_label("Move", exact=True).fill(move)
            button(page, "Draw").click()
        wait_for_turn(page)
        assert page.evaluate("board.getBoundingClientRect().top + scrollY") == place
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]

    record, row = download(page)
    assert record.to_json().items() <= row.items()
    assert (len(record.moves), record.players[1 - seat]) == (60, bot)
    expect(page.locator(".score")).to_have_text([str(boxes) for boxes in record.score])
    expect(page.locator("#turn")).to_contain_text(f"{max(record.score)} to {min(record.score)}")
    bundle, game = load_bundle(exported), Games(BOARD)
    for line in record.moves:
        seen = game.positions()
        if game.mover[0] != seat:
            assert line == bundle.move(bot, seen.lines[0], seen.lead[0], row["seed"])
        game.play(line)
    assert page.locator(".box text").all_text_contents() == ["BR"[each] for each in game.owner[0]]
    assert named(page, ".last") == [format_move(BOARD, record.moves[-1])]


@pytest.mark.parametrize("where", ["served", "static"])
def test_the_slider_sets_an_opponent_between_two_levels(request, visit, exported, where):
    page = visit(request.getfixturevalue(where))
    slider = page.get_by_role("slider", name="Level")
    slider.fill("2")
    expect(page.get_by_role("radio", name="Halley")).to_be_checked()
    choose(page, "Zhao")
    for _ in range(10):
        slider.press("ArrowRight")
    expect(slider).to_have_attribute("aria-valuetext", "4.5, between Zhao and Juno")
    expect(page.locator("[name=opponent]:checked")).to_have_count(0)
    choose(page, "Red")
    wait_for_turn(page)

    page.reload()
    wait_for_turn(page)
    expect(slider).to_have_value("4.5")
    record, row = download(page)
    assert record.players[0] == "Level 4.5"
    assert list(record.moves) == [load_bundle(exported).move("level4.5", "0" * 60, 0, row["seed"])]


def test_two_people_play_by_keyboard_alone(visit, served):
    page = visit(served)
    page.get_by_role("radio", name="Juno").focus()
    for key in [*["ArrowDown"] * 7, "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#turn")).to_have_text("Blue to move.")
    expect(button(page, "a1-b1, free")).to_be_focused()
    for row in range(11):
        for key in ["Enter", *["ArrowRight", "Space"] * (4 + row % 2), "ArrowDown"]:
            page.keyboard.press(key)
        for _ in range(5):
            page.keyboard.press("ArrowLeft")
    record, _ = download(page)
    assert (record.players, len(record.moves)) == (("Blue", "Red"), 60)
    expect(page.get_by_role("status")).to_contain_text(f"{record.winner.title()} wins")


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
    answers = visit(served).evaluate(
        """async (texts) => {
            const { parseMove } = await import("/notation.js");
            const { Board } = await import("/rules.js");
            return texts.map((text) => {
                try { return parseMove(new Board({ rows: 5, cols: 5 }), text); }
                catch (error) { return error.message.toLowerCase(); }
            });
        }""",
        texts,
    )
    for text, answer in zip(texts, answers, strict=True):
        try:
            assert answer == parse_move(BOARD, text)
        except NotationError as error:
            assert answer in (f"{error}.", "name two dots, as in a1-b1, or type status.")


def test_status_a_typo_a_hint_undo_and_a_reload(visit, served):
    page = visit(served)
    message = page.get_by_role("status")
    choose(page, "Hard")
    type_in(page, "a1-b2")
    expect(message).to_contain_text("a1-b2 is a diagonal")
    button(page, "Hint").click()
    expect(message).to_contain_text("Orion would draw")
    [hint] = named(page, ".hinted")
    type_in(page, hint)
    wait_for_turn(page)
    [reply] = named(page, ".last")
    type_in(page, reply)
    expect(message).to_contain_text(f"{reply} is already drawn")

    page.reload()
    type_in(page, "STA")
    expect(message).to_contain_text(
        f"Hard 0. Your move. Last line: {reply}. Drawn: {hint}, {reply}"
    )
    button(page, "Undo").click()
    assert named(page, ".drawn") == []
    type_in(page, hint)
    wait_for_turn(page)
    choose(page, "Nova")
    assert (named(page, ".last"), page.inner_text("#red .name")) == ([reply], "Hard")
    button(page, "New game").click()
    expect(page.locator("#red .name")).to_have_text("Nova")
    assert named(page, ".drawn") == []


def test_captures_come_one_by_one_and_undo_stops_them(visit, served):
    page = visit(served, script="window.due = []; setTimeout = (run) => due.push(run);")
    listing = page.request.get(f"{served}v1/bots").json()
    chain = {"listing": listing, "opponent": "Hard", "seat": 0, "lines": [*range(10)]}
    page.evaluate(
        "(text) => sessionStorage.setItem(sessionStorage.key(0), text)", json.dumps(chain)
    )
    page.reload()
    type_in(page, "a1-a2")
    for boxes in (1, 2, 3):
        page.evaluate("due.shift()()")
        expect(page.locator(".box.red")).to_have_count(boxes)
    type_in(page, "a6-b6")
    expect(page.get_by_role("status")).to_contain_text("It is Hard's turn")
    button(page, "Undo").click()
    page.evaluate("due.shift()()")
    button(page, "Hint").click()
    expect(page.locator(".hinted")).to_have_count(1)
    assert len(named(page, ".drawn")) == 10


def test_a_game_keeps_its_bundle_and_survives_a_lost_connection(visit, served, exported):
    page = visit(served)
    page.context.set_offline(True)
    type_in(page, "a1-b1")
    expect(page.get_by_role("status")).to_contain_text("the server did not answer")
    page.context.set_offline(False)
    with page.expect_request("**/v1/move") as sent:
        button(page, "Try again").click()
    assert sent.value.post_data_json["bundle"] == load_bundle(exported).id
    expect(page.locator(".drawn")).to_have_count(2)


def test_a_bots_name_stays_text(visit, served):
    page, name = visit(served), "<i>Zo\u00eb</i>"
    listing = page.request.get(f"{served}v1/bots").json()
    listing |= {"bundle": "next", "bots": [listing["bots"][0] | {"name": name}]}
    page.route("**/v1/bots", lambda route: route.fulfill(json=listing))
    button(page, "New game").click()
    expect(page.locator("#red .name")).to_have_text(name)
    assert page.locator("i").count() == 0


@pytest.mark.parametrize(("screen", "scheme"), [("desktop", "light"), ("phone", "dark")])
def test_axe_finds_no_fault(visit, served, node_project, screen, scheme):
    page = visit(served, screen, color_scheme=scheme)
    choose(page, "Two people")
    for move in ("a1b1", "a1a2", "a2b2", "b1b2"):
        type_in(page, move)
    page.get_by_text("Rules and words").click()
    page.evaluate((node_project / "node_modules/axe-core/axe.min.js").read_text())
    result = page.evaluate("axe.run()")
    assert result["passes"]
    assert not [(fault["id"], fault["nodes"][0]["html"]) for fault in result["violations"]]


def test_a_site_needs_no_web_crypto_and_names_a_damaged_file(visit, host_files, site, tmp_path):
    copy = shutil.copytree(site, tmp_path / "copy")
    model = next(copy.glob("halley*"))
    model.write_bytes(b"")
    with host_files(copy) as url:
        page = visit(url, script="delete Crypto.prototype.subtle")
        expect(page.locator("#loading")).to_contain_text(f"{model.name} is truncated or altered")
