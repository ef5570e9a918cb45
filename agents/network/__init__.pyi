from .base import JointNetwork as JointNetwork
from .base import Network as Network
from .shape import NetworkShape as NetworkShape
from .win_graph import WinGraph as WinGraph
