"""What the runtime raises. Each message is one line that names the cause."""

import reprlib

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 70
quote = _SHORT.repr


class BundleError(ValueError):
    """A bundle that is damaged, altered or too new, or that this machine runs wrongly."""


class MoveError(ValueError):
    """A question with no answer: an unknown bot, a bad position, lead or seed, or a game over."""
