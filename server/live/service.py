"""Live play at one worker: its store, its streams and its bots, and the tasks that run with it."""

import asyncio
import gc
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from . import referee
from .bots import Bots
from .game import Game
from .lobby.endings import own_game
from .lobby.seating import Caller, Lobby
from .lobby.seeking import PRESENT_SECONDS
from .presence import Presence
from .refusals import StoreDownError
from .schema import Drawn
from .settings import Settings
from .store.database import Database
from .store.listener import listen
from .store.transaction import Transaction
from .store.writer import DatabaseWriter
from .streams import Streams
from .upkeep import TICK_SECONDS, keep_up

_SCRAPE_SECONDS = 2
# A full collection walks every open stream, and holds up all moves meanwhile. By Python's own
# thresholds one would come every second, to find next to nothing. The young generations stay
# small: Python counts objects made less objects freed, so renewed streams pile up there unseen.
_GC_THRESHOLDS = 700, 1, 3000


class _BotToMoveError(Exception):
    """The game cannot be stored until a bot has answered."""

    def __init__(self, game: Game) -> None:
        self.game = game


class LiveService:
    def __init__(self, settings: Settings, bots: Bots, tell: Callable[[str], None]) -> None:
        """`tell` gives the operator a line when the store goes down, and when it is back."""
        self.bots, self.streams = bots, Streams(settings.limits)
        self.lobby = Lobby(settings, bots.level)
        self._database, self._tell = Database(settings.store), tell
        self.writer = DatabaseWriter(self._database, self.streams.publish, tell)
        self.presence = Presence(self.writer)
        self._clock_offset: float | None = None

    @asynccontextmanager
    async def running(self, _: object) -> AsyncIterator[None]:
        streams = self.streams
        hear = partial(listen, self._database, self.writer, streams.versions, streams.publish)
        jobs = hear, self._keep_up, self.presence.report, streams.keep_alive
        tasks = [asyncio.create_task(self._again_and_again(job)) for job in jobs]
        gc.freeze()
        gc.set_threshold(*_GC_THRESHOLDS)
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self.writer.close()

    async def move(self, game_id: str, token: str, drawn: Drawn) -> Game:
        """A line and the bot's answer are stored together, so no crash leaves a bot to move."""
        answers: dict[bytes, list[int]] = {}

        def step(game: Game, seat: int, now: float) -> Game:
            game = referee.move(game, seat, now, drawn.move, drawn.line, drawn.undos)
            if not game.bot_to_move:
                return game
            if game.moves not in answers:
                raise _BotToMoveError(game)
            return referee.drawn(game, answers[game.moves], now)

        while True:
            try:
                return await self.writer.change(game_id, token, step)
            except _BotToMoveError as waiting:
                answers[waiting.game.moves] = await self.bots.turn(waiting.game)

    async def hint(self, game_id: str, token: str) -> tuple[Game, int]:
        """A hint is counted against the player only once there is a line to give."""
        answered, line = None, 0

        def step(game: Game, seat: int, now: float) -> Game:
            counted = referee.hint(game, seat, now)
            if game.moves != answered:
                raise _BotToMoveError(game)
            return counted

        while True:
            try:
                return await self.writer.change(game_id, token, step), line
            except _BotToMoveError as waiting:
                answered, line = waiting.game.moves, self.bots.hint(waiting.game)

    async def face_bot(self, caller: Caller, game: Game) -> Game:
        first = await self._first_turn(caller, game)
        return await self.writer.alone(self.lobby.face_bot, caller, game, first)

    async def rematch(self, caller: Caller, game_id: str) -> Game:
        (old, _), bot = await self.writer.read(own_game, caller.token, game_id), None
        if old.over and old.bot_seat is not None:
            new = self.bots.rematch(old, 1 - old.bot_seat)
            bot = new, await self._first_turn(caller, new)
        return await self.writer.alone(self.lobby.rematch, caller, game_id, bot)

    async def gauges(self) -> list[Metric]:
        """The store's gauges. Every server that shares the store gives the same values."""
        up = partial(GaugeMetricFamily, "doublecross_store_up", "Whether the store takes writes.")
        try:
            async with asyncio.timeout(_SCRAPE_SECONDS):
                await self.writer.check()
                seekers, games = await self.writer.read(Transaction.census, PRESENT_SECONDS)
        except (StoreDownError, TimeoutError):
            return [up(0)]
        playing = GaugeMetricFamily(
            "doublecross_games_in_progress", "Games with both seats taken.", labels=["bundle"]
        )
        for bundle, count in ({"": 0} | games).items():
            playing.add_metric([bundle], count)
        looking = GaugeMetricFamily("doublecross_seekers", "Those who seek a stranger.", seekers)
        return [up(1), looking, playing]

    async def _keep_up(self) -> None:
        self._clock_offset = await self.writer.alone(keep_up, self._clock_offset)

    async def _first_turn(self, caller: Caller, game: Game) -> list[int]:
        if not game.bot_to_move:
            return []
        await self.writer.read(Transaction.player, caller.token)  # before any search is spent
        return await self.bots.turn(game)

    async def _again_and_again(self, job: Callable[[], Awaitable[None]]) -> None:
        """Run a job for ever. No error may stop the clocks or the streams for good."""
        while True:
            try:
                await job()
            except StoreDownError:
                pass  # the writer has said so
            except Exception as error:
                self._tell(f"Live play met a fault, and goes on: {error!r}")
            await asyncio.sleep(TICK_SECONDS)
