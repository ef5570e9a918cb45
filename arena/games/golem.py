"""Little Golem's records, in which a turn is one bracket: `;b[hdb];r[vce];b[haevbe]`.

A line is `h` or `v`, and then the row and the column of its upper or left dot, as letters. The
site's downloads put rows of tags, such as `[Size "5"]`, above each game's turns, and call the first
mover Yellow. The same turns are read in SGF, as `(;SZ[5];b[hdb])`. Where a game there
branches, its main line takes the first variation, so it ends at the first closing parenthesis.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from doublecross.arena.games.records import Forfeit, Record
from doublecross.core.errors import quote
from doublecross.core.rules import SEATS
from doublecross.env import Board, Games, NotationError

TURN = re.compile(r"(?:^\W*|;\s*)[br]\s*\[\s*(?:[hv][a-z]{2}|resign)", re.I)
SIZE = re.compile(r"\bsz\s*\[", re.I)

_SGF = re.compile(r"\(\s*;")
_VALUE = r"\[((?:[^\]\\]|\\.)*)\]"
_PROPERTY = re.compile(rf"([a-z]+)\s*{_VALUE}|\)|[^\s;()\ufeff]+", re.I | re.S)
_BRANCH = re.compile(rf"\(\s*;(?:{_VALUE}|[^()\[]|\((?!\s*;))*+(?:(?P<ends>\)[\s)]*)|[^(]*)", re.S)
_ROOT = re.compile(rf"\(\s*;\s*(?:[a-z]+\s*{_VALUE}\s*)*?(?:ff|gm|sz|p[brw])\s*\[", re.I | re.S)
_SET_UP = "ab", "aw", "ae"
_TAG = re.compile(r'^[ \t\ufeff]*\[(\w+) +"(.*)" *\][ \t]*$', re.M)
_TAGS = {"size": "sz", "yellow": "pb", "red": "pr", "result": "re"}  # as SGF names them
_CLOSING = re.compile(r"(?<=[\s\]])(?:[0-9./]{1,3} ?[-:] ?[0-9./]{1,3}|\*)\s*\Z")
_ENDING = re.compile("(resign)(?:ed|s)?$|time(?:out)?$")
_LINES = re.compile("(?:[hv][a-z]{2})+")


def holds_games(text: str) -> bool:
    """Whether it is a file of whole records, and not only one game's turns."""
    return _is_download(text) or bool(_SGF.search(text) and TURN.search(text))


def read_games(board: Board, text: str) -> Iterator[Callable[[], Record]]:
    """How to read each game of a file."""
    if _is_download(text):
        return (partial(read_game, board, turns, tags) for tags, turns in _downloaded(text))
    return (partial(read_game, board, tree) for tree in _trees(text))


def read_game(board: Board, text: str, tags: dict[str, str] | None = None) -> Record:
    """One game, on `board` unless it gives its size."""
    turns, header = [], {_TAGS.get(key, ""): value for key, value in (tags or {}).items()}
    if closing := _CLOSING.search(text):
        text, header["re"] = text[: closing.start()], header.get("re") or closing[0]
    for found in _PROPERTY.finditer(text):
        if found[0] == ")" and "(" in text[: found.start()]:
            break
        if found[1] is None:
            raise NotationError(f"expected a turn such as ;b[hdb], got {quote(found[0])}")
        if (key := found[1].lower()) in ("b", "r", "w"):
            turns.append((int(key != "b"), "".join(found[2].lower().split())))
        elif key in _SET_UP:
            raise NotationError(f"{quote(found[0])} sets up a position: only moves can be read")
        else:
            header[key] = re.sub(r"\\(.)", r"\1", found[2]).strip()
    if size := header.get("sz"):
        board = Board.parse_square_or_size(size)

    forfeit = _forfeit(header.get("re", ""))
    if turns and (ending := _ENDING.search(turns[-1][1])):
        seat, last = turns.pop()
        forfeit = Forfeit(seat, "resigned" if ending[1] else "ran out of time")
        if ending.start():
            turns.append((seat, last[: ending.start()]))
    game, moves = Games(board), []
    for number, (seat, turn) in enumerate(turns, 1):
        try:
            moves += _play(game, seat, turn)
        except ValueError as error:
            raise NotationError(f"turn {number}: {error}") from None
    players = header.get("pb") or "Blue", header.get("pr") or header.get("pw") or "Red"
    forfeit = None if game.over[0] else forfeit
    return replace(Record.of(board, moves), players=players, forfeit=forfeit)


def _trees(text: str) -> list[str]:
    """Each game with its variations. A game that is never closed ends at the next one's header."""
    before = _SGF.split(text, 1)[0]
    trees = [[before]] if TURN.search(before) else []
    depth = len(trees)
    for branch in _BRANCH.finditer(text):
        if not depth or _ROOT.match(branch[0]):
            trees.append([])
            depth = 0
        trees[-1].append(branch[0])
        depth = max(depth + 1 - (branch["ends"] or "").count(")"), 0)
    return ["".join(branches) for branches in trees]


def _is_download(text: str) -> bool:
    keys = {key.lower() for key, _ in _TAG.findall(text)}
    return "yellow" in keys or bool(keys and TURN.search(text))


def _downloaded(text: str) -> Iterator[tuple[dict[str, str], str]]:
    """Each game's tags and turns. Rows that have no turn, as above a player's games, are titles."""
    tags: dict[str, str] = {}
    turns = ""
    for row in [*text.splitlines(), None]:
        tag = _TAG.match(row or "")
        if row is None or (tag and (turns or tag[1].lower() in tags)):
            if turns or "yellow" in tags:
                yield tags, turns
            tags, turns = {}, ""
        if tag:
            tags[tag[1].lower()] = tag[2].replace('\\"', '"').strip()
        elif row and (row.lstrip().startswith(";") or re.search(r"\w\[", row)):
            turns += row + "\n"


def _forfeit(result: str) -> Forfeit | None:
    """Who lost, by a result such as `1-0` or `B+Resign`."""
    if won := re.match(r"([bywr])\+(.?)", result.lower()):
        reasons = {"r": "resigned", "t": "ran out of time"}
        return Forfeit(int(won[1] in "by"), reasons.get(won[2], "gave up"))
    if (points := re.fullmatch(r"([0-9]+) ?[-:] ?([0-9]+)", result.strip())) is None:
        return None
    first, second = map(int, points.groups())
    return None if first == second else Forfeit(int(first > second), "resigned or ran out of time")


def _play(game: Games, seat: int, turn: str) -> list[int]:
    """Check that each line is this seat's to draw. Misread letters would soon break that."""
    if not _LINES.fullmatch(turn):
        raise NotationError(f"expected lines such as hdb, got {quote(turn)}")
    board, lines = game.board, []
    for name in re.findall("...", turn):
        down, row, col = name[0] == "v", ord(name[1]) - ord("a"), ord(name[2]) - ord("a")
        if row + down > board.rows or col + (not down) > board.cols:
            raise NotationError(f"{name} is not on the {board} board; --board sets another")
        if game.mover[0] != seat:
            raise NotationError(f"{name} is not {SEATS[seat].title()}'s to draw")
        lines.append(board.vertical(row, col) if down else board.horizontal(row, col))
        game.play(lines[-1])
    return lines
