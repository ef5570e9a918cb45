"""The `chain-graph` architecture: a graph network over boxes that knows about chains.

Nothing in it refers to a direction or a place, so a mirrored position gets the mirrored policy,
and one set of weights plays on any board.

Shapes: N positions, B boxes, L lines, W box width, G global width.
"""

import torch
from torch import Tensor, nn

from doublecross.agents.network.base import Network, wide_matrices
from doublecross.agents.network.features.boxes import (
    BOX_FEATURES,
    GLOBAL_FEATURES,
    LINE_FEATURES,
    Features,
)
from doublecross.agents.network.features.geometry import Geometry
from doublecross.agents.network.shape import Shape


class Layer(nn.Module):
    """Mixes each box with its neighbours, its chain and the global vector."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, global_width = shape.width, shape.global_width
        self.from_self = nn.Linear(width, width, bias=False)
        self.from_neighbours = nn.Linear(width, width, bias=False)
        self.from_chain = nn.Linear(width, width, bias=False)
        self.from_global = nn.Linear(global_width, width)
        self.out = nn.Linear(width, width, bias=False)
        self.gather = nn.Linear(global_width + width, global_width)
        self.global_out = nn.Linear(global_width, global_width)
        self.global_norm = nn.LayerNorm(global_width)

    def forward(self, boxes: Tensor, overall: Tensor, features: Features) -> tuple[Tensor, Tensor]:
        """Update `boxes` `[N, B, W]` and `overall` `[N, G]`."""
        mixed = self.from_self(boxes) + self.from_global(overall)[:, None]
        mixed = mixed.baddbmm(features.neighbours, self.from_neighbours(boxes))
        mixed = mixed.baddbmm(features.chain_mean, self.from_chain(boxes))
        boxes = boxes + self.out(mixed.relu())
        pooled = (features.unclaimed[:, None] @ boxes)[:, 0] / 16
        change = self.global_out(self.gather(torch.cat([overall, pooled], dim=1)).relu())
        return boxes, self.global_norm(overall + change)


class ChainGraph(Network):
    version = 1

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        width, global_width = shape.width, shape.global_width
        self.box_in = nn.Linear(BOX_FEATURES, width)
        self.global_in = nn.Linear(GLOBAL_FEATURES, global_width)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.line_from_boxes = nn.Linear(width, width, bias=False)
        self.line_in = nn.Linear(LINE_FEATURES, width, bias=False)
        self.line_from_global = nn.Linear(global_width, width)
        self.policy = nn.Linear(width, 1, bias=False)
        self.value = nn.Sequential(
            nn.Linear(global_width, global_width), nn.ReLU(), nn.Linear(global_width, 1)
        )
        # An untrained network plays uniformly at random, which is where the ladder starts.
        nn.init.zeros_(self.policy.weight)

    def muon_parameters(self) -> list[nn.Parameter]:
        to_lines = self.line_from_boxes, self.line_from_global
        return wide_matrices(self.layers, *to_lines, self.value[0])

    def judge(self, tables: Geometry, features: Features) -> tuple[Tensor, Tensor]:
        boxes, overall = self.box_in(features.boxes), self.global_in(features.overall)
        for layer in self.layers:
            boxes, overall = layer(boxes, overall, features)
        per_line = self.line_in(features.lines) + self.line_from_global(overall)[:, None]
        incidence = tables.incidence.expand(boxes.shape[0], -1, -1)
        per_line = per_line.baddbmm(incidence, self.line_from_boxes(boxes))
        return self.policy(per_line.relu())[:, :, 0], self.value(overall)[:, 0]
