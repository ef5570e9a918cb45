"""One position, with the exact value of every move, and what a bot would play there."""

import logging
from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.policy import policy_of
from doublecross.agents.protocols import closing
from doublecross.agents.specs import resolve
from doublecross.env import (
    Agent,
    Board,
    BudgetError,
    DoublecrossError,
    Games,
    Positions,
    Solver,
    format_position,
    parse_moves,
    parse_position,
)
from doublecross.env.chains import find_chains
from doublecross.env.engine import SEATS
from doublecross.env.notation import looks_like_position
from doublecross.env.positions import check_lead, count_claimed
from doublecross.env.solver.values import MAX_FREE_LINES
from doublecross.storage import Document

_WINNERS = {1: "mover", 0: "draw", -1: "opponent"}

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Analysis:
    """
    Attributes:
        lead: The mover's, if it is known.
        game: The game that reached the position, if its moves were given.
        moves: The value of each free line.
        bot: A bot's `name`, and its `probabilities` for those lines.
    """

    board: Board
    lines: NDArray[np.uint8]
    lead: int | None
    game: Games | None
    moves: dict[int, int]
    bot: Document | None = None

    def to_json(self) -> Document:
        value = max(self.moves.values(), default=0)
        margin = None if self.lead is None else self.lead + value
        return {
            "value": value,
            "best": [line for line, own in self.moves.items() if own == value],
            "moves": self.moves,
            "board": asdict(self.board),
            "lines": format_position(self.lines),
            "mover": None if self.game is None else SEATS[self.game.mover[0]],
            "lead": self.lead,
            "margin": margin,
            "winner": None if margin is None else _WINNERS[np.sign(margin)],
            "chains": [asdict(chain) for chain in find_chains(self.board, self.lines)],
            **({"bot": self.bot} if self.bot else {}),
        }


def analyze_position(
    board: Board, text: str, lead: int | None, bot: str | None, solver: Solver
) -> Analysis:
    """`text` is a position string, a game's moves, or the word `empty`. `bot` is a spec."""
    lines, lead, game = _read(board, text, lead)
    player = None if bot is None else resolve(bot)
    try:
        analysis = Analysis(board, lines, lead, game, solver.move_values(board, lines))
    except BudgetError as error:
        if (lines == 0).sum() > MAX_FREE_LINES:
            raise
        raise BudgetError(f"{error}: try later in the game, or raise --budget") from None
    if bot is None or player is None or not analysis.moves:
        return analysis
    _log.info("%s is %s", bot, player)
    with closing([player.agent]):
        return replace(analysis, bot=_opinion(analysis, bot, player.agent))


def _opinion(analysis: Analysis, name: str, agent: Agent) -> Document:
    board, lines, lead = analysis.board, analysis.lines, analysis.lead
    if lead is None:
        lead = count_claimed(board, lines) % 2
        _log.info("Without --lead the score is unknown, so %s is told of a lead of %s", name, lead)
    position = Positions(board.rows, board.cols, lines[None], np.array([lead]))
    chances = policy_of(agent, position, np.random.default_rng(0))[0].round(6).tolist()
    return {"name": name, "probabilities": {line: chances[line] for line in analysis.moves}}


def _read(
    board: Board, text: str, lead: int | None
) -> tuple[NDArray[np.uint8], int | None, Games | None]:
    """The lines, the lead if it is known, and the game if its moves were given."""
    if looks_like_position(board, text):
        lines = parse_position(board, text)
        if lead is not None:
            check_lead(board, lines, lead)
        return lines, lead if count_claimed(board, lines) else 0, None
    game = Games(board)
    for move in [] if text.strip().lower() == "empty" else parse_moves(board, text):
        game.play(move)
    true_lead = int(game.positions().lead[0])
    if lead not in (None, true_lead):
        raise DoublecrossError(f"--lead is {lead}, but these moves give a lead of {true_lead}")
    return game.lines[0], true_lead, game
