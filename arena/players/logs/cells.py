"""What the cells of a site's log mean, as sites really write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from math import nan
from unicodedata import normalize

from doublecross.core.dial import parse_setting
from doublecross.core.errors import quote
from doublecross.env import Board, DoublecrossError

SEATS = {"blue": 1, "b": 1, "first": 1, "red": -1, "r": -1, "second": -1}

_NOTHING = {"", "NULL", "null", "Null", "\\N", "None", "nil", "NaN", "nan", "undefined"}
_NOTHING |= {"NA", "N/A", "n/a", "#N/A", "-", "?"}
# A spreadsheet's error, where it took a name for a formula.
_NOTHING |= {"#NAME?", "#VALUE!", "#REF!", "#ERROR!"}
_ROUNDED = re.compile(r"-?(?:[0-9](?:[.,][0-9]+e\+?|e\+)[0-9]{1,2}|[0-9]{16,}[.,]0+)", re.I)
_KEPT_DIGITS = 15  # the digits that a spreadsheet keeps; it writes zeros for the rest
_NOBODY = {"guest", "anonymous", "unknown"}
_WORDS = {
    1.0: "win won w victory true",
    0.0: "loss lost lose l defeat false resign resigned resignation forfeit forfeited timeout",
    0.5: "draw drawn drew tie tied d 1/2 \xbd 1/2-1/2 \xbd-\xbd 0.5-0.5",
}
_SCORES = {word: score for score, words in _WORDS.items() for word in words.split()}
_WINNERS = {"1-0": 1, "0-1": -1, "blue": 1, "red": -1}
_EARLIEST = 1e9  # a smaller number is a length of time, and not a moment


class UnusableError(ValueError):
    """Why one row is left out."""


@lru_cache(1 << 15)
def folded(name: str) -> str:
    return " ".join(normalize("NFC", name).casefold().split())


def is_unknown(cell: str) -> bool:
    return cell in _NOTHING or cell.lower() in _NOBODY


def is_rounded(cell: str) -> bool:
    """Whether a long id was taken for a number and lost digits, as `1.18743E+18` has."""
    return _ROUNDED.fullmatch(cell) is not None


def first_with_lost_digits(ids: Iterable[str]) -> str | None:
    """One of the ids, if the long ones all end in more zeros than chance would give them."""
    long = [each for each in ids if len(each) > _KEPT_DIGITS and each.isdecimal()]
    ends = "".join(each[_KEPT_DIGITS:] for each in long)
    return long[0] if len(ends) >= 3 and not ends.strip("0") else None


def setting(cell: str, may_be_bare: bool) -> float | None:
    """The number of `level4.5`, or if it `may_be_bare` of `4.5`."""
    number = parse_setting(folded(cell))
    return parse_setting(f"level{folded(cell)}") if number is None and may_be_bare else number


def seat(cell: str) -> int:
    """1 for Blue, -1 for Red, and 0 if it is unknown."""
    if is_unknown(cell):
        return 0
    if cell.lower() not in SEATS:
        raise UnusableError(f"the seat {quote(cell)} is not blue or red")
    return SEATS[cell.lower()]


def number(cell: str) -> float | None:
    """A result that is written as 1, 0.5, 0 or -1. What 0 means depends on the whole file."""
    text = cell.replace("\N{MINUS SIGN}", "-").replace(",", ".").removeprefix("'")
    if re.fullmatch(r"[-+]?([01]|[01]?\.[0-9]{1,20})", text) and float(text) in (1, 0.5, 0, -1):
        return float(text)
    return None


def score(cell: str, own_seat: int) -> float:
    """The player's score, from a result in words or in the first mover's terms."""
    word = re.sub(r" *[-:\N{EN DASH}\N{EM DASH}] *", "-", cell.lower())
    if word in _SCORES:
        return _SCORES[word]
    if word not in _WINNERS:
        raise UnusableError(f"the result {quote(cell)} is not win, loss, draw, 1, 0 or 0.5")
    if not own_seat:
        raise UnusableError(
            f"the result {quote(cell)} says which seat won, and the seat is unknown"
        )
    return float(_WINNERS[word] == own_seat)


def board(cell: str) -> Board | None:
    try:
        return Board.parse_square_or_size(cell)
    except DoublecrossError:
        return None


def moment(cell: str) -> float:
    """A time that sorts rightly, or NaN. Dates such as 03/04/2026 could be read either way."""
    try:
        if re.fullmatch(r"[0-9]{9,}(\.[0-9]*)?", cell):
            return float(cell) if float(cell) >= _EARLIEST else nan
        time = datetime.fromisoformat(cell.removesuffix(" UTC"))
    except ValueError:
        return nan
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
