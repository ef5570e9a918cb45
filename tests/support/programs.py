"""Node, a browser, and servers on loopback."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from doublecross.export.runtime import BundleError, MoveError, load_bundle
from doublecross.web.site.writer import write_site

HERE = Path(__file__).parent


def lacking(tool):
    """A laptop may do without, and CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {tool}")


def program(name):
    """Debian keeps servers off a user's PATH."""
    return shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin") or lacking(name)


@pytest.fixture(scope="session")
def npm():
    return shutil.which("npm") or lacking("Node.js and npm")


@pytest.fixture(scope="session")
def java():
    return shutil.which("java") or lacking("Java")


@pytest.fixture(scope="session")
def node_project(made_once, npm):
    """A project that has installed the runtime from the archive that `npm pack` makes."""

    def install(project):
        shutil.copytree(HERE / "node", project, dirs_exist_ok=True)
        environment = os.environ | {"ONNXRUNTIME_NODE_INSTALL": "skip"}
        run = partial(subprocess.check_output, cwd=project, env=environment, text=True)
        archive = run([npm, "pack", "--silent", HERE.parent.parent / "export/javascript"]).strip()
        run([npm, "install", "--prefer-offline", f"./{archive}"])

    return made_once("node", install)


def _for_javascript(directory, questions):
    """A seed that JSON would round travels as text."""
    questions = [
        (*question, {"big": str(seed)} if type(seed) is int and abs(seed) >= 2**53 else seed)
        for *question, seed in questions
    ]
    return {"directory": directory and str(directory), "questions": questions}


@pytest.fixture(scope="session")
def ask_python():
    """Each `ask_` fixture loads a bundle, and answers questions: (bot, lines, lead, seed)."""

    def answer(bundle, question):
        try:
            return {"line": bundle.move(*question), "probs": bundle.probabilities(*question[:3])}
        except MoveError as error:
            return {"error": "MoveError", "message": str(error)}

    def ask(directory, questions=()):
        try:
            bundle = load_bundle(directory)
        except BundleError as error:
            return {"error": "BundleError", "message": str(error)}
        return {"id": bundle.id, "answers": [answer(bundle, question) for question in questions]}

    return ask


@pytest.fixture(scope="session")
def ask_node(node_project):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", "run.js"], cwd=node_project, **pipes) as node:

        def ask(directory, questions=(), calls=()):
            """Each of `calls` is the name of a method or a function, and its arguments."""
            job = _for_javascript(directory, questions) | {"calls": calls}
            node.stdin.write(json.dumps(job) + "\n")
            node.stdin.flush()
            return json.loads(node.stdout.readline())

        yield ask


@pytest.fixture
def ask_chromium(browser, site, host_files):
    folder = next(site.glob("app-*"))
    pieces = json.loads((folder / "release.json").read_text())["packed"]["onnxruntime.wasm"]
    wasm = gzip.decompress(b"".join((site / piece).read_bytes() for piece in pieces))
    names = folder.name, "onnxruntime.wasm"

    def ask(directory, questions=()):
        with host_files(site) as url, browser.new_page() as page:
            page.route("**/ask.js", lambda route: route.fulfill(path=HERE / "node/ask.js"))
            page.route(
                "**/*.wasm", lambda route: route.fulfill(body=wasm, content_type="application/wasm")
            )
            page.route(
                "**/other/*",
                lambda route: route.fulfill(path=directory / route.request.url.split("/")[-1]),
            )
            page.goto(f"{url}site.json")
            return page.evaluate(
                """async ([job, folder, wasm]) => {
                    const { ask } = await import("./ask.js");
                    const runtime = await import(`./${folder}/export/javascript/runtime.js`);
                    const ort = await import(`./${folder}/onnxruntime.js`);
                    ort.env.wasm.wasmPaths = { wasm: new URL(wasm, location.href).href };
                    return JSON.stringify(await ask(runtime, ort, JSON.parse(job)));
                }""",
                [json.dumps(_for_javascript("other", questions)), *names],
            )

    return lambda *job: json.loads(ask(*job))


@pytest.fixture(scope="module")
def browser():
    """The machine's Chromium, or else Playwright's own."""
    names = "chromium", "chromium-browser", "google-chrome"
    path = next(filter(None, map(shutil.which, names)), None)
    install = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    if path is None and subprocess.run(install, capture_output=True).returncode:
        lacking("Chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def site(made_once, exported, npm):
    return made_once("site", lambda out: write_site([load_bundle(exported)], out))


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def host_files():
    """Serve a directory as a plain web host would, under a path of its own; yields its URL."""

    @contextmanager
    def host(directory):
        handler = partial(_QuietFiles, directory=directory.parent)
        with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/{directory.name}/"
            finally:
                server.shutdown()

    return host


@pytest.fixture(scope="session")
def serving():
    """Run `doublecross serve` on a free port; yields the process, which has a `url`."""

    @contextmanager
    def serve(*arguments):
        command = [Path(sys.executable).with_name("doublecross"), "serve", "--port", "0"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*command, *arguments], **pipes) as server:
            try:
                first = server.stdout.readline()
                assert first, server.stderr.read()
                server.url = json.loads(first)["url"] if "--log" in arguments else first.split()[2]
                yield server
            finally:
                server.terminate()

    return serve
