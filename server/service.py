"""Answering the API's questions, apart from HTTP. It keeps no game state."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.board import Board, parse_size
from ..core.errors import DoublecrossError, quote
from ..core.notation import format_move, parse_moves
from ..core.rules import Position, is_decided, is_forced, play, position_to_play, replay
from ..export.runtime import Bundle, MoveError
from ..export.runtime.draw import draw
from .schema import (
    Addressed,
    Analyzed,
    Answer,
    Evaluated,
    Game,
    Listing,
    Move,
    NextLevel,
    Question,
    RatedBot,
    Results,
    Reviewed,
    Situation,
    Size,
)

Policy = Callable[[int, int, Position], NDArray[Any]]
"""From a board's rows and columns, and a position, to the chance of each line."""


class UnknownError(MoveError):
    """A bot, a bundle or a board that is not served."""


class Service:
    def __init__(self, bundles: Sequence[Bundle], scripted: Mapping[str, Policy]) -> None:
        self.bundles, self._scripted = {bundle.id: bundle for bundle in bundles}, scripted

    def warm_up(self) -> None:
        """Open every model, so that no caller waits for that."""
        for bundle in self.bundles.values():
            for name in self._names(bundle):
                self.answer(bundle, name, Question(bot=name, moves=[]))

    def bundle_for(self, *addresses: Addressed) -> Bundle:
        """The bundle that is to answer. All that a request says of it must agree."""
        return self._bundle(*_named(addresses))

    def board_for(self, *addresses: Addressed) -> Board:
        """For people, who may play on a board that no bot does."""
        bundle_id, board = _named(addresses)
        if board is None or bundle_id is not None:
            return self._bundle(bundle_id, board).board
        try:
            return Board.parse(board)
        except DoublecrossError as error:
            raise MoveError(str(error)) from None

    def listing(self, bundle: Bundle, live: bool) -> Listing:
        return Listing(
            bundle=bundle.id,
            board=Size(rows=bundle.rows, cols=bundle.cols),
            bots=[RatedBot(**asdict(bot)) for bot in bundle.bots],
            coach=bundle.has_coach,
            scripted=list(self._scripted),
            boards=list(dict.fromkeys(str(each.board) for each in self.bundles.values())),
            bundles=list(self.bundles),
            live=live,
        )

    def answer(self, bundle: Bundle, name: str, question: Question) -> Answer:
        """`name` is what `find_bot` gives for the question's bot."""
        moves = self._turn(bundle, name, _position(bundle, question), question)
        turn = list(islice(moves, None if question.turn else 1))
        return Answer(
            **dict(turn[0]), bot=name, bundle=bundle.id, turn=turn if question.turn else None
        )

    def evaluate(self, bundle: Bundle, asked: Situation) -> Evaluated:
        position = _position(bundle, asked)
        return Evaluated(**vars(bundle.evaluate(position.lines, position.lead)), bundle=bundle.id)

    def analyze(self, bundle: Bundle, asked: Situation) -> Analyzed:
        position = _position(bundle, asked)
        return Analyzed(**vars(bundle.analyze(position.lines, position.lead)), bundle=bundle.id)

    def review(self, bundle: Bundle, game: Game) -> Reviewed:
        return Reviewed(**vars(bundle.review(game.moves)), bundle=bundle.id)

    def next_level(self, bundle: Bundle, past: Results) -> NextLevel:
        results = [(self._on_dial(bundle, bot), score) for bot, score in past.results]
        return NextLevel(level=bundle.next_level(results), bundle=bundle.id)

    def _on_dial(self, bundle: Bundle, bot: float | str) -> float | str:
        """A scripted bot stands for the level that was made to match it."""
        if not isinstance(bot, str) or (name := self.find_bot(bundle, bot)) not in self._scripted:
            return bot
        for level, each in enumerate(bundle.bots, 1):
            if name.lower() in (each.name.lower(), each.target):
                return level
        raise MoveError(f"no level of the bundle {bundle.id} matches {name}: leave its games out")

    def _names(self, bundle: Bundle) -> list[str]:
        return [*(bot.name for bot in bundle.bots), *self._scripted]

    def find_bot(self, bundle: Bundle, asked: str) -> str:
        for name in self._names(bundle):
            if name.lower() == asked.strip().lower():
                return name
        try:
            return bundle.name(asked)
        except MoveError:
            names = ", ".join(self._names(bundle))
            raise UnknownError(
                f"unknown bot {quote(asked)}: expected {names}, "
                f"or from level1 to level{len(bundle.bots)}"
            ) from None

    def check_search(self, bundle: Bundle, name: str, search: int) -> None:
        if name in self._scripted:
            raise MoveError(f"only a network can search, and {name} is scripted")
        bundle.model(name, search)

    def _turn(
        self, bundle: Bundle, name: str, position: Position, question: Question
    ) -> Iterator[Move]:
        """The moves that one request after another would get, until the turn or game is over."""
        if question.search:
            self.check_search(bundle, name, question.search)
        board = bundle.board
        while True:
            if name in self._scripted:
                probs = self._scripted[name](bundle.rows, bundle.cols, position)
            else:
                model = bundle.model(name, question.search)
                probs = model.run(position.lines[None], np.array([position.lead]))[0]
            line = draw(probs, position, question.seed)
            before, (position, boxes) = position, play(board, position, line)
            yield Move(
                line=line,
                move=format_move(board, line),
                boxes=boxes,
                forced=boxes > 0 and is_forced(board, before.lines, line),
                decided=is_decided(board, position),
            )
            if not boxes or position.lines.all():
                return

    def _bundle(self, bundle_id: str | None, board: str | None) -> Bundle:
        """The one with this id, or else the first for this board."""
        offered = list(self.bundles.values())
        if bundle_id is not None:
            if (pinned := self.bundles.get(bundle_id)) is None:
                served = ", ".join(self.bundles)
                raise UnknownError(f"unknown bundle {quote(bundle_id)}: this server holds {served}")
            offered = [pinned]
        for bundle in offered:
            if board in (None, str(bundle.board)):
                return bundle
        boards = " and ".join(dict.fromkeys(str(bundle.board) for bundle in offered))
        who = "this server" if bundle_id is None else f"the bundle {offered[0].id}"
        raise UnknownError(f"no bot for the {board} board: {who} plays on {boards}")


