"""One game as plain text: its moves, under any title, and perhaps with comments and a result."""

import re
from dataclasses import replace

from doublecross.arena.games import golem
from doublecross.arena.games.records import Forfeit, Record
from doublecross.core.errors import quote
from doublecross.core.notation import check_length
from doublecross.core.rules import SEATS
from doublecross.env import Board, NotationError, parse_moves

TURN = re.compile(r"^(?:Opening|Blue|Red): (?=[0-9]+\. )(.*)", re.M)  # as `replay` prints one

_DOTS = re.compile(r"^ *([0-9]+) +(\+.*)", re.M)  # a row of the board that it draws
_COMMENT = re.compile("#.*")
_WORD = re.compile(r"(?<!\w)[^\W\d_]{3}")
_MOVES = re.compile(  # two dots, two numbers, or a number after a colon
    r"(?<![^\W\d])[a-z] ?[0-9]\W{0,3}[a-z] ?[0-9]"
    r"|(?<![^\s,;\[:])[0-9]{1,3}[\s,;]+[0-9]{1,3}(?![^\s,;\]])"
    r"|:\s*[0-9]{1,3}\s*$",
    re.I,
)
_LABEL = re.compile(r"\A\W*moves?\s*:", re.I)
_SIZE = re.compile(r"\b([1-9]) ?[x\N{MULTIPLICATION SIGN}] ?([1-9])\b", re.I)
_SCORE = r"(1/2|\xbd|[0-9]{1,2}) ?[-:\N{EN DASH}\N{EM DASH}] ?(1/2|\xbd|[0-9]{1,2})"
_RESULT = re.compile(rf"(?<![^\s,;])[(\[{{]?(?:{_SCORE}(?!\w)|\*|[^\W\d_]{{2,}}\b)", re.I)
_VERDICT = re.compile(r"\b(?:wins?|won|lost|draw|tie|resign|result|score|final|time)|\*", re.I)
_WHO = re.compile(r"\b(blue|red) (?:(wins|won)|resign|los[et])", re.I)


def read_moves(text: str, board: Board | None) -> Record:
    """The game, on `board` unless it gives its own. With neither, 5x5 is assumed."""
    if (turns := TURN.findall(text)) and (dots := _DOTS.findall(text)):
        board, text = Board(int(dots[-1][0]) - 1, dots[-1][1].count("+") - 1), " ".join(turns)
    if golem.TURN.search(text):
        record = golem.read_game(board or Board(), text)
        return record if board or golem.SIZE.search(text) else _assumed(record, "")
    check_length(text)
    title, moves, result = _parts(_COMMENT.sub("", text))
    record = Record.of(board or Board(), parse_moves(board or Board(), moves))
    if board is None and record.moves:
        record = _assumed(record, " ".join([title, *_COMMENT.findall(text)]))
    return _ended(record, result)


def _parts(text: str) -> tuple[str, str, str]:
    """The title, the moves and the result. Nothing that could be a move is taken for another."""
    rows = text.strip().splitlines()
    titles = 0
    while titles < len(rows) - 1 and _is_title(rows[titles]):
        titles += 1
    moves = _LABEL.sub("", "\n".join(rows[titles:]))
    found = _RESULT.search(moves)
    start = found.start() if found else len(moves)
    result = moves[start:]
    scoreless = re.sub(_SCORE, "", result)
    if (
        not start
        or _MOVES.search(scoreless)
        or not (scoreless != result or _VERDICT.search(result))
    ):
        start = len(moves)
    return " ".join(rows[:titles]), moves[:start], moves[start:]


def _is_title(row: str) -> bool:
    is_rule = not re.search(r"\w", row)
    return is_rule or (bool(_WORD.search(row)) and not _MOVES.search(row))


def _assumed(record: Record, title: str) -> Record:
    """Mark the game's board as assumed, unless the moves are plainly for another board."""
    if others := _boards_filled(record):
        cause = f"these {len(record.moves)} moves fill the {others[0]} board exactly"
    elif others := [Board(int(r), int(c)) for r, c in _SIZE.findall(title) if (r, c) != ("5", "5")]:
        cause = f"its title speaks of {others[0]}"
    else:
        return replace(record, board_is_assumed=True)
    raise NotationError(f"{cause}: give --board {others[0]}, or else --board {record.board}")


def _boards_filled(record: Record) -> list[Board]:
    """The smaller boards on which the same moves, as dots or as numbers, are a whole game."""
    moves, board = record.moves, record.board
    dots = [dot for line in moves for dot in board.dots(line)] or [(0, 0)]
    corner = max(row for row, _ in dots), max(col for _, col in dots)
    # Going round the first box is also a way to begin on any board.
    sizes = [(r, c) for r in range(1, 10) for c in range(1, 10) if 1 < r * c < board.num_boxes]
    filled = [
        Board(*size)
        for size in sizes
        if Board(*size).num_lines == len(moves) and (size == corner or max(moves) == len(moves) - 1)
    ]
    return sorted(filled, key=lambda each: abs(each.rows - each.cols))


def _ended(record: Record, result: str) -> Record:
    """A result ends a game that its moves leave open, and must agree with one that they finish."""
    score, loser = re.search(_SCORE, result), None
    if who := _WHO.search(result):
        seat = SEATS.index(who[1].lower())
        loser = 1 - seat if who[2] else seat
    elif score and score.groups() in (("1", "0"), ("0", "1")):
        loser = None if tuple(map(int, score.groups())) == record.score else int(score[1])
    if loser is None or record.winner == SEATS[1 - loser]:
        return record
    if record.winner is None:
        return replace(record, forfeit=Forfeit(loser, "gave up"))
    blue, red = record.score
    raise NotationError(f"the result is {quote(result)}, but the moves give Blue {blue}, Red {red}")
