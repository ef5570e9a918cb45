"""`joint-graph` and `win-graph`, written out as steps for `machine.py`.

`joint_graph.py` and `win_graph.py` are the definitions. A test holds the two ways equal.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from doublecross.agents.network.base import architecture, new_network
from doublecross.agents.network.features.joints import (
    CHAIN_FEATURES,
    GLOBAL_FEATURES,
    JOINT_FEATURES,
)
from doublecross.agents.network.fused import machine
from doublecross.agents.network.fused.machine import CHAINS, JOINTS, LANES, POSITIONS, Code
from doublecross.agents.network.joint_graph import JointGraph, Layer
from doublecross.agents.network.shape import Shape
from doublecross.agents.network.win_graph import WinGraph

Ints = NDArray[np.int64]

_PADDING = -1


@dataclass(frozen=True, eq=False)
class Program:
    """The parameters, in the order of `names`, lie end to end, followed by one zero.

    Attributes:
        sources: For each of the machine's weights, its place among them.
        factors: What each is multiplied by.
        homes: For each parameter, the place of its gradient among the machine's.
    """

    code: Code
    names: list[str]
    sources: Ints
    factors: NDArray[np.float32]
    homes: Ints


def has_program(shape: Shape) -> bool:
    return architecture(shape.architecture) in (JointGraph, WinGraph)


@cache
def program_of(shape: Shape) -> Program:
    network = new_network(shape)
    assert isinstance(network, JointGraph)
    write = _Writer(network)
    chains, joints = write.linear(network.chain_in, CHAINS), write.linear(network.joint_in, JOINTS)
    overall = write.linear(network.global_in, POSITIONS)
    for layer in network.layers:
        assert isinstance(layer, Layer)
        chains, overall = _layer(write, layer, chains, joints, overall)
    hidden = write.linear(network.from_chain, chains)
    write.relu(write.spread(write.linear(network.from_global, overall), onto=hidden))

    pairs = [(network.policy, network.value)]
    if isinstance(network, WinGraph):
        pairs.append((network.line_wins, network.win))
    heads = []
    for by_line, (inner, _, outer) in pairs:
        assert isinstance(inner, nn.Linear) and isinstance(outer, nn.Linear)
        heads.append(write.linear(by_line, hidden))
        heads.append(write.linear(outer, write.relu(write.linear(inner, overall))))
    return write.program(heads)


def _layer(
    write: "_Writer", layer: Layer, chains: int, joints: int, overall: int
) -> tuple[int, int]:
    met = write.linear(layer.to_joints, write.collect(chains, JOINTS))
    write.relu(write.copy(joints, onto=met))
    mixed = write.linear(layer.from_self, chains)
    write.spread(write.linear(layer.from_joints, met), onto=mixed)
    write.relu(write.spread(write.linear(layer.from_global, overall), onto=mixed))

    own, pooled = np.split(write.matrix(layer.gather.weight), [layer.global_out.in_features])
    gathered = write.product(pooled, write.collect(mixed, POSITIONS), factor=1 / 8)
    write.relu(write.bias(layer.gather, write.product(own, overall, onto=gathered)))
    changed = write.copy(overall, onto=write.linear(layer.global_out, gathered))
    overall = write.norm(layer.global_norm, changed)
    return write.copy(chains, onto=write.linear(layer.out, mixed)), overall


class _Writer:
    """Each method takes registers by number, and returns the one that it wrote to."""

    def __init__(self, network: nn.Module) -> None:
        self._names, self._starts, self._size = list[str](), dict[int, int](), 0
        for name, parameter in network.named_parameters():
            self._names.append(name)
            self._starts[id(parameter)] = self._size
            self._size += parameter.numel()
        self._registers = [*enumerate((CHAIN_FEATURES, JOINT_FEATURES, GLOBAL_FEATURES))]
        self._registers += [(kind, 1) for kind in (CHAINS, JOINTS, POSITIONS)]
        self._steps: list[tuple[int, int, int]] = []
        self._matrices: dict[int, tuple[Ints, float]] = {}  # by step

    def matrix(self, parameter: Tensor) -> Ints:
        """`[inputs, outputs]`: the places of its numbers. A vector is one row."""
        places = self._starts[id(parameter)] + np.arange(parameter.numel())
        return places.reshape(len(parameter), -1).T

    def product(self, matrix: Ints, source: int, onto: int | None = None, factor: float = 1) -> int:
        self._matrices[len(self._steps)] = matrix, factor
        target = self._new(self._registers[source][0], matrix.shape[1]) if onto is None else onto
        return self._step(machine.PRODUCT, target, source)

    def bias(self, layer: nn.Linear | nn.LayerNorm, onto: int) -> int:
        return self.product(self.matrix(layer.bias), machine.ONES + self._registers[onto][0], onto)

    def linear(self, layer: nn.Linear, source: int) -> int:
        target = self.product(self.matrix(layer.weight), source)
        return target if layer.bias is None else self.bias(layer, target)

    def norm(self, layer: nn.LayerNorm, source: int) -> int:
        plain = self._step(machine.NORMALISE, self._new(*self._registers[source]), source)
        gains = self.matrix(layer.weight)
        return self.bias(layer, self.product(np.where(np.eye(gains.size), gains, _PADDING), plain))

    def copy(self, source: int, onto: int) -> int:
        return self._step(machine.COPY, onto, source)

    def spread(self, source: int, onto: int) -> int:
        return self._step(machine.SPREAD, onto, source)

    def collect(self, chains: int, kind: int) -> int:
        return self._step(machine.COLLECT, self._new(kind, self._registers[chains][1]), chains)

    def relu(self, register: int) -> int:
        """In place, so nothing may be added to it afterwards."""
        return self._step(machine.RELU, register, register)

    def program(self, heads: list[int]) -> Program:
        blocks = {
            step: np.pad(matrix, [(0, -n % LANES) for n in matrix.shape], constant_values=_PADDING)
            for step, (matrix, _) in self._matrices.items()
        }
        sizes = [block.size for block in blocks.values()]
        starts, half = dict(zip(blocks, np.cumsum([0, *sizes]), strict=False)), sum(sizes)
        steps = np.zeros((len(self._steps), 7), np.int64)
        steps[:, :3] = self._steps
        for step, (_, target, source) in enumerate(self._steps):
            start = starts.get(step, 0)
            adds = target in steps[:step, 1], source in steps[step + 1 :, 2]
            steps[step, 3:] = start, half + start, *adds
        sources = np.concatenate(
            [*(b.ravel() for b in blocks.values()), *(b.T.ravel() for b in blocks.values())]
        )
        factors = np.repeat([factor for _, factor in self._matrices.values()], sizes)
        homes = np.empty(self._size + 1, np.int64)
        homes[sources[:half]] = np.arange(half)
        registers = np.array([(kind, n, n + -n % LANES) for kind, n in self._registers])
        code = Code(registers, steps, np.array(heads))
        return Program(
            code, self._names, sources, np.tile(factors.astype(np.float32), 2), homes[:-1]
        )

    def _new(self, kind: int, width: int) -> int:
        self._registers.append((kind, width))
        return len(self._registers) - 1

    def _step(self, operation: int, target: int, source: int) -> int:
        self._steps.append((operation, target, source))
        return target
