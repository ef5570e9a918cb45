"""The shipped ladder's own bundle, which installs with the package.

A model's bytes differ with the versions of torch and onnx that traced it, and a bundle's id is a
hash of them. So the shipped bots are exported once, and have the same id on every host.
"""

from pathlib import Path

from doublecross.agents.network.shape import Shape
from doublecross.arena.ladder.directory import SHIPPED_BUNDLE, Ladder, shipped_manifest
from doublecross.env import Board


def is_export_of(ladder: Ladder) -> bool:
    stored = shipped_manifest()
    if stored is None or (stored.board, stored.dial) != (ladder.board, ladder.dial):
        return False
    bots, levels = (
        [(each.name, each.fingerprint, each.elo, *each.interval, each.target_met) for each in rated]
        for rated in (stored.bots, ladder.levels)
    )
    return bots == levels


def models(board: Board) -> dict[str, Path]:
    """Its models' files by their bots' fingerprints, if it is for this board."""
    stored = shipped_manifest()
    if stored is None or stored.board != board:
        return {}
    return {bot.fingerprint: SHIPPED_BUNDLE / bot.file for bot in stored.bots}


def graphs(board: Board) -> dict[Shape, Path]:
    """One of those files for each shape of network."""
    from doublecross.agents.network.agent import NeuralAgent  # late, because it needs torch

    files, ladder = models(board), Ladder.shipped()
    bots = [ladder.agent(level) for level in ladder.levels if level.fingerprint in files]
    return {b.weights.shape: files[b.fingerprint] for b in bots if isinstance(b, NeuralAgent)}
