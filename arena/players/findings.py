"""What a fit says of each player, each bot and each step."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from scipy.optimize import isotonic_regression

from doublecross.arena.players.fit import Fit
from doublecross.arena.players.logs.log import Skipped
from doublecross.arena.players.logs.reader import Rated
from doublecross.arena.stats.intervals import Z95
from doublecross.arena.stats.ratings import Floats, Rating
from doublecross.storage import Document

_WIDEST_ERROR = 80  # in Elo, of a step or a bot that is judged
_SMALLEST_GAP = 60  # in Elo: no player would feel less
_FALSE_ALARMS = 0.03  # the chance of any finding at all, if the published ratings are true
_EVEN_LEVELS = 8


@dataclass(frozen=True, eq=False)
class Findings:
    """A site's players and bots, as its results rate them."""

    rated: Rated
    fit: Fit
    names: list[str]
    skipped: list[Skipped]

    @property
    def games(self) -> int:
        return int(self.fit.player_games.sum())

    def players(self) -> Iterator[Document]:
        """Strongest first."""
        fit = self.fit
        levels = self._on_dial(fit.players)
        gentle = np.minimum(levels, fit.best_wins + 1)
        for n in np.argsort(-fit.players.round(1), kind="stable"):
            rating = Rating.around(fit.players[n], fit.errors[n] ** 2)
            yield {
                "name": self.names[n],
                "games": int(fit.player_games[n]),
                "elo": rating.elo,
                "level": round(float(levels[n]), 2),
                "interval": list(rating.interval),
                "next": round(20 * gentle[n]) / 20,
            }

    @cached_property
    def bots(self) -> list[Document]:
        fit = self.fit
        return [
            {"name": name, "games": round(fit.bot_games[n]), "published": published}
            | Rating.around(fit.bots[n], fit.covariance[n, n]).to_json()
            for n, (name, published) in enumerate(self.rated.elos.items())
        ]

    @cached_property
    def steps(self) -> list[Document]:
        """Each is `judged` if enough people have played both of its bots."""
        fit, steps = self.fit, []
        for n, (lower, upper) in enumerate(zip(self.bots, self.bots[1:], strict=False)):
            variance = (
                fit.covariance[n, n] + fit.covariance[n + 1, n + 1] - 2 * fit.covariance[n, n + 1]
            )
            published = round(upper["published"] - lower["published"], 1)
            judged = self._has_evidence and bool(variance <= _WIDEST_ERROR**2)
            steps.append(
                {"lower": lower["name"], "upper": upper["name"], "published": published}
                | Rating.around(fit.bots[n + 1] - fit.bots[n], variance).to_json()
                | {"judged": judged}
            )
        return steps

    @cached_property
    def too_few(self) -> str | None:
        """What cannot be said yet."""
        if self.fit.order_lost:
            return (
                "These people seem to choose opponents by their results, but the log does not "
                "show in what order, so there is no advice. Give the games in the order of play, "
                "or with a column of times."
            )
        unjudged = [
            f"{step['lower']} to {step['upper']}" for step in self.steps if not step["judged"]
        ]
        if not unjudged:
            return None
        what = "the ladder" if len(unjudged) == len(self.steps) else ", ".join(unjudged)
        return (
            f"There are too few games to judge {what}, so there is no advice on that. Only people "
            "who play more than one level show how far apart the levels are."
        )

    @cached_property
    def advice(self) -> list[Document]:
        """Where the games leave no doubt that a bot or a step is not as published."""
        judged = [step for step in self.steps if step["judged"]]
        known = {step[end] for step in judged for end in ("lower", "upper")}
        found = []
        for bot in self.bots:
            gap = bot["elo"] - bot["published"]
            if bot is self._odd_one_out or (bot["name"] in known and self._sure_gap(bot)):
                kind = "weaker" if gap < 0 else "stronger"
                text = f"{bot['name']} is {abs(gap):.0f} Elo {kind} than published."
                found.append({"kind": kind, "bots": [bot["name"]], "text": text})
        for step in judged:
            if gap := self._sure_gap(step):
                kind = "out of order" if step["elo"] < 0 else "too flat" if gap < 0 else "too steep"
                text = (
                    f"The step from {step['lower']} to {step['upper']} is {kind}: "
                    f"{step['elo']:.0f} Elo, where {step['published']:.0f} is published."
                )
                found.append({"kind": kind, "bots": [step["lower"], step["upper"]], "text": text})
        return found

    @cached_property
    def even_levels(self) -> list[float] | None:
        """Settings of the dial that are even steps for these people, once all are judged."""
        if self.too_few or not self.steps:
            return None
        return self._even(_EVEN_LEVELS)

    @property
    def command(self) -> str | None:
        """What makes a ladder of even steps for these people, with as many levels as theirs."""
        if self.even_levels is None:
            return None
        settings = ",".join(f"{each:g}" for each in self._even(len(self.bots)))
        ladder = shlex.quote(self.rated.ladder or "LADDER")
        return f"doublecross ladder --from {ladder} --levels {settings} --out even-ladder"

    def _even(self, count: int) -> list[float]:
        inner = np.linspace(self._rising[0], self._rising[-1], count)[1:-1]
        return [1.0, *self._on_dial(inner).round(2).tolist(), float(len(self.bots))]

    def parts(self) -> Document:
        """As `to_json`, but the two long lists are iterators."""
        return {
            "games": self.games,
            "players": self.players(),
            "bots": self.bots,
            "steps": self.steps,
            "advice": self.advice,
            "even_levels": self.even_levels,
            "command": self.command,
            "too_few": self.too_few,
            "skipped": (row._asdict() for row in self.skipped),
        }

    def to_json(self) -> Document:
        parts = self.parts()
        return parts | {key: list(parts[key]) for key in ("players", "skipped")}

    @property
    def _has_evidence(self) -> bool:
        return bool(self.fit.precision.any())

    @cached_property
    def _limit(self) -> float:
        """In standard errors. Each bot is tested twice, and each step once."""
        tests = 2 * len(self.bots) + len(self.steps)
        return NormalDist().inv_cdf(1 - _FALSE_ALARMS / (2 * tests))

    @cached_property
    def _odd_one_out(self) -> Document | None:
        """The bot that is surely not as published, if all the others are.

        Far fewer games show that than show how long the whole ladder is.
        """
        if not self._has_evidence:
            return None
        gaps = self.fit.bots - list(self.rated.elos.values())
        sums = self.fit.precision.sum(0)
        precision = self.fit.precision - np.outer(sums, sums) / sums.sum()  # with any common shift
        z = precision @ gaps / np.sqrt(precision.diagonal())
        n = abs(z).argmax()
        sure = abs(z[n]) > self._limit and precision[n, n] >= _WIDEST_ERROR**-2
        return self.bots[n] if sure and gaps[n] * np.sign(z[n]) > _SMALLEST_GAP else None

    @cached_property
    def _rising(self) -> Floats:
        """The bots' ratings, with any that are out of order levelled."""
        rising: Floats = isotonic_regression(self.fit.bots).x
        return rising

    def _on_dial(self, elos: Floats) -> Floats:
        return np.interp(elos, self._rising, np.arange(1, len(self.bots) + 1))

    def _sure_gap(self, rated: Document) -> float:
        """How far a rating is above the published one; 0 unless that is significant and large."""
        gap, (low, high) = rated["elo"] - rated["published"], rated["interval"]
        error = (high - low) / (2 * Z95)
        return float(gap) if abs(gap) > max(_SMALLEST_GAP, self._limit * error) else 0
