"""Release 0.2.0, installed beside today's code and run in a process of its own, as a peer."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from release import install

from doublecross.env import Positions

_SERVE = """
import json, sys, time
import numpy as np
from doublecross.agents import load_agent
from doublecross.env import Board, Positions, Solver

solver, board, agents = Solver(10**10), Board(), {}

def outcome(lines, lead, work):
    solver.forget()
    solver.value(Board(1, 1), np.zeros(4))  # which empties its table, off the clock
    lines, start = np.uint8(lines), time.process_time()
    return solver.outcome(board, lines, lead, work)[0], time.process_time() - start

def values(positions):
    solver.forget()
    return [solver.value(board, lines) for lines in positions]

def act(spec, lines, lead, seed):
    agent = agents[spec] = agents.get(spec) or load_agent(spec)
    positions = Positions(5, 5, np.uint8(lines), np.array(lead))
    return agent.act(positions, np.random.default_rng(seed)).tolist()

for name, *arguments in map(json.loads, sys.stdin):
    print(json.dumps(globals()[name](*arguments)), flush=True)
"""


@contextmanager
def released() -> Iterator[Path]:
    """Where it is installed. That needs a git checkout."""
    with TemporaryDirectory() as scratch:
        install("e618117", Path(scratch))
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


class ReleasedAgent:
    def __init__(self, place: Path, spec: str) -> None:
        self.place, self.spec = place, spec

    def act(self, positions: Positions, rng: np.random.Generator) -> NDArray[np.int64]:
        rows = positions.lines.tolist(), positions.lead.tolist()
        return np.array(ask(self.place, "act", self.spec, *rows, int(rng.integers(2**31))))
