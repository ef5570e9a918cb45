"""The optimiser: Muon for the matrices that the network names, and Adam for everything else.

Muon (Jordan and others, 2024) steps along a matrix's momentum with its singular values evened out.
Torch has both, but they take the parameters one by one, which for a small network on a CPU costs
as much as the gradients do. Here the parameters become views of one tensor, and step together.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn

from doublecross.agents.network.base import Network
from doublecross.agents.network.fused.passes import products
from doublecross.env import DoublecrossError
from doublecross.storage import Tensors

MOMENTS = ("step", "exp_avg", "exp_avg_sq")
_BETAS, _EPSILON = (0.9, 0.99), 1e-6
_MOMENTUM = 0.95
_ROUNDS = 5
_QUINTIC = 3.4445, -4.775, 2.0315


class Optimiser:
    """`weights` is all the parameters, end to end, in the order of their `names`."""

    def __init__(self, network: Network, moments: Tensors, bfloat16: bool) -> None:
        """`moments` is what `moments()` gave, or empty."""
        self._precision = torch.bfloat16 if bfloat16 else torch.float32
        others: dict[str, nn.Parameter] = {}
        alike: dict[torch.Size, dict[str, nn.Parameter]] = defaultdict(dict)
        self._for_muon = _for_muon(network)
        for name, parameter in network.named_parameters():
            (alike[parameter.shape] if name in self._for_muon else others)[name] = parameter
        groups = [others, *alike.values()]
        self._parameters = {name: each for group in groups for name, each in group.items()}
        self._sizes = [sum(each.numel() for each in group.values()) for group in groups]
        self._shapes = list(alike)

        self.names = tuple(self._parameters)
        self.weights = torch.cat([each.detach().ravel() for each in self._parameters.values()])
        self._moments = {moment: torch.zeros_like(self.weights) for moment in MOMENTS}
        for name, view in self._views(self.weights).items():
            self._parameters[name].data = view
        for moment, whole in self._moments.items():
            for name, view in self._views(whole).items():
                if (stored := moments.get(f"{moment}/{name}")) is not None:
                    view.copy_(torch.tensor(stored))

    def moments(self) -> Tensors:
        """Its state, as `MOMENT/PARAMETER`. A matrix of Muon's has `exp_avg` alone."""
        return {
            f"{moment}/{name}": (view.amax() if moment == "step" else view).cpu().numpy()
            for moment, whole in self._moments.items()
            for name, view in self._views(whole).items()
            if moment == "exp_avg" or name not in self._for_muon
        }

    def take_gradient(self) -> Tensor:
        """The parameters' gradients, end to end. Their own are cleared."""
        pieces = []
        for each in self._parameters.values():
            pieces.append((torch.zeros_like(each) if each.grad is None else each.grad).ravel())
            each.grad = None
        return torch.cat(pieces)

    def step(self, gradient: Tensor, rate: Tensor, matrix_rate: Tensor, decay: float) -> None:
        """The matrices shrink by `decay` times their rate.

        The rates are tensors, since a CUDA graph would keep a number as it first was.
        """
        wholes = self.weights, gradient, *self._moments.values()
        plain, *matrices = zip(*(torch.split(whole, self._sizes) for whole in wholes), strict=True)
        _adam(rate, *plain)
        kept = 1 - matrix_rate * decay
        for shape, group in zip(self._shapes, matrices, strict=True):
            weights, gradients, _, momenta, _ = (each.view(-1, *shape) for each in group)
            momenta.lerp_(gradients, 1 - _MOMENTUM)
            steps = _evened(gradients.lerp(momenta, _MOMENTUM).to(self._precision))
            tallness = max(1, shape[0] / shape[1])
            weights.mul_(kept).addcmul_(steps, matrix_rate, value=-(tallness**0.5))

    def _views(self, whole: Tensor) -> dict[str, Tensor]:
        named = self._parameters.items()
        pieces = torch.split(whole, [each.numel() for _, each in named])
        return {
            name: piece.view_as(each) for (name, each), piece in zip(named, pieces, strict=True)
        }


def _for_muon(network: Network) -> set[str]:
    matrices = {id(each): name for name, each in network.named_parameters() if each.ndim == 2}
    named = [id(each) for each in network.muon_parameters()]
    if not matrices.keys() >= set(named):
        raise DoublecrossError(
            f"{type(network).__name__}.muon_parameters() must give only the network's own "
            "two-dimensional parameters, such as a Linear layer's weight"
        )
    return {matrices[each] for each in named}


def _adam(
    rate: Tensor, weights: Tensor, gradient: Tensor, steps: Tensor, mean: Tensor, square: Tensor
) -> None:
    first, second = _BETAS
    steps += 1
    mean.lerp_(gradient, 1 - first)
    square.lerp_(gradient.square(), 1 - second)
    spread = (square / (1 - second**steps)).sqrt() + _EPSILON
    weights.addcdiv_(rate * mean / (1 - first**steps), spread, value=-1)


def _evened(matrices: Tensor) -> Tensor:
    """`[K, rows, cols]`, with the singular values moved towards 1 by Newton-Schulz iteration."""
    if matrices.shape[1] < matrices.shape[2]:
        return _evened(matrices.mT.contiguous()).mT
    a, b, c = _QUINTIC
    x: Tensor = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    for _ in range(_ROUNDS):
        gram = products(x.mT, x)
        factor = products(gram, gram).mul_(c).add_(gram, alpha=b)
        x = products(x, factor).add_(x, alpha=a)
    return x
