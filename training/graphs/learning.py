"""An epoch's gradients on a GPU.

The whole epoch goes to the device first, and nothing is read back until its end. Each step has N
rows: the rows of each term in turn, and then padding. Each term's loss is taken at N rows too, by
repeating its own, and the repeats weigh nothing. So the shapes depend on N alone, however the
terms share a step.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from doublecross.agents.network.base import Network, NetworkOutput
from doublecross.agents.network.forward import forward_dense, joined
from doublecross.agents.network.fused.passes import Term
from doublecross.env import Board
from doublecross.training.graphs.capture import Named, Replayed, padded_size, why_not_captured
from doublecross.training.losses import TOTAL
from doublecross.training.optimiser import Optimiser

_FEWEST_ROWS, _SIZES_PER_DOUBLING = 512, 4


def replayed_gradient(
    network: Network, optimiser: Optimiser, board: Board, autocast: bool
) -> Replayed:
    """What `ReplayedPasses` calls at each step. Keep it for the whole run."""
    gradient = partial(_gradient, network, optimiser, autocast)
    return Replayed(gradient, network.device, not why_not_captured(network.shape, board))


class ReplayedPasses:
    """The terms are on one board. `ends` is `[terms, steps + 1]`: where each step's rows begin."""

    def __init__(
        self,
        gradient: Replayed,
        device: torch.device,
        terms: Sequence[Term],
        ends: NDArray[np.int64],
    ) -> None:
        self._gradient, self._device, self._results = gradient, device, list[Named]()
        self._settings = terms[0].positions.board, tuple(term.loss for term in terms)
        counts = np.diff(ends)
        held = counts.clip(min=1)  # a term with nothing in a step still needs a row to repeat
        size = padded_size(int(held.sum(axis=0).max()), _FEWEST_ROWS, _SIZES_PER_DOUBLING)
        self._is_real = np.arange(size) < counts[..., None]

        # From here on the arrays are `[terms, steps, N]`, and on the device.
        first, starts = ends[:, :-1], held.cumsum(axis=0) - held
        before = ends[:, -1].cumsum() - ends[:, -1]
        count, own, in_term, in_step, in_all = (
            self._upload(each)[..., None]
            for each in (counts, held, first, starts, first + before[:, None])
        )
        row = torch.arange(size, device=device)
        repeated = row % own
        chosen = torch.zeros_like(repeated[0])
        for n in range(len(terms)):
            chosen = torch.where(row >= in_step[n], in_all[n] + (row - in_step[n]) % own[n], chosen)

        positions = joined([term.positions for term in terms])
        self._inputs = {
            "lines": self._upload(positions.lines)[chosen],
            "lead": self._upload(positions.lead)[chosen],
            "rows": (in_step + repeated).transpose(0, 1),
            "weights": ((row < count) / own).transpose(0, 1),
        }
        for n, term in enumerate(terms):
            rows = in_term[n] + repeated[n]
            for name, target in term.targets.items():
                column = self._upload(target)
                self._inputs[f"{n}/{name}"] = (
                    column[rows] if column.ndim else column.expand(rows.shape)
                )

    def gradient(self, step: int) -> Tensor:
        inputs = {name: column[step] for name, column in self._inputs.items()}
        self._results.append(self._gradient(*self._settings, **inputs))
        return self._results[-1].pop("gradient")

    def figures(self) -> list[dict[str, NDArray[np.float32]]]:
        steps = self._results
        whole = {name: torch.stack([step[name] for step in steps]).cpu() for name in steps[0]}
        return [
            {name: column.numpy()[is_real] for name, column in _of_term(n, whole).items()}
            for n, is_real in enumerate(self._is_real)
        ]

    def _upload(self, array: object) -> Tensor:
        tensor = torch.tensor(array).to(self._device, non_blocking=True)
        return tensor.float() if tensor.is_floating_point() else tensor


def _gradient(
    network: Network,
    optimiser: Optimiser,
    autocast: bool,
    board: Board,
    losses: tuple[Callable[..., Named], ...],
    *,
    lines: Tensor,
    lead: Tensor,
    rows: Tensor,
    weights: Tensor,
    **targets: Tensor,
) -> Named:
    """One step's `gradient`, and the figures of its terms.

    Args:
        rows: `[terms, N]`, the rows of `lines` at which each term's loss is taken.
        weights: `[terms, N]`, what each of those counts for.
        targets: Named `TERM/NAME`, by the term's number, as the figures are.
    """
    output = forward_dense(network, board, lines, lead, autocast)
    figures, totals = Named(), []
    for n, loss in enumerate(losses):
        heads = (head if head is None else head.index_select(0, rows[n]) for head in output)
        own = loss(NetworkOutput._make(heads), **_of_term(n, targets))
        totals.append(own[TOTAL])
        figures |= {f"{n}/{name}": each.detach().float() for name, each in own.items()}
    (torch.stack(totals) * weights).sum().backward()  # type: ignore[no-untyped-call]
    return figures | {"gradient": optimiser.take_gradient()}


def _of_term(number: int, named: Named) -> Named:
    prefix = f"{number}/"
    return {k.removeprefix(prefix): each for k, each in named.items() if k.startswith(prefix)}
