from .base import Network as Network