def _named(addresses: Sequence[Addressed]) -> tuple[str | None, str | None]:
    """The one bundle and the one board, if any."""
    ids = {each.bundle.strip().lower() for each in addresses if each.bundle is not None}
    boards = {board for each in addresses for board in _boards(each)}
    for what, named in ("bundle", ids), ("board", boards):
        if len(named) > 1:
            listed = " and ".join(map(quote, sorted(named)[:2]))
            raise MoveError(f"the request names more than one {what}: {listed}")
    return min(ids, default=None), min(boards, default=None)


def _boards(asked: Addressed) -> set[str]:
    sizes = [asked.board] if asked.board is not None else []
    if asked.rows is not None or asked.cols is not None:
        sizes.append(f"{asked.rows}x{asked.cols}")
    return {_size(size if isinstance(size, str) else f"{size.rows}x{size.cols}") for size in sizes}


def _size(text: str) -> str:
    return "x".join(map(str, parse_size(text)))


def _position(bundle: Bundle, asked: Situation) -> Position:
    if asked.moves is None and asked.lines is not None:
        return position_to_play(bundle.board, asked.lines, asked.lead)
    if asked.moves is None or asked.lines is not None:
        raise MoveError("give the position as either lines or moves")
    reached = replay(bundle.board, parse_moves(bundle.board, asked.moves))[-1]
    position = position_to_play(bundle.board, reached.lines, reached.lead)
    if asked.lead not in (None, position.lead):
        raise MoveError(
            f"these moves give the mover a lead of {position.lead}, not {quote(asked.lead)}"
        )
    return position
