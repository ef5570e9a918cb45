import sys
from contextlib import contextmanager

import pytest

from doublecross.agents.network.base import architecture
from doublecross.agents.network.shape import NetworkShape
from doublecross.env import Board
from doublecross.training.config import EvaluationConfig, TrainConfig


@pytest.fixture
def tiny():
    """The config of a run that takes a fraction of a second."""

    def make(out, **changes):
        small = {"board": Board(2, 2), "network": NetworkShape(4, 1, 4), "steps": 1500}
        small |= {"threads": 1, "evaluation": EvaluationConfig(4, exam_positions=0)}
        return TrainConfig(str(out), **small | changes)

    return make


@pytest.fixture
def tiny_keys():
    """The same run, as a command line gives it."""
    network = ["network.width=4", "network.layers=1", "network.global_width=4"]
    return ["board=2x2", "threads=1", "evaluation.games=4", "evaluation.exam_positions=0", *network]


@pytest.fixture
def installing(tmp_path, monkeypatch):
    """Within this, a user's module is installed, with its classes as architectures by name."""

    @contextmanager
    def install(module, code, architectures=()):
        info = tmp_path / "site/mine-1.dist-info"
        info.mkdir(parents=True)
        (info.parent / f"{module}.py").write_text(code)
        (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
        named = (f"{name} = {module}:{architectures[name]}" for name in architectures)
        (info / "entry_points.txt").write_text("\n".join(["[doublecross.architectures]", *named]))
        try:
            with monkeypatch.context() as patch:
                patch.syspath_prepend(info.parent)
                yield
        finally:
            sys.modules.pop(module, None)
            architecture.cache_clear()

    return install
