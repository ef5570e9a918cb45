"""Moves as text. The twin of the main package's reader: a test holds the two equal."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple
from unicodedata import normalize

from .errors import MoveError, quote
from .position import MAX_TEXT_LENGTH, Board

Moves = str | Sequence[Any]

_GAP = r"""\s,;.\[\]"'\ufeff"""
_TOKEN = re.compile(
    rf"(?P<count>[0-9]{{1,3}})[.):](?![0-9])(?=[{_GAP}]*\w)"
    r"|(?P<move>([a-z])\s*([0-9]{1,9})\s*[-\u2010-\u2015\u2212,]?\s*([a-z])\s*([0-9]{1,9}))"
    rf"|(?P<line>[0-9]{{1,3}})(?![^{_GAP}]|\.[0-9])|(?P<other>[0-9]+\.[0-9]+|[^{_GAP}]+)"
)
_GROUPED = re.compile(r"\[.*\[|^\s*[0-9]+,[0-9]+([\s;]+[0-9]+,[0-9]+)+[\s;]*$", re.S)


class _Token(NamedTuple):
    kind: str  # c for a count, m for a move, l for a line's number, o for other
    match: re.Match[str]


def format_move(board: Board, line: int) -> str:
    """Name a line by its two dots, such as `a1-b1`."""
    across = (board.rows + 1) * board.cols
    down = line >= across
    row, col = divmod(line - across * down, board.cols + down)
    return f"{_dot(row, col)}-{_dot(row + down, col + (not down))}"


def parse_moves(board: Board, moves: Moves) -> list[int]:
    """A game's lines, from a text or from a list of moves and line numbers."""
    if hasattr(moves, "tolist"):
        moves = moves.tolist()
    if not isinstance(moves, Sequence) or len(moves) > MAX_TEXT_LENGTH:
        raise MoveError(f"moves is a list, or a text of at most {MAX_TEXT_LENGTH:,} characters")
    tokens = _uncounted(moves) if isinstance(moves, str) else map(_item, moves)
    lines: list[int] = []
    try:
        for token in tokens:
            if (line := _line(board, token)) in lines:
                earlier = lines.index(line) + 1
                raise MoveError(f"{format_move(board, line)} is already drawn, by move {earlier}")
            lines.append(line)
    except MoveError as error:
        raise MoveError(f"move {len(lines) + 1}: {error}") from None
    return lines


def _tokens(text: str) -> list[_Token]:
    found = _TOKEN.finditer(normalize("NFKC", text).lower())
    return [_Token((match.lastgroup or "")[0], match) for match in found]


def _item(item: object) -> _Token:
    item = int(item) if isinstance(item, float) and item.is_integer() else item
    found = [token for token in _tokens(str(item)[:100]) if token.kind != "c"]
    if len(found) != 1 or not isinstance(item, (str, Integral)):
        raise MoveError(f"each item must be one move, got {quote(item)}")
    return found[0]


def _uncounted(text: str) -> list[_Token]:
    tokens = _tokens(text)
    kinds = "".join(token.kind for token in tokens)
    numbers = [int(token.match[0]) for token in tokens if token.kind == "l"]
    if re.fullmatch("(lm+){2,}", kinds) and numbers == [*range(1, len(numbers) + 1)]:
        return [token for token in tokens if token.kind == "m"]
    if "o" not in kinds and (_is_ambiguous(text, kinds) or _miscounts(tokens)):
        raise MoveError(
            "the numbers are ambiguous: give moves such as a1-b1, counted from 1 or not at all, "
            "or else one plain list of line numbers"
        )
    return [token for token in tokens if token.kind != "c"]


def _is_ambiguous(text: str, kinds: str) -> bool:
    if "l" in kinds and _GROUPED.search(text):
        return True
    if "m" in kinds and not re.search("c|ll", kinds) and re.search("^l|l.*l", kinds):
        return True
    rows = [cells for row in text.splitlines() if (cells := re.findall(r"[^\s,;\[\]\ufeff]+", row))]
    return len(rows) > 1 and any(
        all(len(cells) > 1 and cells[0] == str(n) for n, cells in enumerate(rows, start))
        for start in (0, 1)
    )


def _miscounts(tokens: list[_Token]) -> bool:
    last, moves, counted = 0, 0, False
    for kind, match in tokens:
        if kind == "c":
            if counted or int(match["count"]) not in (last + 1, moves + 1, moves):
                return True
            last = int(match["count"])
        moves, counted = moves + (kind != "c"), kind == "c"
    return False


def _line(board: Board, token: _Token) -> int:
    text = token.match[0]
    if token.kind == "o":
        raise MoveError(f"expected a move that names two dots, as in a1-b1, got {quote(text)}")
    if token.kind == "l":
        if int(text) >= board.num_lines:
            raise MoveError(f"the {board} board has lines 0 to {board.num_lines - 1}, got {text}")
        return int(text)
    dots = sorted((int(token.match[n + 1]) - 1, ord(token.match[n]) - ord("a")) for n in (3, 5))
    for row, col in dots:
        if not (0 <= row <= board.rows and col <= board.cols):
            corner = _dot(board.rows, board.cols)
            raise MoveError(f"there is no dot {_dot(row, col)}: the dots run from a1 to {corner}")
    (row, col), end = dots
    if end == (row, col + 1):
        return row * board.cols + col
    if end == (row + 1, col):
        return (board.rows + 1) * board.cols + row * (board.cols + 1) + col
    name = f"{_dot(row, col)}-{_dot(*end)}"
    if end == (row, col):
        raise MoveError(f"{name} names the same dot twice")
    fault = "too long" if row == end[0] or col == end[1] else "a diagonal"
    raise MoveError(f"{name} is {fault}: a line joins two neighbouring dots, across or down")


def _dot(row: int, col: int) -> str:
    return f"{chr(ord('a') + col)}{row + 1}"
