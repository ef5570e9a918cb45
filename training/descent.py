"""Gradient descent on a sum of loss terms, the same in every process."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from doublecross.agents.network.base import NetworkOutput
from doublecross.agents.network.forward import forward, joined, runs_compiled, select
from doublecross.agents.network.fused.passes import CompiledNetwork, PreparedTerm, Term
from doublecross.training import schedule
from doublecross.training.config import PPOConfig, TrainConfig
from doublecross.training.graphs.capture import Named, Replayed
from doublecross.training.graphs.learning import ReplayedPasses, replayed_gradient
from doublecross.training.losses import TOTAL
from doublecross.training.optimiser import Optimiser
from doublecross.training.rollout import DivergedError
from doublecross.training.run.hardware import Hardware
from doublecross.training.run.state import State

Figures = dict[str, NDArray[np.float32]]
"""What a term's loss gave, by name, for each of its positions."""

_Ends = NDArray[np.int64]  # [terms, steps + 1], the row at which each step of each term begins


class _Passes(Protocol):
    """The network's passes over one epoch's terms."""

    def gradient(self, step: int) -> Tensor: ...

    def figures(self) -> list[Figures]: ...


class Descent:
    def __init__(self, config: TrainConfig, state: State, hardware: Hardware) -> None:
        self._config, self._state, self._hardware = config, state, hardware
        network, optimiser, bfloat16 = state.network, state.optimiser, hardware.bfloat16
        self._step: Callable[..., Named] = partial(_clipped_step, optimiser, config.ppo)
        self._passes: Callable[[Sequence[Term], _Ends], _Passes]
        if hardware.is_gpu:
            gradient = replayed_gradient(network, optimiser, config.board, bfloat16)
            self._passes = partial(ReplayedPasses, gradient, hardware.device)
            self._step = Replayed(self._step, hardware.device)
        elif runs_compiled(network.shape, bfloat16):
            compiled = CompiledNetwork(network.shape, bfloat16, optimiser.names)
            self._passes = partial(_CompiledPasses, compiled, state)
        else:
            self._passes = partial(_TorchPasses, bfloat16, state)

    def epoch(self, terms: Sequence[Term], steps: int) -> list[Figures]:
        """Go through the terms' positions once, in order, in so many steps.

        Raises:
            DivergedError: In every process, if a loss or a gradient was not finite in any.
        """
        group, norms = self._hardware.group, []
        rate = schedule.learning_rate(self._config, self._state.counters)
        rate_there = torch.full((), rate, device=self._hardware.device)
        ends = np.outer([len(term.positions) for term in terms], range(steps + 1)) // steps
        passes = self._passes(terms, ends)
        for step in range(steps):
            group.average(gradient := passes.gradient(step))
            norms.append(self._step(gradient=gradient, rate=rate_there)["norm"])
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


def _clipped_step(optimiser: Optimiser, ppo: PPOConfig, gradient: Tensor, rate: Tensor) -> Named:
    norm = torch.linalg.vector_norm(gradient)
    gradient *= (ppo.max_grad_norm / (norm + 1e-6)).clamp(max=1)
    optimiser.step(gradient, rate, rate * ppo.matrix_rate_factor, ppo.weight_decay)
    return {"norm": norm}


def _minibatch(ends: _Ends, step: int) -> dict[int, slice]:
    """The rows of each term that has any in this step, by the term's number."""
    return {n: slice(a, b) for n, (a, b) in enumerate(ends[:, step : step + 2].tolist()) if a < b}


class _CompiledPasses:
    def __init__(
        self, network: CompiledNetwork, state: State, terms: Sequence[Term], ends: _Ends
    ) -> None:
        self._network, self._parameters = network, state.optimiser.weights.numpy()
        self._terms: list[PreparedTerm] = [network.prepare(term) for term in terms]
        self._ends = ends

    def gradient(self, step: int) -> Tensor:
        gradient = np.zeros_like(self._parameters)
        minibatch = [(self._terms[n], rows) for n, rows in _minibatch(self._ends, step).items()]
        self._network.load(self._parameters)
        self._network.add_gradient(minibatch, gradient)
        return torch.from_numpy(gradient)

    def figures(self) -> list[Figures]:
        return [term.figures for term in self._terms]


class _TorchPasses:
    """For a network that is not compiled, on a CPU. The terms are on one board."""

    def __init__(self, autocast: bool, state: State, terms: Sequence[Term], ends: _Ends) -> None:
        self._autocast, self._state, self._terms, self._ends = autocast, state, terms, ends
        self._targets = [term.tensors() for term in terms]
        self._figures: list[list[Named]] = [[] for _ in terms]

    def gradient(self, step: int) -> Tensor:
        minibatch = _minibatch(self._ends, step).items()
        positions = joined([select(self._terms[n].positions, rows) for n, rows in minibatch])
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
            {name: torch.cat([s[name] for s in steps]).float().numpy() for name in steps[0]}
            for steps in self._figures
        ]
