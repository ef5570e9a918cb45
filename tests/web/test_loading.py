"""The static site: what it fetches, offline use, and one release replacing another."""

import json
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from doublecross.export.runtime import load_bundle
from doublecross.server.page import page_files
from doublecross.web.site import writer

UPDATE = """async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    const next = registration.installing ?? registration.waiting ?? registration.active;
    while (!["activated", "redundant"].includes(next.state)) {
        await new Promise((done) => (next.onstatechange = done));
    }
    return next.state;
}"""
RELEASE = "document.querySelector('script[src]').src"


class Host(SimpleHTTPRequestHandler):
    """By a name's end, `changed` has other contents or an event to await."""

    def do_GET(self):
        self.path = self.path.replace("/site", "/site/", self.path == "/site")  # with no redirect
        del self.headers["If-Modified-Since"]  # which tells versions apart by whole seconds
        self.server.asked.append(name := self.path.removeprefix("/site/").partition("?")[0])
        change = next((v for k, v in self.server.changed.items() if name.endswith(k)), None)
        if isinstance(change, threading.Event):
            change.wait(60)
        elif change is not None:
            self.send_response(200 if change else 404)
            self.send_header("Content-Type", "text/javascript")
            self.end_headers()
            return self.wfile.write(change)
        return super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def out(site, tmp_path):
    return shutil.copytree(site, tmp_path / "site")


@contextmanager
def hosting(out):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=out.parent)) as host:
        host.asked, host.changed, host.handle_error = [], {}, lambda *_: None
        host.url = f"http://127.0.0.1:{host.server_port}/site/"
        threading.Thread(target=host.serve_forever, args=[0.01]).start()
        try:
            yield host
        finally:
            host.shutdown()


def is_kept(page, where=""):
    text = f"This site works offline{where}."
    expect(page.locator("#offline")).to_have_text(text, timeout=60_000)


def plays(page, *choices):
    page.start(*choices, "Red")
    expect(page.locator("#board .drawn")).to_have_count(1)


def test_the_page_needs_300_kb_and_a_bot_only_the_runtime_and_its_own_model(visit, out):
    with hosting(out) as host:
        host.changed[".bin"] = slow = threading.Event()
        page = visit(host.url + "#game=1.5x5.001n10.rb96")
        page.type_in("c3-c4")
        page.tab("Lessons")
        page.line("a1-b1").click()
        expect(page.message).to_contain_text("That's a move.")
        assert sum((out / (name or "index.html")).stat().st_size for name in host.asked) < 300_000
        page.tab("Play")
        page.start("Nova", "Red")
        expect(page.locator("#turn")).to_have_text("Loading Nova… 0%")
        expect(page.get_by_role("progressbar", name="0.0 of 3.8 MB")).to_be_visible()
        slow.set()
        expect(page.locator("#board .drawn")).to_have_count(1)
        expect(page.get_by_role("progressbar")).to_be_hidden()
        assert [name[:5] for name in host.asked if name.endswith(".onnx")] == ["nova-"]
        sent = sum((out / (name or "index.html")).stat().st_size for name in host.asked)
        assert sent < 4_500_000  # which takes 18 seconds at 2 Mbit/s


def test_a_first_visit_that_is_cut_off_opens_offline_and_goes_on_from_where_it_was(visit, out):
    [release] = out.glob("app-*/release.json")
    pieces = json.loads(release.read_text())["packed"]["onnxruntime.wasm"]
    with hosting(out) as host:
        host.changed |= dict.fromkeys(pieces[4:], stuck := threading.Event())
        page = visit(host.url, service_workers="allow")
        page.type_in("a1-b1")
        page.wait_for_function("navigator.serviceWorker.controller")
        expect(page.locator("#turn")).to_have_text("Loading Altair… 52%")
        host.changed[""] = b""  # the host has nothing now, for the service worker either
        page.context.set_offline(True)
        page.context.new_cdp_session(page.page).send("Network.clearBrowserCache")
        page.reload()
        expect(page.locator("#holdup")).to_contain_text("Altair could not move")
        host.changed.clear()
        host.asked.clear()
        stuck.set()
        page.context.set_offline(False)
        expect(page.locator("#board .drawn")).to_have_count(2)
        is_kept(page)
        assert not set(pieces[:4]) & set(host.asked)


def test_a_failed_download_names_its_cause_and_is_tried_again(visit, out):
    model = next(out.glob("altair*")).name
    with hosting(out) as host:
        host.changed |= {"onnxruntime.js": b"", model: b"stale"}
        page = visit(host.url, script="delete Crypto.prototype.subtle")
        page.type_in("a1-b1")
        for name, cause in ("onnxruntime.js", "was lost"), (model, f"{model} is damaged"):
            expect(page.locator("#holdup")).to_contain_text(cause)
            del host.changed[name]
            page.button("Try again").click()
        expect(page.locator(".drawn")).to_have_count(2)
        pieces = [name for name in host.asked if name.startswith("onnxruntime-")]
        assert len(pieces) == len(set(pieces)) > 0


def test_a_path_without_its_final_slash_loads(visit, out):
    with hosting(out) as host:
        page = visit(host.url.rstrip("/") + "#lesson=box")
        expect(page.locator("#task")).to_contain_text("fourth side")


