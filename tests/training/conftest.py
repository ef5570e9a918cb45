import pytest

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
