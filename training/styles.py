"""Styles: a further reward for each move, in boxes, which gives a bot a character.

A style is a function of `positions` and of the `lines` `[N]` that were drawn in them.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doublecross.agents.outside.user_class import import_target
from doublecross.arena.games.habits import EARLY
from doublecross.core.errors import DoublecrossError, quote
from doublecross.env import Games, Positions
from doublecross.env.features import GIVES, TAKES, describe_lines
from doublecross.training.config import StyleConfig

Lines = NDArray[np.int64]
Style = Callable[[Positions, Lines], NDArray[np.float32]]

_COMFORTABLE = 3  # a lead, in boxes


def gambit(positions: Positions, lines: Lines) -> ArrayLike:
    """Offer one box early in the game, unless it is behind already."""
    planes, each = describe_lines(positions.board, positions.lines)[0], np.arange(len(lines))
    takes, gives = planes[:, TAKES], planes[:, GIVES]
    safe_lines = ((positions.lines == 0) & (gives == 0) & (takes == 0)).sum(axis=1)
    is_offer = (gives[each, lines] == 1) & ~takes.any(axis=1)
    return np.where(is_offer & (safe_lines >= EARLY) & (positions.lead >= 0), 3, 0)


def close(positions: Positions, lines: Lines) -> ArrayLike:
    """Keep the score close: a box that stretches a comfortable lead is not worth having."""
    taken = Games.from_positions(positions).play(lines)
    beyond: Lines = np.clip(positions.lead + taken - _COMFORTABLE, 0, taken)
    return -4 * beyond


STYLES = {"gambit": gambit, "close": close}


def load_style(config: StyleConfig) -> Style | None:
    """The function that the config names, with its weight, and with its answers checked."""
    if (name := config.reward) is None:
        return None
    kind, _, target = name.strip().partition(":")
    function = import_target(target) if kind.lower() == "py" else STYLES.get(name.strip().lower())
    if not callable(function):
        raise DoublecrossError(
            f"style.reward must be {', '.join(STYLES)} or py:module:function, got {quote(name)}"
        )

    def style(positions: Positions, lines: Lines) -> NDArray[np.float32]:
        copy = Positions(
            positions.rows, positions.cols, positions.lines.copy(), positions.lead.copy()
        )
        try:
            rewards = np.asarray(function(copy, lines.copy()), dtype=np.float32)
        except Exception as error:
            raise DoublecrossError(f"the style {name} failed: {quote(error, 200)}") from error
        if rewards.shape != lines.shape or not np.isfinite(rewards).all():
            raise DoublecrossError(
                f"the style {name} must give one finite number for each of {len(lines)} moves, "
                f"got {quote(rewards.tolist())}"
            )
        return np.float32(config.weight) * rewards

    return style
