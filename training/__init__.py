"""Self-play PPO."""

from lazy_loader import attach_stub

# The names are listed in `__init__.pyi`, and imported on first use: training needs torch.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
