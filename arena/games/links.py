"""Links that open a game on the page. `web/board/link.js` reads them."""

from collections.abc import Sequence
from functools import reduce

from numpy import base_repr

from doublecross.env import Board

_BASE, _MODULUS = 131, 1_679_609  # of the check digits


def position_fragment(board: Board, moves: Sequence[int]) -> str:
    """What follows the page's address, to show these moves on the analysis board."""
    text = f"1.{board}.b..{''.join(_digits(line, 2) for line in moves)}"
    check = reduce(lambda total, code: (total * _BASE + code) % _MODULUS, text.encode(), 0)
    return f"#position={text}.{_digits(check, 4)}"


def _digits(number: int, count: int) -> str:
    return base_repr(number, 36).lower().zfill(count)
