"""Plays the bots of a bundle, without torch. `export/javascript` is its twin.

The light distribution installs this folder, `core` and `server` under another top name. So they
import only each other, and only relatively.
"""

from ...core.errors import BundleError, MoveError
from ...core.manifest import Bot
from .bundle import Bundle, load_bundle

__all__ = ["Bot", "Bundle", "BundleError", "MoveError", "load_bundle"]
