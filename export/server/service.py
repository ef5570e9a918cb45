"""Answering the API's questions, apart from HTTP. It keeps no game state."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice

import numpy as np

from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.env import Board, DoublecrossError, Games, Positions, format_move, parse_moves
from doublecross.env.errors import quote
from doublecross.export.runtime import Bundle, MoveError
from doublecross.export.runtime.draw import draw
from doublecross.export.runtime.position import Position
from doublecross.export.server.schema import Answer, Listing, Move, Question, RatedBot, Size

_SCRIPTED = [SCRIPTED[name].name for name in YARDSTICKS]


class UnknownError(DoublecrossError):
    """A bot or a bundle that is not served."""


class Service:
    def __init__(self, bundles: Sequence[Bundle]) -> None:
        self.bundles = {bundle.id: bundle for bundle in bundles}
        self._default = bundles[0]

    def warm_up(self) -> None:
        """Open every model and compile the rules, so that no caller waits for that."""
        for bundle in self.bundles.values():
            for name in _names(bundle):
                self.answer(Question(bot=name, moves=[], bundle=bundle.id))
        SCRIPTED["hard"].probabilities(Positions(1, 1, np.array([[1, 1, 0, 0]]), np.array([0])))

    def listing(self, bundle_id: str | None) -> Listing:
        bundle = self._bundle(bundle_id)
        return Listing(
            bundle=bundle.id,
            board=Size(rows=bundle.rows, cols=bundle.cols),
            bots=[RatedBot(**asdict(bot)) for bot in bundle.bots],
            scripted=_SCRIPTED,
            bundles=list(self.bundles),
        )

    def answer(self, question: Question) -> Answer:
        bundle = self._bundle(question.bundle)
        name = _find_bot(bundle, question.bot)
        moves = _turn(bundle, name, _position(bundle, question), question.seed)
        turn = list(islice(moves, None if question.turn else 1))
        return Answer(
            **dict(turn[0]), bot=name, bundle=bundle.id, turn=turn if question.turn else None
        )

    def _bundle(self, bundle_id: str | None) -> Bundle:
        if bundle_id is None:
            return self._default
        if bundle := self.bundles.get(bundle_id.strip().lower()):
            return bundle
        served = ", ".join(self.bundles)
        raise UnknownError(f"unknown bundle {quote(bundle_id)}: this server holds {served}")


def _names(bundle: Bundle) -> list[str]:
    return [bot.name for bot in bundle.bots] + _SCRIPTED


def _find_bot(bundle: Bundle, asked: str) -> str:
    for name in _names(bundle):
        if name.lower() == asked.strip().lower():
            return name
    try:
        return bundle.name(asked)
    except MoveError:
        expected = f"{', '.join(_names(bundle))}, or from level1 to level{len(bundle.bots)}"
        raise UnknownError(f"unknown bot {quote(asked)}: expected {expected}") from None


def _position(bundle: Bundle, question: Question) -> Position:
    if question.moves is None and question.lines is not None:
        return bundle.board.position(question.lines, question.lead)
    if question.moves is None or question.lines is not None:
        raise DoublecrossError("give the position as either lines or moves")
    game, moves = Games(Board(bundle.rows, bundle.cols)), question.moves
    text = moves if isinstance(moves, str) else ";".join(map(str, moves))
    lines = parse_moves(game.board, text)
    if not isinstance(moves, str) and len(lines) != len(moves):
        raise DoublecrossError("each item of moves must be one move")
    game.replay(np.array([[*lines, -1]]))
    reached = game.positions()
    position = bundle.board.position(reached.lines[0], int(reached.lead[0]))
    if question.lead not in (None, position.lead):
        raise DoublecrossError(
            f"these moves give the mover a lead of {position.lead}, not {quote(question.lead)}"
        )
    return position


def _turn(bundle: Bundle, name: str, position: Position, seed: int | None) -> Iterator[Move]:
    """The moves that one request after another would get, until the turn or the game is over."""
    board = Board(bundle.rows, bundle.cols)
    while True:
        lines, lead = position.lines[None], np.array([position.lead])
        if name in _SCRIPTED:
            positions = Positions(board.rows, board.cols, lines, lead)
            line = draw(SCRIPTED[name.lower()].probabilities(positions)[0], position, seed)
        else:
            line = draw(bundle.model(name).run(lines, lead)[0], position, seed)
        after = position.lines.copy()
        after[line] = 1
        boxes = bundle.board.claimed(after) - bundle.board.claimed(position.lines)
        yield Move(line=line, move=format_move(board, line), boxes=boxes)
        if not boxes or after.all():
            return
        position = Position(after, position.lead + boxes)
