"""Run the Dockerfile's steps without Docker, and play a stored game on what they install.

A directory stands for the image, and a new virtual environment for its Python. The steps that
need a container, such as the change of user, are left out.
"""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from urllib.request import Request, urlopen

source, image = map(Path, sys.argv[1:])
venv.create(image / "venv", with_pip=True)
programs = f"{image / 'venv/bin'}{os.pathsep}{os.environ['PATH']}"
inside = {"cwd": image, "env": os.environ | {"PATH": programs, "PIP_QUIET": "1"}}
command = []
for line in (source / "deploy/Dockerfile").read_text().splitlines():
    step, _, rest = line.partition(" ")
    if step == "COPY":
        left_out = shutil.ignore_patterns("build", "node_modules")
        shutil.copytree(source / rest.split()[0], image / rest.split()[1], ignore=left_out)
    elif step == "RUN":
        subprocess.run(rest.replace("65534", str(os.getuid())), shell=True, check=True, **inside)
    elif step in ("ENTRYPOINT", "CMD"):
        command += json.loads(rest)
    else:
        assert step in ("", "#", "FROM", "WORKDIR", "USER", "EXPOSE"), line

subprocess.run(["python", "-c", "import psycopg"], check=True, **inside)
command += ["--host", "127.0.0.1", "--port", "0", "--games", "data/games.db"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **inside) as server:
    try:
        url, token = server.stdout.readline().split()[2], ""

        def post(route: str, **body: object) -> dict:
            headers = {"authorization": f"Bearer {token}"}
            return json.load(
                urlopen(Request(url + route, json.dumps(body).encode(), headers), timeout=60)
            )

        token = post("v1/players")["token"]
        game = post("v1/games", bot="juno")
        while not game["over"]:
            move, line = len(game["moves"]) + 1, min(set(range(60)) - set(game["moves"]))
            game = post(f"v1/games/{game['game']}/moves", move=move, line=line)
        assert sum(game["score"]) == 25
    finally:
        server.terminate()
assert server.returncode == 0
sys.stdout.write("The Dockerfile's steps gave a server that played and stored a game.\n")
