"""What the parts of `ladder.json` that stay plain dicts must hold. They keep their other keys."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict  # pydantic cannot read Python 3.11's own

from doublecross.storage import Count, Document, Holding, Number, Share


class _Source(TypedDict):
    run: str
    step: Count


class _SurveyPoint(_Source):
    margin: Number


class _Miss(TypedDict):
    problem: str
    advice: str
    concerns: NotRequired[list[str]]


class _Doubt(TypedDict):
    level: str
    problem: str


class _Guest(TypedDict):
    name: str
    file: str


class _Outcomes(TypedDict):
    games: Count
    wins: Count
    draws: Count
    losses: Count
    score: Share
    margin: Number


class _Seats(TypedDict):
    blue: Annotated[Document, Holding(_Outcomes)]
    red: Annotated[Document, Holding(_Outcomes)]


class _Pair(_Outcomes):
    a: str
    b: str
    seats: _Seats
    distinct: Share


class _Rating(TypedDict):
    name: str
    elo: Number
    interval: list[Number]


Source = Annotated[Document, Holding(_Source)]
SurveyPoint = Annotated[Document, Holding(_SurveyPoint)]
Miss = Annotated[Document, Holding(_Miss)]
Doubt = Annotated[Document, Holding(_Doubt)]
Guest = Annotated[Document, Holding(_Guest)]
Pair = Annotated[Document, Holding(_Pair)]


class _RoundRobin(TypedDict):
    seed: Count
    pairs: list[Pair]
    ratings: list[Annotated[Document, Holding(_Rating)]]
    anchor: str
    board: Document
    fingerprints: dict[str, str]


RoundRobin = Annotated[Document, Holding(_RoundRobin)]
