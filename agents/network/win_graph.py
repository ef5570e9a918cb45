"""The `win-graph` architecture: a `joint-graph` that also gives the chances of winning."""

from torch import nn

from doublecross.agents.network.base import NetworkOutput, wide_matrices
from doublecross.agents.network.features.geometry import Geometry
from doublecross.agents.network.features.joints import LINE_KINDS, JointFeatures
from doublecross.agents.network.joint_graph import JointGraph
from doublecross.agents.network.shape import Shape


class WinGraph(JointGraph):
    version = 1

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        width = shape.global_width
        self.line_wins = nn.Linear(shape.width, LINE_KINDS, bias=False)
        self.win = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))

    def muon_parameters(self) -> list[nn.Parameter]:
        return [*super().muon_parameters(), *wide_matrices(self.win[0])]

    def judge(self, tables: Geometry, features: JointFeatures) -> NetworkOutput:
        hidden, overall = self.digest(features)
        logits, line_wins = (features.per_line(h(hidden)) for h in (self.policy, self.line_wins))
        values, win = (features.per_position(head(overall)) for head in (self.value, self.win))
        return NetworkOutput(logits, values, win, line_wins)
