"""What live play asks of the bundles: a bot's lines, a hint, and a player's level."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ...core.board import Board
from ...core.errors import MoveError
from ...export.runtime import Bundle
from ..schema import Addressed, Question
from ..service import Service, UnknownError
from ..slow_lane import SlowLane
from .game import BOT, Game
from .referee import seated
from .refusals import ConflictError


class Bots:
    def __init__(self, service: Service, lane: SlowLane) -> None:
        self._service, self._lane = service, lane

    def new_game(self, bundle: Bundle, asked: str, seat: int, search: int | None) -> Game:
        """With the bot in its seat. The server draws the seed, so that no win can be replayed."""
        name, level = self._service.find_bot(bundle, asked), None
        if search:
            self._service.check_search(bundle, name, search)
        else:
            with suppress(MoveError):  # a scripted bot
                level = bundle.level(name)
        game = Game(BOT, bundle.rows, bundle.cols, 0.0, bot_seat=seat, bundle=bundle.id)
        game = replace(game, seed=secrets.randbits(48), search=search or None)
        return seated(game, seat, name, level, None)

    def rematch(self, game: Game, seat: int) -> Game:
        """The same bot takes `seat` or, once its bundle has gone, today's of that name."""
        own = self._service.bundles.get(str(game.bundle))
        bundle = own or self._service.bundle_for(Addressed(board=str(game.board)))
        return self.new_game(bundle, str(game.bot), seat, game.search)

    async def turn(self, game: Game) -> list[int]:
        bundle = self._bundle(game)
        name = self._service.find_bot(bundle, str(game.bot))
        question = _question(game, name, turn=True, search=game.search)
        if game.search:
            answer = await self._lane.run(self._service.answer, bundle, name, question)
        else:
            answer = self._service.answer(bundle, name, question)
        return [move.line for move in answer.turn or ()]

    def hint(self, game: Game) -> int:
        bundle = self._bundle(game)
        name = bundle.bots[-1].name
        return self._service.answer(bundle, name, _question(game, name, False, None)).line

    def level(self, board: Board, results: Sequence[tuple[float, float]]) -> float:
        """On a board that no bot plays, it is on the default bundle's dial."""
        try:
            bundle = self._service.bundle_for(Addressed(board=str(board)))
        except UnknownError:
            bundle = self._service.bundle_for()
        return bundle.next_level((min(level, len(bundle.bots)), score) for level, score in results)

    def _bundle(self, game: Game) -> Bundle:
        if (bundle := self._service.bundles.get(str(game.bundle))) is None:
            raise ConflictError(f"this game's bundle, {game.bundle}, is no longer served")
        return bundle


def _question(game: Game, bot: str, turn: bool, search: int | None) -> Question:
    position = game.position
    lines, lead = position.lines.tolist(), position.lead
    return Question(bot=bot, lines=lines, lead=lead, seed=game.seed, turn=turn, search=search)