def test_it_installs_tells_of_a_missing_file_fills_a_cleared_cache_and_opens_offline(visit, out):
    model = next(out.glob("halley*")).name
    with hosting(out) as host:
        host.changed[model] = b""
        page = visit(host.url, service_workers="allow")
        expect(page.locator("#notice")).to_contain_text(f"offline yet: its file {model} is missing")
        manifest = page.context.new_cdp_session(page.page).send("Page.getAppManifest")
        assert (manifest["errors"], manifest["manifest"]["display"]) == ([], "kStandalone")
        assert [manifest["manifest"][key] for key in ("id", "startUrl", "scope")] == [host.url] * 3
        assert all(page.request.get(icon["url"]).ok for icon in manifest["manifest"]["icons"])
        host.changed.clear()
        page.evaluate("async () => { for (const n of await caches.keys()) await caches.delete(n) }")
        page.reload()
        is_kept(page)
    page.context.new_cdp_session(page.page).send("Network.clearBrowserCache")
    page = visit(host.url, context=page.context)  # the host has gone
    plays(page, "Halley")
    page.tab("Lessons")
    expect(page.locator("#task")).to_contain_text("I'm Juno")


def test_a_release_replaces_another_under_a_returning_visitor(
    visit, cli, out, exported, monkeypatch
):
    with hosting(out) as host:
        old = visit(host.url, service_workers="allow")
        old.type_in("a1-b1")
        is_kept(old)
        first, files = old.evaluate(RELEASE), page_files("site")
        changed = {name: files[name] + b"// next\n" for name in ("web/page.js", "web/site/main.js")}
        monkeypatch.setattr(writer, "page_files", lambda _: files | changed)
        assert cli("site", exported, "--out", out)[0] == 0

        host.asked.clear()
        host.changed["web/page.js"] = files["web/page.js"]  # as a host's cache may, for a while
        assert old.evaluate(UPDATE) == "redundant"
        host.changed["web/page.js"] = slow = threading.Event()
        old.evaluate("navigator.serviceWorker.ready.then((each) => each.update()).then(() => {})")
        old.reload()  # in the middle of the update
        expect(old.locator(".drawn")).to_have_count(2)
        assert old.evaluate(RELEASE) == first
        slow.set()
        expect(old.locator("#notice")).to_contain_text("has been updated", timeout=60_000)
        fetched = {name.rpartition("/")[2] for name in host.asked}
        assert fetched == {"offline.js", "index.html", "page.js", "main.js"}
    new = visit(host.url, context=old.context)  # the host has gone
    assert new.evaluate(RELEASE) != first
    expect(new.locator(".drawn")).to_have_count(2)
    plays(new, "Orion")
    old.evaluate("location.hash = 'puzzle=1'")  # the page that is still open has its own files
    expect(old.locator("#task")).to_contain_text("Puzzle 1")


def write_flat_site(out, saved, model):
    """A site of format 1, with its real worker and one model, whose page only saves a game."""
    worker = (Path(__file__).parents[1] / "support/flat-site-worker.js").read_text()
    files = {
        "index.html": '<section>Flat</section><script type="module" src="main.js"></script>',
        "main.js": f"localStorage['doublecross match /site/'] = {json.dumps(saved)};"
        'navigator.serviceWorker.register("offline.js");',
    }
    names = [*files, model.name]
    files["offline.js"] = f'const VERSION = "1"; const FILES = {json.dumps(names)};\n{worker}'
    files["site.json"] = json.dumps(
        {"format": 1, "files": [{"file": n} for n in [*files, model.name]]}
    )
    out.mkdir()
    shutil.copy(model, out)
    for name, text in files.items():
        (out / name).write_text(text)


def test_a_site_replaces_a_flat_one_under_a_returning_visitor(
    visit, fixtures, exported, npm, tmp_path
):
    out, model = tmp_path / "site", next(exported.glob("orion*"))
    write_flat_site(out, (fixtures / "page-v1.json").read_text(), model)
    with hosting(out) as host:
        old = visit(host.url, service_workers="allow")
        old.wait_for_function("navigator.serviceWorker.controller")
        writer.write_site([load_bundle(exported)], out)
        assert old.evaluate(UPDATE) == "activated"
        assert (len(old.evaluate("caches.keys()")), host.asked.count(model.name)) == (1, 1)
    page = visit(host.url, context=old.context)  # the host has gone
    assert page.named(".drawn") == ["a1-b1", "b2-c2"]
    page.button("Go on with today's Orion").click()
    page.type_in("f5-f6")
    expect(page.locator(".drawn")).to_have_count(4)


def test_a_site_of_several_boards_offers_each_and_plays_its_own_bots(
    visit, exported, fixtures, npm, tmp_path
):
    small = load_bundle(fixtures / "bundle-v1-coach")
    for board, source in ("5x5", exported), (str(small.board), fixtures / "bundle-v1-coach"):
        shutil.copytree(source, tmp_path / "bundles" / board)
    writer.export_site(str(tmp_path / "bundles"), tmp_path / "site")
    with hosting(tmp_path / "site") as host:
        page = visit(host.url, service_workers="allow")
        expect(page.locator("#board .line")).to_have_count(60)
        is_kept(page, ", on 5x5 and the boards that you have played")
        models = {bot.file for bot in small.bots}
        assert not models & set(host.asked)
        page.button("New game").click()
        page.click("summary")
        page.select_option("#size", str(small.board))
        page.get_by_role("radio", name=small.bots[-1].name).first.check()
        page.get_by_role("radio", name="Red").check()
        page.click("#start")
        expect(page.locator("#board .line")).to_have_count(small.board.num_lines)
        expect(page.locator("#board .drawn")).to_have_count(1)
        is_kept(page, ", on 5x5 and the boards that you have played")
        assert models <= set(host.asked)
