"""The whole pipeline: train, calibrate and export."""

from lazy_loader import attach_stub

# The names are listed in `__init__.pyi`, and imported on first use: they need torch.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
