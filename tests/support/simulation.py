"""Players of known strength and habits, whose games are drawn by chance and not played.

Everything above a block of games is the real code.
"""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from scipy.special import expit

from doublecross.agents.network.bot_files import networks_of
from doublecross.arena.exam.skills import SkillTest
from doublecross.arena.games.habits import HABIT_OPPONENTS, HABITS
from doublecross.arena.ladder import rating
from doublecross.arena.ladder.choice.pool import Candidate
from doublecross.arena.ladder.config import NAMES, LadderConfig
from doublecross.arena.ladder.games import table
from doublecross.arena.ladder.games.panel import OPPONENTS
from doublecross.arena.matches.blocks import Block
from doublecross.arena.releases import gate
from doublecross.env import Board
from doublecross.parallel.workers import Workers

BOARD = Board(3, 3)
ELO = {"Easy": 400, "Careless": 550, "Medium": 1150, "Hard": 1500, "perfect@24": 1800}
ELO |= {"mirror": 1500, "Predictable": 1500}
SOUND = dict(zip(NAMES, (400, 650, 900, 1150, 1500, 1700, 1900, 2100), strict=True))


@dataclass(frozen=True)
class Weights:
    step: float
    imitates = None


@dataclass(frozen=True)
class Simulated:
    """`flaw` names a habit, which shows in a `share` of games, or an opponent that it fears."""

    weights: Weights
    flaw: str = ""
    share: float = 0.2
    temperature: float = 0.3
    games_at_once = 2048

    @classmethod
    def of(cls, elo, flaw="", share=0.2):
        return cls(Weights(elo), flaw, share)

    @property
    def fingerprint(self):
        return repr(self)

    @property
    def elo(self):
        slope = 650 if self.flaw == "touchy" else 250  # a real Altair is that touchy
        return self.weights.step - slope * np.log(self.temperature / 0.3)

    def at(self, temperature):
        return replace(self, temperature=temperature)


def elo(bot):
    return sum(part.elo * share for part, share in networks_of(bot))


def flawed(bot, flaw):
    """The share of its moves that a network with this flaw makes."""
    return sum(share for part, share in networks_of(bot) if part.flaw == flaw)


def elo_for(score):
    return 400 * np.log10(score / (1 - score))


def by_elo(a, b):
    """The chance that `a` wins, where `b` may be the name of a fixed opponent."""
    if isinstance(b, str):
        return expit((elo(a) - ELO[b] - 700 * flawed(a, b)) / 173.7)
    return expit((elo(a) - elo(b)) / 173.7)


@contextmanager
def simulating(chance=by_elo):
    """Gives a list, which gains the size of each block."""
    names, played = {id(agent): name for name, agent in OPPONENTS.items()}, []

    def play(match, first, _, opponent):
        a, b = (names.get(id(each)) or getattr(each, "mix", each) for each in (match.a, match.b))
        a = Simulated.of(ELO[a]) if isinstance(a, str) else a
        rng, size = np.random.default_rng([match.seed, first]), match.block_size(first)
        blue_wins = (rng.random(size) < chance(a, b)) ^ (np.arange(size) % 2 == 1)
        moves = rng.integers(BOARD.num_lines, size=(size, BOARD.num_lines), dtype=np.uint8)
        moves[rng.random(size) < flawed(a, "repeats") * (a.fingerprint.endswith("=0.3)"))] = 0
        boxes = np.where(blue_wins, 7, 2)
        block = Block(moves, np.stack([boxes, 9 - boxes], axis=1), {})
        played.append(size)
        if opponent not in HABIT_OPPONENTS:
            return block, None
        shares = [
            sum(own * part.share for part, own in networks_of(a) if part.flaw == habit)
            for habit in HABITS
        ]
        return block, rng.random((size, 1, len(HABITS))) < shares

    skills = SimpleNamespace(measure=lambda bot: {"gift": 1 - 0.1 * flawed(bot, "careless")})
    replaced = [
        (table, "_play", play),
        (table, "_judge", lambda _, gifts, __: len(gifts)),  # every gift is a blunder
        (rating, "pack_bot", lambda bot: bot.fingerprint.encode()),
        (gate, "_judge", lambda: None),
        (SkillTest, "standard", lambda _: skills),
        (SkillTest, "practice", lambda *_: skills),
    ]
    with ExitStack() as stack:
        for each in replaced:
            stack.enter_context(patch.object(*each))
        yield played


def rated(changes, seed, config=None):
    """The verdicts on a sound ladder with these bots in place of its own."""
    config = config or LadderConfig()
    bots = {name: Simulated.of(strength) for name, strength in SOUND.items()} | changes
    picks = {name: Candidate(bot, "run") for name, bot in bots.items()}
    context = table.Context(seed, Workers(1), most_games=config.cap)
    with simulating():
        return rating.rate(context, config, rating.unrated(Path(), BOARD, seed), picks, "")[0]


FAULTS = {
    "a level 15 points off its target": ("Zhao", {"Zhao": Simulated.of(1150 + elo_for(0.65))}),
    "two levels swapped": ("Rigel", {"Lyra": Simulated.of(1900), "Rigel": Simulated.of(1700)}),
    "a habit at twice its limit": ("Juno", {"Juno": Simulated.of(1500, "gives_three", 0.02)}),
}
"""Each with the level that should be marked. Of the habits' limits, this is the hardest to test."""

# Habits as common as the shipped bots', so that a comparison has noise to be misled by.
_HABITS = {"Nova": ("gives_three", 0.04), "Zhao": ("passes_box", 0.003)}
_HABITS |= {"Lyra": ("gives_three", 0.004), "Rigel": ("declines_capture", 0.008)}


def compared(changes, seed, games=gate.MOST_GAMES):
    """A sound release against one in which every bot is new, and as good unless it is changed."""
    old = {name: Simulated.of(SOUND[name], *_HABITS.get(name, ())) for name in NAMES}
    targets = LadderConfig().levels()

    def release(place, bots):
        rated = {n: gate.Bot(b, place + n, elo(b), targets[n]) for n, b in bots.items()}
        return gate.Release(place, BOARD, rated)

    with simulating():
        context = table.Context(seed, Workers(1), most_games=games)
        return gate.compare(context, release("old", old), release("new", old | changes))
