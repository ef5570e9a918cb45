"""A user's own features. They are given for each line, and a chain gets the mean of its lines'.

Shapes: N positions, L lines, K features.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from doublecross.agents.network.features.geometry import Geometry, geometry
from doublecross.agents.network.features.links import Index, Links, PackedLinks
from doublecross.core.errors import DoublecrossError, quote
from doublecross.env import Board


@dataclass(frozen=True)
class ExtraFeatures:
    """The `count` features that `function` gives, in the network that is called `name`."""

    name: str
    count: int
    function: Callable[[Geometry, Tensor, Tensor], Tensor]

    def append(
        self, chains: Tensor, chain_of: Links, tables: Geometry, lines: Tensor, lead: Tensor
    ) -> Tensor:
        """The chains' rows, with these features after their others. This is what is exported."""
        return _append(chains, chain_of, self._of_lines(tables, lines, lead))

    def append_packed(
        self,
        chains: NDArray[np.float32],
        chain_of: Index,
        board: Board,
        lines: NDArray[np.uint8],
        lead: NDArray[np.int64],
    ) -> NDArray[np.float32]:
        """The same for a CPU's packed rows, where the numbers can be checked too."""
        inputs = (torch.from_numpy(each.astype(np.float32)) for each in (lines, lead))
        own = self._of_lines(geometry(board, torch.device("cpu")), *inputs).detach()
        if not own.isfinite().all():
            raise DoublecrossError(f"{self.name}.extra_features gave a number that is not finite")
        links = PackedLinks(chain_of.reshape(-1, 1), len(chains))
        return _append(torch.from_numpy(chains), links, own.flatten(0, 1)).numpy()

    def _of_lines(self, tables: Geometry, lines: Tensor, lead: Tensor) -> Tensor:
        try:
            own = self.function(tables, lines.clone(), lead.clone())
        except Exception as error:
            cause = quote(error, 200)
            raise DoublecrossError(f"{self.name}.extra_features failed: {cause}") from error
        if not isinstance(own, Tensor) or own.shape != (*lines.shape, self.count):
            got = f"the shape {list(own.shape)}" if isinstance(own, Tensor) else quote(own)
            raise DoublecrossError(
                f"{self.name}.extra_features must give a tensor of the shape [positions, lines, "
                f"extra_count], here {[*lines.shape, self.count]}, got {got}"
            )
        return own.float()


def _append(chains: Tensor, chain_of: Links, own: Tensor) -> Tensor:
    sums = chain_of.collect(torch.cat([own, torch.ones_like(own[..., :1])], dim=-1))
    return torch.cat([chains, sums[..., :-1] / sums[..., -1:].clamp(min=1)], dim=-1)
