"""A bot as one file: a network's weights, or those of each network in a mix."""

from dataclasses import dataclass, replace
from pathlib import Path

from doublecross.agents.mixture import Mixture
from doublecross.agents.network.agent import NeuralAgent
from doublecross.agents.network.weights import FORMAT, Weights, unpack_checkpoint
from doublecross.env import Board
from doublecross.storage import Document, Share, pack_tensors, reading, validated

Bot = NeuralAgent | Mixture[NeuralAgent]
"""What can be a level: it is one file here, and one model in a bundle."""

# A release that knows no mixes says that it lacks this architecture, and to upgrade.
_MIXTURE = {"architecture": "mixture", "architecture_version": 1}


@dataclass(frozen=True)
class _Parts:
    parts: list[Document]
    shares: list[Share]


def as_bot(agent: object) -> Bot | None:
    if isinstance(agent, Mixture):
        return agent if all(isinstance(part, NeuralAgent) for part in agent.parts) else None
    return agent if isinstance(agent, NeuralAgent) else None


def networks_of(bot: Bot) -> list[tuple[NeuralAgent, float]]:
    """The bot's networks, each with its share of the mix."""
    return [*zip(bot.parts, bot.shares, strict=True)] if isinstance(bot, Mixture) else [(bot, 1.0)]


def main_network(bot: Bot) -> NeuralAgent:
    return max(networks_of(bot), key=lambda part: part[1])[0]


def pack_bot(bot: Bot) -> bytes:
    """The bot's file, in which each network has the temperature that it plays at."""
    parts = [replace(agent.weights, temperature=agent.temperature) for agent, _ in networks_of(bot)]
    if not isinstance(bot, Mixture):
        return parts[0].to_bytes()
    header = {"format": FORMAT, "parts": [part.header() for part in parts], "shares": bot.shares}
    tensors = {k: t for n, part in enumerate(parts) for k, t in part.in_folder(str(n)).items()}
    return pack_tensors(header | _MIXTURE, tensors)


def load_bot(path: Path, home: Board | None = None) -> Bot:
    with reading(path, "checkpoint"):
        header, tensors = unpack_checkpoint(path)
        if any(header.get(key) != value for key, value in _MIXTURE.items()):
            return NeuralAgent(Weights.from_parts(header, tensors), home=home)
        mix = validated(_Parts, header)
        if len(mix.parts) != len(mix.shares) or abs(sum(mix.shares) - 1) > 1e-6:
            raise ValueError("its parts need shares that add up to 1")
        weights = (Weights.from_folder(part, tensors, str(n)) for n, part in enumerate(mix.parts))
        parts = tuple(NeuralAgent(each, home=home) for each in weights)
        return Mixture(parts, tuple(mix.shares), parts[0].home)
