"""Moves and positions as text. `export/javascript/notation.js` is its twin."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from numbers import Integral
from string import ascii_lowercase
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .board import Board, Dot
from .errors import IllegalMoveError, NotationError, quote

Moves = str | Sequence[Any]

_MAX_MOVE_LENGTH = 100
MAX_TEXT_LENGTH = 10_000
_DOT = r"([a-z])\s*([0-9]+)"
_DASHES = r"\-\N{HYPHEN}-\N{HORIZONTAL BAR}\N{MINUS SIGN}"  # phones turn "-" into any of these
_MOVE = re.compile(rf"{_DOT}\s*[{_DASHES},]?\s*{_DOT}")
_BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"
_IGNORED = re.compile(rf"[\s,{_BOM}]")  # in a position string
_BETWEEN = rf"""\s,;.\[\]"'{_BOM}"""
_LISTED = re.compile(  # a count such as "3.", a move, a line's number, or anything else
    rf"(?P<count>[0-9]{{1,3}})[.):](?![0-9])(?=[{_BETWEEN}]*\w)|(?P<move>{_MOVE.pattern})"
    rf"|(?P<line>[0-9]{{1,3}})(?![^{_BETWEEN}]|\.[0-9])|(?P<other>[0-9]+\.[0-9]+|[^{_BETWEEN}]+)"
)
_PAIRS = re.compile(r"\s*[0-9]+,[0-9]+([\s;]+[0-9]+,[0-9]+)+[\s;]*")  # as in "0,1 2,3"
_CLEARER = "name each line by its two dots, as in a1-b1, or give only line numbers, as in 0 2 4"


def format_move(board: Board, line: int) -> str:
    """Name a line by its two dots, such as `a1-b1`."""
    if not 0 <= line < board.num_lines:
        raise NotationError(f"the {board} board has lines 0 to {board.num_lines - 1}, got {line}")
    return "-".join(_dot_name(dot) for dot in board.dots(line))


def parse_move(board: Board, text: str) -> int:
    """Read `a1-b1`, `a1,b1`, `a1 b1` or `a1b1`, in either order and either case."""
    match = None
    if len(text) <= _MAX_MOVE_LENGTH:
        match = _MOVE.fullmatch(unicodedata.normalize("NFKC", text).lower().lstrip(_BOM).strip())
    if match is None:
        raise NotationError(f"expected a move that names two dots, as in a1-b1, got {quote(text)}")
    first, second = sorted(_read_dot(board, *match.group(i, i + 1)) for i in (1, 3))
    step = second[0] - first[0], second[1] - first[1]
    if step == (0, 1):
        return board.horizontal(*first)
    if step == (1, 0):
        return board.vertical(*first)
    move = f"{_dot_name(first)}-{_dot_name(second)}"
    if step == (0, 0):
        raise NotationError(f"{move} names the same dot twice")
    if 0 not in step:
        raise NotationError(f"{move} is a diagonal: a line runs across or down")
    raise NotationError(f"{move} is too long: a line joins two neighbouring dots")


def parse_moves(board: Board, text: Moves) -> list[int]:
    """Read a game's moves in order: `a1-b1 b1-c1`, `1. a1b1, 2. b1c1` or line numbers, `0 1`.

    In place of a text it takes a list, in which each item is one move or one line's number.
    """
    moves = text.tolist() if hasattr(text, "tolist") else text
    if not isinstance(moves, Sequence):
        raise NotationError(f"moves is a list or a text, got {quote(moves)}")
    if not isinstance(moves, str):
        return _lines(board, [_word(*each) for each in enumerate(moves[: board.num_lines + 1], 1)])
    check_length(moves)
    return _lines(board, _words(unicodedata.normalize("NFKC", moves).lower()))


def check_length(moves: str) -> None:
    if len(moves) > MAX_TEXT_LENGTH:
        raise NotationError(f"a list of moves has at most {MAX_TEXT_LENGTH:,} characters")


def _word(number: int, item: object) -> re.Match[str]:
    """A list's item. As in JavaScript, and in what a data frame writes, 5.0 is 5."""
    if isinstance(item, float) and item.is_integer():
        item = int(item)
    if isinstance(item, str | Integral) and not isinstance(item, bool):
        text = unicodedata.normalize("NFKC", str(item)[:_MAX_MOVE_LENGTH]).lower()
        found = [word for word in _LISTED.finditer(text) if not word["count"]]
        if len(found) == 1:
            return found[0]
    raise NotationError(f"move {number}: each item must be one move, got {quote(item)}")


