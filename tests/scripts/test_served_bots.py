import os
import subprocess
import sys

import pytest

from doublecross.agents import load_agent
from doublecross.core.rules import Position
from doublecross.env import Board
from doublecross.export.parity import varied_positions
from doublecross.scripts.served_bots import SERVED


@pytest.mark.parametrize("size", ["1x2", "5x5", "9x9"])
def test_the_served_hard_is_the_arenas(size):
    board = Board.parse(size)
    positions = varied_positions(board, 1000)
    for lines, chances in zip(
        positions.lines, load_agent("hard").probabilities(positions), strict=True
    ):
        assert (SERVED["Hard"](board.rows, board.cols, Position(lines, 0)) == chances).all()


def test_a_first_start_and_an_endgame_of_hards_compile_nothing(tmp_path):
    script = """
import numpy as np
from doublecross.core.rules import Position
from doublecross.scripts.commands.serve import SERVED, open_bundle
from doublecross.server.app import create_app

create_app([open_bundle("shipped")], scripted=SERVED)
SERVED["Hard"](1, 1, Position(np.array([1, 1, 0, 0], np.uint8), 0))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.check_call([sys.executable, "-c", script], env=environment)
    assert not list(tmp_path.rglob("*.nbi"))
