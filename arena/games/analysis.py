"""One position: the exact value of every move, or a search's estimate, and what a bot plays."""

import logging
import re
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.policy import policy_of
from doublecross.agents.protocols import closing
from doublecross.agents.specs import Player
from doublecross.arena.games.records import Record
from doublecross.arena.games.text import read_moves
from doublecross.core.notation import looks_like_position
from doublecross.core.rules import SEATS, check_lead, count_claimed
from doublecross.core.solver.engine import MAX_FREE_LINES
from doublecross.env import (
    Board,
    BudgetError,
    DoublecrossError,
    Games,
    Positions,
    Solver,
    format_position,
    parse_position,
)
from doublecross.env.chains import find_chains
from doublecross.storage import Document

if TYPE_CHECKING:
    from doublecross.agents.network.agent import SearchingAgent

_EVALUATIONS = 256  # for a bot whose spec gives no search=N
_WINNERS = {1: "mover", 0: "draw", -1: "opponent"}

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Analysis:
    """
    Attributes:
        lead: The mover's, if it is known.
        game: The game that reached the position, if its moves were given.
        moves: The value of each free line. It is empty if there are `wins`.
        wins: Beyond the solver, a bot's estimate of the chance of winning after each, best first.
        bot: A bot's `name`, and its `probabilities` for those lines.
    """

    board: Board
    lines: NDArray[np.uint8]
    lead: int | None
    game: Games | None
    moves: dict[int, int]
    bot: Document | None = None
    wins: dict[int, float] | None = None

    def to_json(self) -> Document:
        value = None if self.wins else max(self.moves.values(), default=0)
        margin = None if self.lead is None or value is None else self.lead + value
        best = [line for line, own in self.moves.items() if own == value]
        return {
            "estimate": bool(self.wins),
            "value": value,
            "best": [next(iter(self.wins))] if self.wins else best,
            "moves": None if self.wins else self.moves,
            **({"wins": self.wins} if self.wins else {}),
            "board": asdict(self.board),
            "lines": format_position(self.lines),
            "mover": None if self.game is None else SEATS[self.game.mover[0]],
            "lead": self.lead,
            "margin": margin,
            "winner": None if margin is None else _WINNERS[np.sign(margin)],
            "chains": [asdict(chain) for chain in find_chains(self.board, self.lines)],
            **({"bot": self.bot} if self.bot else {}),
        }


def read_position(text: str, board: Board | None) -> str | Record:
    """A position string as it is; or the game, of a text of moves or of the word `empty`."""
    if text.strip().lower() == "empty":
        return Record.of(board or Board(), [])
    if looks_like_position(board or Board(), text) and not re.search("[a-z]{3}|#", text, re.I):
        return text
    if not (record := read_moves(text, board)).moves:
        raise DoublecrossError("no position and no moves were given: the empty board is `empty`")
    return record


def analyze_position(
    board: Board,
    start: str | Record,
    lead: int | None,
    named_bot: tuple[str, Player] | None,
    solver: Solver,
) -> Analysis:
    """`start` is a position string on `board`, or a game so far, on its own."""
    board = board if isinstance(start, str) else start.board
    lines, lead, game = _start(board, start, lead)
    bot, player = named_bot or (None, None)
    player = player and player.on(board)
    with closing([player.agent] if player else []):
        searcher = None
        try:
            moves = solver.move_values(board, lines)
        except BudgetError as error:
            moves, searcher = {}, _searcher(player, error, int((lines == 0).sum()))
        analysis = Analysis(board, lines, lead, game, moves)
        if bot is None or player is None or lines.all():
            return analysis

        _log.info("%s is %s", bot, player)
        if lead is None:
            lead = count_claimed(board, lines) % 2
            _log.info(
                "Without --lead the score is unknown, so %s is told of a lead of %s", bot, lead
            )
        position = Positions(board.rows, board.cols, lines[None], np.array([lead]))
        chances = policy_of(player.agent, position, np.random.default_rng(0))[0].round(6).tolist()
        own = {line: chances[line] for line in np.flatnonzero(lines == 0).tolist()}
        wins = searcher.estimate(board, lines, lead) if searcher else None
        return replace(analysis, bot={"name": bot, "probabilities": own}, wins=wins)


def _searcher(player: Player | None, refusal: BudgetError, free_lines: int) -> "SearchingAgent":
    """Who is to estimate a position that the solver refused."""
    if player is not None:
        from doublecross.agents.network.agent import NeuralAgent, SearchingAgent

        if isinstance(player.agent, SearchingAgent):
            return player.agent
        if isinstance(player.agent, NeuralAgent):
            return SearchingAgent(player.agent, _EVALUATIONS)
    remedy = "" if free_lines > MAX_FREE_LINES else " or raise --budget,"
    raise BudgetError(
        f"{refusal}: try later in the game,{remedy} or get an estimate with --bot orion"
    ) from None


def _start(
    board: Board, position: str | Record, lead: int | None
) -> tuple[NDArray[np.uint8], int | None, Games | None]:
    """The lines, the lead if it is known, and the game if its moves were given."""
    if isinstance(position, str):
        lines = parse_position(board, position)
        if lead is not None:
            check_lead(board, lines, lead)
        return lines, lead if count_claimed(board, lines) else 0, None
    game = position.after(len(position.moves))
    true_lead = int(game.positions().lead[0])
    if lead not in (None, true_lead):
        raise DoublecrossError(f"--lead is {lead}, but these moves give a lead of {true_lead}")
    return game.lines[0], true_lead, game
