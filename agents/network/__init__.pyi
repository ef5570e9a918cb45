from .base import JointNetwork as JointNetwork
from .base import Network as Network
from .shape import NetworkShape as NetworkShape
