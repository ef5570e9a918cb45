"""Gradient descent on a sum of loss terms, the same in every process."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from doublecross.agents.network.agent import forward, runs_compiled
from doublecross.agents.network.base import NetworkOutput
from doublecross.agents.network.fused.passes import CompiledNetwork, PreparedTerm, Term
from doublecross.env import Positions
from doublecross.training import schedule
from doublecross.training.config import TrainConfig
from doublecross.training.losses import TOTAL
from doublecross.training.rollout import DivergedError
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.state import State

Figures = dict[str, NDArray[np.float32]]
"""What a term's loss gave, by name, for each of its positions."""

_Minibatch = list[tuple[int, slice]]  # terms by number, and their rows


class Descent:
    def __init__(self, config: TrainConfig, state: State, hardware: Hardware) -> None:
        self._config, self._state, self._hardware = config, state, hardware
        shape, self._compiled = state.network.shape, None
        if runs_compiled(shape, hardware.device, hardware.bfloat16):
            self._compiled = CompiledNetwork(shape, hardware.bfloat16, state.optimiser.names)

    def epoch(self, terms: Sequence[Term], steps: int) -> list[Figures]:
        """Go through the terms' positions once, in order, in so many steps.

        Raises:
            DivergedError: In every process, if a loss or a gradient was not finite in any.
        """
        config, state, group = self._config, self._state, self._hardware.group
        ppo, rate, norms = config.ppo, schedule.learning_rate(config, state.counters), []
        passes = (
            _CompiledPasses(self._compiled, state, terms)
            if self._compiled
            else _TorchPasses(self._hardware.bfloat16, state, terms)
        )
        for step in range(steps):
            ends = [[len(term.positions) * n // steps for n in (step, step + 1)] for term in terms]
            gradient = passes.gradient([(n, slice(a, b)) for n, (a, b) in enumerate(ends) if a < b])
            group.average(gradient)
            norms.append(torch.linalg.vector_norm(gradient))
            gradient *= (ppo.max_grad_norm / (norms[-1] + 1e-6)).clamp(max=1)
            state.optimiser.step(gradient, rate, rate * ppo.matrix_rate_factor, ppo.weight_decay)
        figures = passes.figures()
        is_finite = all(np.isfinite(each[TOTAL]).all() for each in figures)
        if not all(group.gather(is_finite and bool(torch.stack(norms).isfinite().all()))):
            raise DivergedError("the loss is not finite")
        return figures


def means(figures: Sequence[Figures]) -> dict[str, float]:
    """Each figure's mean. Where terms share a name, as they do `TOTAL`, the sum of their means."""
    found: dict[str, float] = {}
    for term in figures:
        for name, column in term.items():
            found[name] = found.get(name, 0) + float(column.mean(dtype=np.float64))
    return found


class _CompiledPasses:
    def __init__(self, network: CompiledNetwork, state: State, terms: Sequence[Term]) -> None:
        self._network, self._parameters = network, state.optimiser.weights.numpy()
        self._terms: list[PreparedTerm] = [network.prepare(term) for term in terms]

    def gradient(self, minibatch: _Minibatch) -> Tensor:
        gradient = np.zeros_like(self._parameters)
        self._network.load(self._parameters)
        self._network.add_gradient([(self._terms[n], rows) for n, rows in minibatch], gradient)
        return torch.from_numpy(gradient)

    def figures(self) -> list[Figures]:
        return [dict(zip(term.names, term.figures.T, strict=True)) for term in self._terms]


class _TorchPasses:
    """Nothing is read back from the device until `figures`. The terms are on one board."""

    def __init__(self, autocast: bool, state: State, terms: Sequence[Term]) -> None:
        self._autocast, self._state, self._terms = autocast, state, terms
        self._targets = [
            {
                name: self._tensor(target, len(term.positions))
                for name, target in term.targets.items()
            }
            for term in terms
        ]
        self._figures: list[list[dict[str, Tensor]]] = [[] for _ in terms]

    def gradient(self, minibatch: _Minibatch) -> Tensor:
        parts = [(self._terms[n].positions, rows) for n, rows in minibatch]
        lines = np.concatenate([positions.lines[rows] for positions, rows in parts])
        lead = np.concatenate([positions.lead[rows] for positions, rows in parts])
        board = parts[0][0].board
        positions = Positions(board.rows, board.cols, lines, lead)
        output = forward(self._state.network, positions, self._autocast)
        losses, start = [], 0
        for n, rows in minibatch:
            own = slice(start, start := start + rows.stop - rows.start)
            heads = NetworkOutput._make(head if head is None else head[own] for head in output)
            targets = {name: target[rows] for name, target in self._targets[n].items()}
            figures = self._terms[n].loss(heads, **targets)
            losses.append(figures[TOTAL].mean())
            self._figures[n].append({name: each.detach() for name, each in figures.items()})
        torch.stack(losses).sum().backward()  # type: ignore[no-untyped-call]
        return self._state.optimiser.take_gradient()

    def figures(self) -> list[Figures]:
        return [
            {name: torch.cat([s[name] for s in steps]).float().cpu().numpy() for name in steps[0]}
            for steps in self._figures
        ]

    def _tensor(self, target: object, rows: int) -> Tensor:
        tensor = torch.tensor(target, device=self._state.network.device)
        tensor = tensor.float() if tensor.is_floating_point() else tensor
        return tensor if tensor.ndim else tensor.expand(rows)
