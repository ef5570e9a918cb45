"""Plays the bots of a bundle, with onnxruntime and numpy alone.

This folder also installs by itself, as `doublecross_runtime`. So it imports nothing from the rest
of the project, and its own modules only relatively. `export/javascript` is its twin.
"""

from .bundle import Bundle, load_bundle
from .errors import BundleError, MoveError
from .manifest import Bot

__all__ = ["Bot", "Bundle", "BundleError", "MoveError", "load_bundle"]
