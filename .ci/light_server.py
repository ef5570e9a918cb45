"""Play a whole game against the light server, where nothing else of the project is installed."""

import json
import re
import subprocess
import sys
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

assert not any(map(find_spec, ["doublecross", "numba", "torch"]))
# A new virtual environment comes with these two, so they are no part of what was installed.
added = [found for found in distributions() if found.name not in ("pip", "setuptools")]
megabytes = sum(file.locate().stat().st_size for found in added for file in found.files) / 1e6
assert megabytes < 300, megabytes

command = [Path(sys.executable).with_name("doublecross-serve"), sys.argv[1], "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        url, moves = server.stdout.readline().split()[2], []

        def ask(route: str, **body: object) -> dict:
            return json.load(urlopen(url + route, json.dumps(body).encode(), 60))

        while len(moves) < 60:
            moves.append(ask("v1/move", bot="juno", moves=moves)["line"])
        assert [move["line"] for move in ask("v1/review", moves=moves)["moves"]] == moves
        assert b"web/server/main.js" in urlopen(url).read()
        modules = [f"{url}web/server/main.js"]
        for module in modules:  # it grows, until every module that the page imports has come
            imported = re.findall(r'^import [^"]*"(.+)"', urlopen(module).read().decode(), re.M)
            modules += {urljoin(module, name) for name in imported} - set(modules)
        assert f"{url}export/javascript/board.js" in modules
        assert json.load(urlopen(f"{url}web/learn/lessons.json"))["lessons"]
        counted = rb'bot="Juno",bundle="\w{16}",route="/v1/move",status="200"} 60.0'
        assert re.search(counted, urlopen(f"{url}metrics").read())
    finally:
        server.terminate()
assert server.returncode == 0
sys.stdout.write(f"The light server, of {megabytes:.0f} MB, played and reviewed a game.\n")