def _words(text: str) -> list[re.Match[str]]:
    """The moves of a list, without its numbering. A number that could be either is refused."""
    words = list(_LISTED.finditer(text))
    kinds = "".join((word.lastgroup or "")[0] for word in words)
    numbers = [int(word["line"]) for word in words if word["line"]]
    if "o" in kinds:  # `_lines` reports the bad word
        return [word for word in words if not word["count"]]
    if re.fullmatch("(lm+){2,}", kinds) and numbers == list(range(1, len(numbers) + 1)):
        return [word for word in words if word["move"]]
    if numbers and (text.count("[") > 1 or _PAIRS.fullmatch(text)):
        raise NotationError(f"numbers in groups are ambiguous: {_CLEARER}")
    among_moves = "m" in kinds and "ll" not in kinds and (kinds[0] == "l" or len(numbers) > 1)
    if ("c" not in kinds and among_moves) or _has_counting_column(text):
        raise NotationError(f"the numbers are ambiguous, as counts or as lines: {_CLEARER}")
    _check_counts(words)
    return [word for word in words if not word["count"]]


def _has_counting_column(text: str) -> bool:
    rows = [re.findall(r"[^\s,;\[\]\ufeff]+", row) for row in text.splitlines()]
    firsts = [row[0] if len(row) > 1 else "" for row in rows if row]
    counts = ([str(n + start) for n in range(len(firsts))] for start in (0, 1))
    return len(firsts) > 1 and firsts in counts


def _check_counts(words: list[re.Match[str]]) -> None:
    """The numbering must count moves or turns, or it may be a line, or follow a missing move."""
    last = moves = 0
    for word, following in pairwise(words):
        if not word["count"]:
            moves += 1
        elif int(word["count"]) in (last + 1, moves + 1, moves) and not following["count"]:
            last = int(word["count"])
        else:
            raise NotationError(
                f"move {moves + 1}: {quote(word[0])} is ambiguous, since it does not count the "
                "moves or the turns from 1"
            )


def _lines(board: Board, words: list[re.Match[str]]) -> list[int]:
    moves: list[int] = []
    for word in words:
        try:
            line = int(word[0]) if word["line"] else parse_move(board, word[0])
            name = format_move(board, line)
        except NotationError as error:
            raise NotationError(f"move {len(moves) + 1}: {error}") from None
        if line in moves:
            raise IllegalMoveError(
                f"move {len(moves) + 1}: {name} is already drawn, by move {moves.index(line) + 1}"
            )
        moves.append(line)
    return moves


def format_box(board: Board, box: int) -> str:
    """Name a box by its top left dot."""
    return _dot_name(divmod(box, board.cols))


def looks_like_position(board: Board, text: str) -> bool:
    """Whether text is meant as a position string, right or wrong, and not as a list of moves."""
    digits = _IGNORED.sub("", text)
    if re.fullmatch("[01]+", digits) and len(digits) >= min(board.num_lines, 20):
        return True
    return re.search(rf"[0-9]{{4}}|^[\s{_BOM}]*0[^{_BETWEEN}]", text) is not None


def format_position(lines: ArrayLike) -> str:
    """Write `[L]` lines as a position string: one character a line, 1 where it is drawn."""
    digits: bytes = np.where(np.asarray(lines), b"1", b"0").tobytes()
    return digits.decode()


def parse_position(board: Board, text: ArrayLike) -> NDArray[np.uint8]:
    """Read `[L]` lines from a position string, or from a list of 0 and 1.

    In a string, white space and commas are ignored.
    """
    lines = _position_from_text(text) if isinstance(text, str) else _position_from_list(text)
    if len(lines) != board.num_lines:
        raise NotationError(
            f"a position on the {board} board has {board.num_lines} lines, got {len(lines)}"
        )
    return lines


def _position_from_text(text: str) -> NDArray[np.uint8]:
    if len(text) > MAX_TEXT_LENGTH:
        raise NotationError(f"a position has at most {MAX_TEXT_LENGTH:,} characters")
    digits = _IGNORED.sub("", text)
    if stray := re.search("[^01]", digits):
        raise NotationError(
            f"a position holds only 0 and 1, got {quote(stray[0])} for line {stray.start()}"
        )
    return np.frombuffer(digits.encode(), np.uint8) - np.uint8(ord("0"))


def _position_from_list(lines: ArrayLike) -> NDArray[np.uint8]:
    with suppress(ValueError):  # it is ragged
        values = np.asarray(lines)
        is_flat = values.ndim == 1 and values.dtype.kind in "biuf"
        if is_flat and ((values == 0) | (values == 1)).all():
            return values.astype(np.uint8)
    raise NotationError("a position is a string or a list with a 0 or a 1 for each line")


def _dot_name(dot: Dot) -> str:
    return f"{ascii_lowercase[dot[1]]}{dot[0] + 1}"


def _read_dot(board: Board, letter: str, number: str) -> Dot:
    row, col = int(number) - 1, ascii_lowercase.index(letter)
    if not (0 <= row <= board.rows and col <= board.cols):
        corner = _dot_name((board.rows, board.cols))
        raise NotationError(f"there is no dot {letter}{number}: the dots run from a1 to {corner}")
    return row, col
