"""The shipped ladders' own bundles, which install with the package.

A model's bytes differ with the versions of torch and onnx that traced it, and a bundle's id is a
hash of them. So the shipped bots are exported once, and have the same id on every host.
"""

from pathlib import Path

from doublecross.agents.network.shape import Shape
from doublecross.arena.ladder.directory import Ladder
from doublecross.arena.ladder.shipped import shipped_bundle, shipped_manifest
from doublecross.env import Board


def is_export_of(ladder: Ladder) -> bool:
    stored = shipped_manifest(ladder.board)
    if stored is None or (stored.board, stored.dial) != (ladder.board, ladder.dial):
        return False
    bots, levels = (
        [(each.name, each.fingerprint, each.elo, *each.interval, each.target_met) for each in rated]
        for rated in (stored.bots, ladder.levels)
    )
    return bots == levels


def graphs(board: Board) -> dict[Shape, Path]:
    """The file of one model for each shape of network, if a bundle is shipped for this board."""
    from doublecross.agents.network.agent import NeuralAgent  # late, because it needs torch

    stored = shipped_manifest(board)
    if stored is None or stored.board != board:
        return {}
    files = {bot.fingerprint: shipped_bundle(board) / bot.file for bot in stored.bots}
    ladder = Ladder.shipped(board)
    bots = [ladder.agent(level) for level in ladder.levels if level.fingerprint in files]
    return {b.weights.shape: files[b.fingerprint] for b in bots if isinstance(b, NeuralAgent)}
