"""The `joint-graph` architecture: a graph network over chains and the joints between them.

Nothing in it refers to a direction or a place, so a mirrored position gets the mirrored policy,
and one set of weights plays on any board.
"""

import torch
from torch import Tensor, nn

from doublecross.agents.network.base import JointNetwork, NetworkOutput, wide_matrices
from doublecross.agents.network.features.geometry import Geometry
from doublecross.agents.network.features.joints import (
    CHAIN_FEATURES,
    GLOBAL_FEATURES,
    JOINT_FEATURES,
    LINE_KINDS,
    JointFeatures,
)
from doublecross.agents.network.shape import Shape


class Layer(nn.Module):
    """Mixes each chain with those that share its joints, and with the global vector."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, global_width = shape.width, shape.global_width
        self.to_joints = nn.Linear(width, width, bias=False)
        self.from_joints = nn.Linear(width, width, bias=False)
        self.from_self = nn.Linear(width, width, bias=False)
        self.from_global = nn.Linear(global_width, width)
        self.out = nn.Linear(width, width, bias=False)
        self.gather = nn.Linear(global_width + width, global_width)
        self.global_out = nn.Linear(global_width, global_width)
        self.global_norm = nn.LayerNorm(global_width)
        self.out.weight.data *= 0.3  # a deep stack starts close to the identity

    def forward(
        self, chains: Tensor, joints: Tensor, overall: Tensor, features: JointFeatures
    ) -> tuple[Tensor, Tensor]:
        """Update `chains` and `overall`."""
        met = (self.to_joints(features.ends.collect(chains)) + joints).relu_()
        mixed = features.ends.spread(self.from_joints(met), self.from_self(chains))
        mixed = features.position.spread(self.from_global(overall), mixed).relu_()
        pooled = features.position.collect(mixed) / 8
        change = self.global_out(self.gather(torch.cat([overall, pooled], dim=-1)).relu_())
        return chains + self.out(mixed), self.global_norm(overall + change)


class JointGraph(JointNetwork):
    version = 1

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        width, global_width = shape.width, shape.global_width
        self.chain_in = nn.Linear(CHAIN_FEATURES + self.extra_count, width)
        self.joint_in = nn.Linear(JOINT_FEATURES, width, bias=False)
        self.global_in = nn.Linear(GLOBAL_FEATURES, global_width)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.from_chain = nn.Linear(width, width, bias=False)
        self.from_global = nn.Linear(global_width, width)
        self.policy = nn.Linear(width, LINE_KINDS, bias=False)
        self.value = nn.Sequential(
            nn.Linear(global_width, global_width), nn.ReLU(), nn.Linear(global_width, 1)
        )
        # An untrained network plays uniformly at random, which is where the ladder starts.
        nn.init.zeros_(self.policy.weight)

    def muon_parameters(self) -> list[nn.Parameter]:
        return wide_matrices(self.layers, self.from_chain, self.from_global, self.value[0])

    def judge(
        self, tables: Geometry, features: JointFeatures
    ) -> tuple[Tensor, Tensor] | NetworkOutput:
        hidden, overall = self.digest(features)
        return features.per_line(self.policy(hidden)), features.per_position(self.value(overall))

    def digest(self, features: JointFeatures) -> tuple[Tensor, Tensor]:
        """What the heads are given: a vector for each chain, and one for each position."""
        chains, joints = self.chain_in(features.chains), self.joint_in(features.joints)
        overall = self.global_in(features.overall)
        for layer in self.layers:
            chains, overall = layer(chains, joints, overall, features)
        hidden = features.position.spread(self.from_global(overall), self.from_chain(chains))
        return hidden.relu_(), overall
