"""How an imitation compares with its source, in strength and in habits."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doublecross.agents.protocols import closing
from doublecross.agents.scripted import SCRIPTED, YARDSTICKS
from doublecross.agents.specs import resolve
from doublecross.arena.games.habits import HABITS, find_habits, lapses_of
from doublecross.arena.games.replays import positions_before
from doublecross.arena.ladder.specs import is_ladder
from doublecross.arena.matches.blocks import Match
from doublecross.core.manifest import Manifest
from doublecross.env import Agent, DoublecrossError
from doublecross.storage import Document, user_path
from doublecross.training.config import TrainConfig
from doublecross.training.imitation.demonstrations import Demonstrations

_STREAM = 103
_SAMPLED_ROWS = 2000
_MOST_OPPONENTS, _FEWEST_GAMES = 4, 20
_ASKED_PER_GAME, _MOST_ASKED = 10, 2000  # positions
_WIDEST_GAP = 0.1  # between two scores
_LEAST_AGREEMENT = 2 / 3  # of the source's with itself


class Showing(NamedTuple):
    score: float
    habits: NDArray[np.float64]  # the share of games with each of `HABITS`
    moves: NDArray[np.uint8]  # [N, L]


def play(config: TrainConfig, agent: Agent, opponent: Agent, games: int, seed: int) -> Showing:
    match = Match(agent, opponent, games, config.board, (config.seed, _STREAM, seed))
    margins, habits, moves = [], [], []
    for first in match.blocks():
        block = match.play(first)
        if block.forfeits:
            raise DoublecrossError(f"imitate.agent {next(iter(block.forfeits.values())).reason}")
        moves.append(block.moves)
        margins.append(block.margins(config.board))
        habits.append(find_habits(config.board, block.moves, np.arange(len(block)) % 2))
    score = (np.sign(np.concatenate(margins)).mean() + 1) / 2
    return Showing(float(score), np.concatenate(habits).mean(axis=0), np.concatenate(moves))


def check_bundle(config: TrainConfig) -> None:
    """Refuse before training an `imitate.bundle` whose bots could not be played after it."""
    if not is_ladder(place := config.imitate.bundle):
        try:
            board = Manifest.load(user_path(place)).board
        except DoublecrossError as error:
            raise DoublecrossError(f"imitate.bundle: {error}") from None
        if board != config.board:
            raise DoublecrossError(
                f"imitate.bundle is for {board}, and this run for {config.board}"
            )


def compare_with_games(config: TrainConfig, bot: Agent, games: Demonstrations) -> Document:
    """It meets the bots that the players met most. Its habits are in the players' own positions."""
    met, scores = games.summary.opponents, list[Document]()
    for name in sorted(met, key=lambda name: -met[name][0]):
        played, points = met[name]
        is_wanted = played >= _FEWEST_GAMES and len(scores) < _MOST_OPPONENTS
        if is_wanted and (opponent := _find_bot(config, name)):
            with closing([opponent]):
                own = play(config, bot, opponent, 4 * config.evaluation.games, len(scores))
            scores.append(_scores(name, points / played, own.score, min(played, len(own.moves))))

    rows, numbers = games.wanted(slice(_SAMPLED_ROWS)).nonzero()
    positions = positions_before(config.board, games.moves[rows], numbers)
    drawn = games.moves[rows, numbers], bot.act(positions, np.random.default_rng(_STREAM))
    firsts = np.unique(rows, return_index=True)[1]
    by_game = (np.logical_or.reduceat(lapses_of(positions, lines), firsts) for lines in drawn)
    habits = _habits(*(each.mean(axis=0) for each in by_game))
    return {"scores": scores, "habits": habits, "poor": _why_poor(scores)}


def compare_with_agent(config: TrainConfig, bot: Agent, source: Agent, games: int) -> Document:
    """Both meet Easy, Medium and Hard, and then each other."""
    rivals = [SCRIPTED[name] for name in YARDSTICKS]
    theirs, own = (
        [play(config, each, rival, games, n) for n, rival in enumerate(rivals)]
        for each in (source, bot)
    )
    scores = [
        _scores(rival.name, a.score, b.score, games)
        for rival, a, b in zip(rivals, theirs, own, strict=True)
    ]
    direct = play(config, bot, source, games, len(rivals))
    scores.append(_scores("the source", 0.5, direct.score, games))
    habits = (np.mean([each.habits for each in side], axis=0) for side in (theirs, own))
    agreement = _agreement(config, bot, source, np.concatenate([each.moves for each in theirs]))
    return {
        "scores": scores,
        "habits": _habits(*habits),
        "agreement": agreement,
        "poor": _why_poor(scores, agreement),
    }


def _agreement(
    config: TrainConfig, bot: Agent, source: Agent, moves: NDArray[np.uint8]
) -> Document:
    """How often the source draws the same line when asked twice, and how often the bot draws it."""
    rng, count = np.random.default_rng(_STREAM), min(_ASKED_PER_GAME * len(moves), _MOST_ASKED)
    games, numbers = (rng.integers(size, size=count) for size in moves.shape)
    positions = positions_before(config.board, moves[games], numbers)
    first, again, own = (each.act(positions, rng) for each in (source, source, bot))
    return {
        "source": round(float((first == again).mean()), 4),
        "bot": round(float((first == own).mean()), 4),
    }


def _why_poor(scores: list[Document], agreement: Document | None = None) -> str | None:
    """The reason to call it a poor copy, if there is one. Allow two standard errors for luck."""
    if agreement and agreement["bot"] < _LEAST_AGREEMENT * agreement["source"]:
        return "it too seldom draws the line that the source does"
    for each in scores:
        variance = sum(each[side] * (1 - each[side]) for side in ("source", "bot")) / each["games"]
        if abs(each["source"] - each["bot"]) > _WIDEST_GAP + 2 * variance**0.5:
            return (
                f"it scores {each['bot']:.0%} against {each['opponent']}, not {each['source']:.0%}"
            )
    return None


def _find_bot(config: TrainConfig, name: str) -> Agent | None:
    """A name in a file is never taken for a spec, since a spec can run a program."""
    word = name.rpartition(":")[2].strip()
    if word.lower() in SCRIPTED:
        return SCRIPTED[word.lower()]
    if re.fullmatch(r"[\w .]{1,40}", word):
        with suppress(DoublecrossError):
            return resolve(f"{config.imitate.bundle}:{word}").on(config.board).agent
    return None


def _scores(opponent: str, source: float, bot: float, games: int) -> Document:
    """`games` is the smaller of the two counts that are behind the scores."""
    return {"opponent": opponent, "source": round(source, 4), "bot": round(bot, 4), "games": games}


def _habits(source: NDArray[np.float64], bot: NDArray[np.float64]) -> list[Document]:
    shares = zip(HABITS, source.round(4).tolist(), bot.round(4).tolist(), strict=True)
    return [{"habit": habit, "source": theirs, "bot": own} for habit, theirs, own in shares]
