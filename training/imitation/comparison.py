"""How an imitation compares with its source, in strength and in habits."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.protocols import closing
from doublecross.agents.scripted import SCRIPTED
from doublecross.agents.specs import load_agent
from doublecross.arena.games.habits import HABITS, find_habits
from doublecross.arena.matches.blocks import Match
from doublecross.env import Agent, DoublecrossError
from doublecross.storage import Document
from doublecross.training.config import TrainConfig
from doublecross.training.imitation.demonstrations import Demonstrations

_STREAM = 103
_SAMPLED_ROWS = 2000
_MOST_OPPONENTS, _FEWEST_GAMES = 4, 20


class Showing(NamedTuple):
    score: float
    habits: NDArray[np.float64]  # the share of games with each of `HABITS`


def play(config: TrainConfig, agent: Agent, opponent: Agent, games: int, seed: int) -> Showing:
    match = Match(agent, opponent, games, config.board, (config.seed, _STREAM, seed))
    margins, habits = [], []
    for first in match.blocks():
        block = match.play(first)
        if block.forfeits:
            raise DoublecrossError(f"imitate.agent {next(iter(block.forfeits.values())).reason}")
        margins.append(block.margins(config.board))
        habits.append(find_habits(config.board, block.moves, np.arange(len(block)) % 2))
    score = (np.sign(np.concatenate(margins)).mean() + 1) / 2
    return Showing(float(score), np.concatenate(habits).mean(axis=0))


def compare_with_games(config: TrainConfig, bot: Agent, games: Demonstrations) -> Document:
    """It meets the bots that the players met most, if any of those is here; or else itself."""
    rows, count = slice(_SAMPLED_ROWS), 4 * config.evaluation.games
    seats, openings = games.seats[rows].astype(np.int64), games.openings[rows].astype(np.int64)
    seen = find_habits(config.board, games.moves[rows], seats, openings).mean(axis=0)
    met, scores, shown, weights = games.summary.opponents, list[Document](), [], []
    for name in sorted(met, key=lambda name: -met[name][0]):
        played, points = met[name]
        is_wanted = played >= _FEWEST_GAMES and len(scores) < _MOST_OPPONENTS
        if is_wanted and (opponent := _find_bot(config, name)):
            with closing([opponent]):
                own = play(config, bot, opponent, count, len(scores))
            scores.append(_scores(name, points / played, own.score))
            shown.append(own.habits)
            weights.append(played)
    if not shown:
        shown, weights = [play(config, bot, bot, count, 0).habits], [1]
    return {"scores": scores, "habits": _habits(seen, np.average(shown, axis=0, weights=weights))}


def compare_with_agent(config: TrainConfig, bot: Agent, source: Agent, games: int) -> Document:
    """Both meet Medium and Hard, and then each other."""
    rivals = SCRIPTED["medium"], SCRIPTED["hard"]
    theirs, own = (
        [play(config, each, rival, games, n) for n, rival in enumerate(rivals)]
        for each in (source, bot)
    )
    scores = [
        _scores(rival.name, a.score, b.score)
        for rival, a, b in zip(rivals, theirs, own, strict=True)
    ]
    scores.append(_scores("the source", 0.5, play(config, bot, source, games, 2).score))
    habits = (np.mean([each.habits for each in side], axis=0) for side in (theirs, own))
    return {"scores": scores, "habits": _habits(*habits)}


def _find_bot(config: TrainConfig, name: str) -> Agent | None:
    """A name in a file is never taken for a spec, since a spec can run a program."""
    word = name.rpartition(":")[2].strip()
    if word.lower() in SCRIPTED:
        return SCRIPTED[word.lower()]
    if re.fullmatch(r"[\w .]{1,40}", word):
        with suppress(DoublecrossError):
            return load_agent(f"{config.imitate.bundle}:{word}")
    return None


def _scores(opponent: str, source: float, bot: float) -> Document:
    return {"opponent": opponent, "source": round(source, 4), "bot": round(bot, 4)}


def _habits(source: NDArray[np.float64], bot: NDArray[np.float64]) -> list[Document]:
    shares = zip(HABITS, source.round(4).tolist(), bot.round(4).tolist(), strict=True)
    return [{"habit": habit, "source": theirs, "bot": own} for habit, theirs, own in shares]
