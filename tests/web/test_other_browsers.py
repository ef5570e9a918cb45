"""A whole game and its review in Firefox and in WebKit, through their WebDrivers."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest
from programs import lacking

DRIVERS = {
    "firefox": (["geckodriver"], {"moz:firefoxOptions": {"args": ["-headless"]}}),
    "webkit": (["xvfb-run", "--auto-servernum", "WebKitWebDriver"], {}),
}
PROGRAMS = {  # each under any of its names
    "firefox": [["geckodriver"], ["firefox", "firefox-esr"]],
    "webkit": [["WebKitWebDriver"], ["xvfb-run"], ["xauth"]],
}
BOX = "const b = arguments[0].getBoundingClientRect(); return [b.x, b.y, b.width, b.height]"


@contextmanager
def session(command, capabilities):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)
    with subprocess.Popen([*command, f"--port={port}"]) as driver, http:
        try:
            for _ in range(300):
                with suppress(httpx.TransportError):
                    http.get("/status")
                    break
                time.sleep(0.1)
            wanted = {"alwaysMatch": capabilities | {"timeouts": {"implicit": 60_000}}}
            opened = http.post("/session", json={"capabilities": wanted}).json()["value"]
            assert "sessionId" in opened, opened

            def send(path, **body):
                response = http.post(f"/session/{opened['sessionId']}/{path}", json=body)
                assert response.is_success, (body, response.text)
                return response.json()["value"]

            yield send
        finally:
            for process in [*psutil.Process(driver.pid).children(recursive=True), driver]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


@pytest.mark.slow
@pytest.mark.parametrize("where", ["served", "static"])
@pytest.mark.parametrize("name", DRIVERS)
def test_a_whole_game_and_its_review(request, name, where):
    command, capabilities = DRIVERS[name]
    for names in PROGRAMS[name]:
        if not any(map(shutil.which, names)):
            lacking(" or ".join(names))
    with session(command, capabilities) as send:

        def click(selector):
            element = send("element", using="css selector", value=selector)
            # WebKit's driver cannot find the middle of an SVG element by itself.
            box = send("execute/sync", script=BOX, args=[element])
            x, y = (round(box[at] + box[size] / 2) for at, size in ((0, 2), (1, 3)))
            steps = [{"type": "pointerMove", "x": x, "y": y}]
            steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
            send("actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

        def read(expression):
            return send("execute/sync", script=f"return {expression}", args=[])

        send("url", url=request.getfixturevalue(where))
        for _ in range(61):
            over = read("document.querySelectorAll('#board .drawn').length") == 60
            if over:
                break
            click('#game:not([hidden]) .line[aria-disabled="false"], .ended #outcome')
        assert over and "win" in read("document.getElementById('turn').textContent")
        click("#review")
        click("#reviewing:not([hidden]) #next-mistake")
        assert re.search("[Mm]istake|lost the game|Your review", read("turn.textContent"))
        click("#explore")
        click("#analysis:not([hidden], .unready) #to-end")
        click('#analysis:has(#tree > :last-child[aria-current="true"]) #step-back')
        assert send("element", using="css selector", value=".value.best:not(.guess)")
