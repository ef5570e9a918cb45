import os
import re
import shutil
from functools import wraps
from pathlib import Path

import numpy as np
import pytest
import torch
from filelock import FileLock
from hypothesis import settings

from doublecross.agents.network.base import new_network
from doublecross.agents.network.shape import Shape
from doublecross.agents.network.weights import Weights
from doublecross.agents.runs import checkpoint_path
from doublecross.arena.ladder.directory import Ladder
from doublecross.env import Board, Games
from doublecross.export import bundle, onnx_model
from doublecross.export.bundle import write_bundle
from doublecross.parallel.workers import Workers
from doublecross.scripts.cli import main

pytest_plugins = ["programs", "live"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """A directory that `make` fills, once for all of the test processes."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def get(name, make):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                shutil.rmtree(root / name, ignore_errors=True)
                (root / name).mkdir()
                make(root / name)
                (root / f"{name}.done").touch()
        return root / name

    return get


@pytest.fixture(scope="session", autouse=True)
def _shared_traces(made_once):
    """Tracing a network for ONNX takes many seconds, so the test processes share each trace.

    A pipeline's workers could not share them. They trace only where a test starts a new Python.
    """
    trace, graphs = onnx_model._template, bundle._graphs

    @wraps(trace)
    def shared(*key):
        name = "trace-" + "-".join(re.findall(r"\w+", repr(key)))
        return (
            made_once(name, lambda out: (out / "a").write_bytes(trace(*key))) / "a"
        ).read_bytes()

    onnx_model._template = shared
    bundle._graphs = lambda bots, board, _: graphs(bots, board, Workers(1))


@pytest.fixture(scope="session")
def exported(made_once):
    """The shipped ladder as a bundle. Copy it before changing it."""
    return made_once("shipped", lambda out: write_bundle(Ladder.shipped(), out))


@pytest.fixture(scope="session")
def fixtures():
    """Files as released versions wrote them. They are never regenerated."""
    return Path(__file__).parent / "fixtures"


@pytest.fixture(scope="session")
def played():
    """One game after a list of lines."""

    def play(size, moves):
        games = Games(Board.parse(size))
        for move in moves:
            games.play(move)
        return games

    return play


@pytest.fixture(scope="session")
def noisy_weights():
    """Untrained weights whose policy is far from uniform, so that comparing policies can fail."""

    def make(seed=0, board=None, step=1):
        network = new_network(Shape(8, 2, 8), seed)
        noise = np.random.default_rng(seed).normal(0, 2, network.policy.weight.shape)
        with torch.no_grad():
            network.policy.weight.copy_(torch.tensor(noise))
        return Weights.of(network, board or Board(2, 2), step)

    return make


@pytest.fixture
def make_run(tmp_path, noisy_weights):
    """A run directory with untrained checkpoints."""

    def make(name="run", steps=(10, 200, 3000), board=None):
        run = tmp_path / name
        (run / "checkpoints").mkdir(parents=True)
        for step in steps:
            checkpoint_path(run, step).write_bytes(noisy_weights(step, board, step).to_bytes())
        return run

    return make


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command in an empty directory; returns its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def refused(cli):
    """Run a command that must fail with one line on stderr; returns that line."""

    def run(*arguments):
        status, out, err = cli(*arguments)
        assert (status, out, err.count("\n")) == (2, "", 1), err
        return err

    return run


@pytest.fixture
def eager_workers(monkeypatch):
    """Start worker processes even for a short job."""
    monkeypatch.setattr("doublecross.parallel.workers._SECONDS_ALONE", 0)
