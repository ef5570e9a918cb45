"""A round robin, and its ratings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations

from doublecross.agents.scripted import SCRIPTED
from doublecross.agents.storage import Document
from doublecross.arena.match import MatchResult, play_match
from doublecross.arena.ratings import Rating, fit_ratings
from doublecross.env import Agent, Board

Progress = Callable[[str, float], None]
"""Told what is being done, and what share of that job is finished."""


def quietly(doing: str, done: float) -> None:
    """The `Progress` that tells nobody."""


@dataclass(frozen=True, eq=False)
class Tournament:
    """The matches and ratings. `anchor` is the player fixed at 1500, or None if the mean is."""

    results: dict[tuple[str, str], MatchResult]
    ratings: dict[str, Rating]
    anchor: str | None

    def score(self, a: str, b: str) -> float:
        """The score of `a` against `b`."""
        return self.results[a, b].score if (a, b) in self.results else 1 - self.results[b, a].score

    def to_json(self) -> Document:
        pairs = [
            {"a": a, "b": b, "games": r.games, "wins": r.wins, "draws": r.draws, "losses": r.losses}
            | {"margin": round(r.margin, 3)}
            for (a, b), r in self.results.items()
        ]
        ratings = [
            {"name": name, "elo": rating.elo, "interval": list(rating.interval)}
            for name, rating in self.ratings.items()
        ]
        return {"pairs": pairs, "ratings": ratings, "anchor": self.anchor}


def round_robin(
    players: Mapping[str, Agent],
    board: Board,
    games: int,
    seed: tuple[int, ...],
    progress: Progress = quietly,
) -> Tournament:
    """Play `games` games between each two players. Hard, if it plays, anchors the ratings."""
    names, agents = list(players), list(players.values())
    pairs = list(combinations(range(len(names)), 2))
    results = {}
    for played, (a, b) in enumerate(pairs):
        progress(f"{names[a]} against {names[b]}", played / len(pairs))
        results[a, b] = play_match(
            agents[a], agents[b], games=games, board=board, seed=(*seed, a, b)
        )
    anchor = agents.index(SCRIPTED["hard"]) if SCRIPTED["hard"] in agents else None
    return Tournament(
        results={(names[a], names[b]): result for (a, b), result in results.items()},
        ratings=dict(zip(names, fit_ratings(results, anchor), strict=True)),
        anchor=None if anchor is None else names[anchor],
    )
