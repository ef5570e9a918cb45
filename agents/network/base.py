"""What every architecture has in common, and how one is found by its name.

Architectures register in the entry point group `doublecross.architectures`. A weights file can
name only one that is installed, so loading it never runs code of the file's choosing.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from threading import Lock
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from doublecross.agents.network.features.boxes import describe
from doublecross.agents.network.features.boxes_compiled import describe_compiled
from doublecross.agents.network.features.extra import ExtraFeatures
from doublecross.agents.network.features.geometry import Geometry
from doublecross.agents.network.features.joints import JointFeatures, describe_joints
from doublecross.agents.network.features.joints_compiled import describe_joints_compiled
from doublecross.agents.network.shape import Shape
from doublecross.core.errors import DoublecrossError, quote
from doublecross.env import Board

MASKED = -1e9
"""A drawn line's logit. It is finite so that no NaN can arise."""

_NARROWEST_FOR_MUON = 28
_SEEDING = Lock()  # threads share torch's generator


class NetworkOutput(NamedTuple):
    """All that a network says of N positions. The last two are the mover's log odds of winning."""

    logits: Tensor  # [N, L]
    values: Tensor  # [N]
    win: Tensor | None = None  # [N]
    line_wins: Tensor | None = None  # [N, L], if it draws each line


class Network(nn.Module, ABC):
    """A policy and a value, from the features of boxes.

    Raise `version` with any change that would alter a stored bot.
    """

    version: ClassVar[int] = 1

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape

    def describe(self, tables: Geometry, lines: Tensor, lead: Tensor) -> Any:
        """What `judge` is given for these positions. This is the one that is exported."""
        return describe(tables, lines, lead)

    def describe_compiled(
        self, board: Board, lines: NDArray[np.uint8], lead: NDArray[np.int64]
    ) -> Any:
        """The same features as `describe`, from compiled code, which is quicker on a CPU."""
        return describe_compiled(board, lines, lead)

    @abstractmethod
    def judge(self, tables: Geometry, features: Any) -> tuple[Tensor, Tensor] | NetworkOutput:
        """A logit for every line `[N, L]`, drawn or not, and the mover's value `[N]`.

        A network with heads for the chances of winning gives a whole `NetworkOutput`.
        """

    def muon_parameters(self) -> Iterable[nn.Parameter]:
        """The matrices that Muon trains: name the hidden ones. Adam trains all the rest.

        Released networks that do not say were trained, and must resume, with this guess.
        """
        return wide_matrices(self)

    def forward(self, tables: Geometry, features: Any) -> NetworkOutput:
        """What `judge` gives, in float32 and with the drawn lines masked."""
        logits, values, *wins = self.judge(tables, features)
        masked = torch.where(features.free > 0, logits.float(), MASKED)
        return NetworkOutput(masked, values.float(), *(w if w is None else w.float() for w in wins))

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


class JointNetwork(Network):
    """A network whose `judge` is given `JointFeatures`, as `joint-graph`'s is.

    With an `extra_count`, each chain's row ends with so many of `extra_features`.
    """

    extra_count: ClassVar[int] = 0

    @staticmethod
    def extra_features(tables: Geometry, lines: Tensor, lead: Tensor) -> Tensor:
        """`[N, L, extra_count]`, from `lines` `[N, L]` and `lead` `[N]`."""
        raise NotImplementedError("a network with an extra_count must define it")

    @classmethod
    def extra(cls) -> ExtraFeatures | None:
        """None for a network that has only the usual features."""
        if cls.extra_features is JointNetwork.extra_features and not cls.extra_count:
            return None
        return ExtraFeatures(cls.__name__, cls.extra_count, cls.extra_features)

    def describe(self, tables: Geometry, lines: Tensor, lead: Tensor) -> JointFeatures:
        features = describe_joints(tables, lines, lead)
        if (extra := self.extra()) is None:
            return features
        chains = extra.append(features.chains, features.chain_of, tables, lines, lead)
        return features._replace(chains=chains)

    def describe_compiled(
        self, board: Board, lines: NDArray[np.uint8], lead: NDArray[np.int64]
    ) -> JointFeatures:
        return describe_joints_compiled(board, lines, lead, self.extra())


def wide_matrices(*layers: nn.Module) -> list[nn.Parameter]:
    """These layers' weight matrices, except the very narrow ones, which Adam trains."""
    matrices = (each for layer in layers for each in layer.parameters() if each.ndim == 2)
    return [matrix for matrix in matrices if min(matrix.shape) >= _NARROWEST_FOR_MUON]


@cache
def architecture(name: str) -> type[Network]:
    installed = entry_points(group="doublecross.architectures")
    if name not in installed.names:
        raise DoublecrossError(
            f"the architecture {quote(name)} is not installed, only "
            f"{', '.join(sorted(installed.names))}; install its package, or upgrade doublecross"
        )
    found: type[Network] = installed[name].load()
    return found


def new_network(shape: Shape, seed: int = 0) -> Network:
    """An untrained network. Torch's global generator is left as it was."""
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return architecture(shape.architecture)(shape)


def probabilities(logits: Tensor, lines: Tensor, temperature: Tensor | float) -> Tensor:
    """`[N, L]`: the distribution that a bot draws from. It is exactly 0 on drawn lines."""
    return (logits / temperature).softmax(dim=1) * (1 - lines)
