"""Release 0.2.0, installed beside today's code and run in a process of its own, as a peer."""

import io
import json
import os
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

RELEASE = "e618117"
_ITS_OWN_NEEDS = ["platformdirs"]
_SERVE = """
import json, sys
from doublecross.env import Board, Solver

solver = Solver(10**10)

def values(positions):
    solver.forget()
    return [solver.value(Board(), lines) for lines in positions]

for name, *arguments in map(json.loads, sys.stdin):
    print(json.dumps(globals()[name](*arguments)), flush=True)
"""


@contextmanager
def installed(commit: str) -> Iterator[Path]:
    """Where it is installed. That needs a git checkout."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=Path(__file__).parents[1])
    with TemporaryDirectory() as scratch, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(source := Path(scratch, "source"), filter="data")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", scratch]
        subprocess.run([*pip, source, *_ITS_OWN_NEEDS], check=True)
        yield Path(scratch)


def ask(place: Path, *question: Any) -> Any:
    """Call a function of `_SERVE`."""
    peer = _start(place)
    print(json.dumps(question), file=peer.stdin, flush=True)
    return json.loads(peer.stdout.readline())


@cache
def _start(place: Path) -> subprocess.Popen:
    """It ends with this process, when its input closes."""
    environment = os.environ | {"PYTHONPATH": str(place), "OMP_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", _SERVE], env=environment, cwd=place, **pipes)
