"""Links, reviews and the static site's loading."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from doublecross.agents import load_agent
from doublecross.arena.matches.blocks import Match
from doublecross.env import Board, format_move
from doublecross.export.runtime import load_bundle
from doublecross.web.site.writer import write_site

REPLACED = """() => {
    const { controller } = navigator.serviceWorker;
    return controller !== first && controller.state === "activated";
}"""


def test_two_people_play_by_sending_a_link_to_and_fro(visit, served):
    ann = visit(served)
    ann.start("Two people")
    ann.type_in("a1-b1")
    ann.button("Link").click()
    link = ann.get_by_label("The link").input_value()
    bo = visit(link)
    expect(bo.locator("#turn")).to_have_text("Red to move.")
    bo.type_in("c3-c4")
    ann.goto(bo.url + ").")  # as a chat may hand it over
    expect(ann.locator(".drawn")).to_have_count(2)
    assert ann.url == bo.url


def test_a_link_destroys_no_game(visit, served):
    friend, page = visit(served), visit(served)
    friend.start("Two people")
    friend.type_in("f5-f6", "e5-e6")
    page.type_in("a1-b1")
    page.wait_for_turn()
    drawn, link = page.named(".drawn"), friend.url
    for damaged in link[:-1], link[:-7] + link[-5:], link.replace("5x5", "5x6"), f"{served}#%":
        for _ in "in an open page", "and in a new one":
            page.goto(damaged)
            expect(page.get_by_role("status")).to_contain_text("That link is damaged")
            assert page.named(".drawn") == drawn
            page.goto("about:blank")
        page.goto(served)
        page.wait_for_turn()
    page.goto(link)
    expect(page.locator("#red .name")).to_have_text("Red")
    page.button("Back to the earlier game").click()
    assert page.named(".drawn") == drawn


@pytest.mark.parametrize("where", ["served", "static"])
def test_a_review_shows_the_turning_point_and_plays_on_from_it(request, visit, exported, where):
    lines = Match(load_agent("nova"), load_agent("rigel"), 1, Board(), 0).play(0).moves[0].tolist()
    review = load_bundle(exported).review(lines)
    turning = review.moves[review.turning_point - 1]
    page = visit(request.getfixturevalue(where))
    page.resume(lines=lines)
    page.button("Review").click()
    heading = f"The {'' if review.certain else 'likely '}turning point: move {turning.move}"
    expect(page.locator("#turn")).to_have_text(heading, timeout=60_000)
    assert len(page.workers) == (where == "static")
    shown = [format_move(Board(), line) for line in (turning.line, turning.best)]
    assert page.named(".last") + page.named(".hinted") == shown
    assert page.get_attribute("#chances .curve", "d").count("L") == 60
    page.button(f"{turning.slip}.").click()
    expect(page.locator("#glossary .sought")).to_be_in_viewport()
    page.keyboard.press("Escape")

    page.button("Next move").click()
    page.get_by_label("Move shown").press("ArrowRight")
    expect(page.locator(".drawn")).to_have_count(turning.move + 2)
    page.button("Turning point").click()
    page.button("Try again from here").press("Enter")
    expect(page.locator("#board :focus")).to_have_count(1)
    assert page.download()[0].moves == lines[: turning.move - 1]


def test_a_first_load_shows_progress_and_survives_a_lost_connection(visit, browser, static):
    with browser.new_context(service_workers="block") as context:
        asked = []
        context.on("request", lambda sent: asked.append(sent.url))
        for lost in "**/orion*", "**/onnxruntime.js":
            context.route(lost, lambda route: route.abort(), times=1)
        page = visit(static, context=context)
        assert 0.5 < page.evaluate("progress.position") < 1
        for _ in range(2):
            expect(page.get_by_role("status")).to_contain_text("the connection was lost")
            page.button("Try again").press("Enter")
        expect(page.locator("#board :focus")).to_have_count(1)
        assert sum(url.endswith(".wasm") for url in asked) == 1


def test_the_site_installs_as_an_app_and_opens_offline(visit, host_files, site):
    with host_files(site) as url:
        first = visit(url, service_workers="allow")
        first.evaluate("navigator.serviceWorker.ready")
        manifest = first.context.new_cdp_session(first.page).send("Page.getAppManifest")
        assert (manifest["errors"], manifest["manifest"]["display"]) == ([], "kStandalone")
        assert [manifest["manifest"][key] for key in ("id", "startUrl", "scope")] == [url] * 3
        assert all(first.request.get(icon["url"]).ok for icon in manifest["manifest"]["icons"])
    page = visit(url, context=first.context)  # the host has gone
    page.type_in("a1-b1")
    expect(page.locator(".drawn")).to_have_count(2)
    page.button("Lessons").click()
    expect(page.locator("#task")).to_contain_text("I'm Juno")


def write_flat_site(out, saved):
    """A site of format 1, with its real worker, whose page only saves a game."""
    worker = (Path(__file__).parents[1] / "support/flat-site-worker.js").read_text()
    files = {
        "index.html": '<p id="game">Flat</p><script type="module" src="main.js"></script>',
        "main.js": f"localStorage['doublecross match /{out.name}/'] = {json.dumps(saved)};"
        'navigator.serviceWorker.register("offline.js");',
        "lessons.json": "{}",
    }
    files["offline.js"] = f'const VERSION = "1"; const FILES = {json.dumps([*files])};\n{worker}'
    files["site.json"] = json.dumps({"format": 1, "files": [{"file": name} for name in files]})
    out.mkdir()
    for name, text in files.items():
        (out / name).write_text(text)
        os.utime(out / name, (0, 0))  # the host tells versions apart by whole seconds


def test_a_site_replaces_a_flat_one_under_a_returning_visitor(
    visit, host_files, fixtures, exported, npm, tmp_path
):
    out = tmp_path / "site"
    write_flat_site(out, (fixtures / "page-v1.json").read_text())
    with host_files(out) as url:
        old = visit(url, service_workers="allow")
        old.wait_for_function("navigator.serviceWorker.controller")
        old.evaluate("() => { window.first = navigator.serviceWorker.controller }")
        write_site(load_bundle(exported), out)
        expect(visit(url, context=old.context).locator("#game")).to_have_text("Flat")
        old.wait_for_function(REPLACED, polling=100, timeout=60_000)
        # The page that is still open asks for its lessons where they used to be.
        assert old.evaluate("fetch('lessons.json').then((sent) => sent.json())")["lessons"]
        assert len(old.evaluate("caches.keys()")) == 1
    page = visit(url, context=old.context)  # the host has gone
    assert page.named(".drawn") == ["a1-b1", "b2-c2"]
    page.button("Go on with today's Orion").click()
    page.type_in("f5-f6")
    expect(page.locator(".drawn")).to_have_count(4)


def test_a_site_needs_no_web_crypto_and_names_a_damaged_file(visit, host_files, site, tmp_path):
    copy = shutil.copytree(site, tmp_path / "copy")
    model = next(copy.glob("halley*"))
    model.write_bytes(b"")
    with host_files(copy) as url:
        page = visit(url, script="delete Crypto.prototype.subtle")
        expect(page.locator("#loading")).to_contain_text(f"{model.name} is truncated or altered")
