"""Matches, ratings, the exam and the ladder."""

from lazy_loader import attach_stub

# The names are listed in `__init__.pyi`, and imported on first use: some need torch.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
