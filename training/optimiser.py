"""The optimiser: Muon for the matrices that the network names, and Adam for everything else.

Muon (Jordan and others, 2024) steps along a matrix's momentum with its singular values evened out.
Torch has one too, but it takes the matrices one by one and always in bfloat16, which for a small
network on a CPU costs more than the gradients do.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn

from doublecross.agents.network.base import Network
from doublecross.env import DoublecrossError
from doublecross.storage import Tensors

MOMENTS = ("step", "exp_avg", "exp_avg_sq")
_MOMENTUM = 0.95
_ROUNDS = 5
_QUINTIC = 3.4445, -4.775, 2.0315


class Optimiser:
    def __init__(self, network: Network, moments: Tensors, mixed: bool) -> None:
        """`moments` is what `moments()` gave, or empty."""
        self._precision = torch.bfloat16 if mixed else torch.float32
        self._others: dict[str, nn.Parameter] = {}
        alike: dict[torch.Size, dict[str, nn.Parameter]] = defaultdict(dict)
        for_muon = _for_muon(network)
        for name, parameter in network.named_parameters():
            (alike[parameter.shape] if name in for_muon else self._others)[name] = parameter

        def momentum(name: str, matrix: Tensor) -> Tensor:
            stored = moments.get(f"exp_avg/{name}")
            return torch.zeros_like(matrix) if stored is None else matrix.new_tensor(stored)

        self._groups = [
            (group, torch.stack([momentum(*named) for named in group.items()]))
            for group in alike.values()
        ]
        self._adam = torch.optim.Adam(
            [{"params": list(self._others.values())}], betas=(0.9, 0.99), eps=1e-6, fused=True
        )
        state = {
            index: {key: torch.tensor(moments[f"{key}/{name}"]) for key in MOMENTS}
            for index, name in enumerate(self._others)
            if f"step/{name}" in moments
        }
        self._adam.load_state_dict(self._adam.state_dict() | {"state": state})

    def moments(self) -> Tensors:
        """Its state, as `MOMENT/PARAMETER`. A matrix of Muon's has `exp_avg` alone."""
        moments = {
            f"{moment}/{name}": tensor
            for name, parameter in self._others.items()
            for moment, tensor in self._adam.state.get(parameter, {}).items()
        }
        for group, momenta in self._groups:
            moments |= {f"exp_avg/{name}": m for name, m in zip(group, momenta, strict=True)}
        return {key: tensor.cpu().numpy() for key, tensor in moments.items()}

    @torch.no_grad()
    def step(self, rate: float, matrix_rate: float, decay: float) -> None:
        """Step, and clear the gradients. The matrices shrink by `decay` times their rate."""
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._adam.zero_grad()
        for group, momenta in self._groups:
            matrices = list(group.values())
            gradients = torch.stack([m * 0 if m.grad is None else m.grad for m in matrices])
            momenta.lerp_(gradients, 1 - _MOMENTUM)
            steps = _evened(gradients.lerp_(momenta, _MOMENTUM).to(self._precision)).float()
            tallness = max(1, momenta.shape[1] / momenta.shape[2])
            for matrix, step in zip(matrices, steps, strict=True):
                matrix.mul_(1 - matrix_rate * decay).sub_(step, alpha=matrix_rate * tallness**0.5)
                matrix.grad = None


def _for_muon(network: Network) -> set[str]:
    matrices = {id(each): name for name, each in network.named_parameters() if each.ndim == 2}
    named = [id(each) for each in network.muon_parameters()]
    if not matrices.keys() >= set(named):
        raise DoublecrossError(
            f"{type(network).__name__}.muon_parameters() must give only the network's own "
            "two-dimensional parameters, such as a Linear layer's weight"
        )
    return {matrices[each] for each in named}


def _evened(matrices: Tensor) -> Tensor:
    """`[K, rows, cols]`, with the singular values moved towards 1 by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _evened(matrices.mT).mT
    a, b, c = _QUINTIC
    x: Tensor = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    for _ in range(_ROUNDS):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x
