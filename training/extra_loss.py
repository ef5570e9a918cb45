"""`ppo.extra_loss`: a term of the user's own, which is added to PPO's loss for each move."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from doublecross.agents.network.base import NetworkOutput
from doublecross.agents.outside.user_class import import_target
from doublecross.core.errors import DoublecrossError, quote
from doublecross.training.losses import TOTAL, Figures


class Moves(NamedTuple):
    """N moves of the training games, and the positions in which they were made."""

    lines: Tensor  # [N, L]
    lead: Tensor  # [N]
    actions: Tensor  # [N]
    old_log_probs: Tensor  # [N]
    advantages: Tensor  # [N]
    returns: Tensor  # [N]


@dataclass(frozen=True)
class ExtraLoss:
    spec: str
    function: Callable[[NetworkOutput, Moves], object]

    @classmethod
    def load(cls, spec: str) -> "ExtraLoss":
        kind, _, target = spec.strip().partition(":")
        function = import_target(target) if kind.lower() == "py" else None
        if not callable(function):
            raise DoublecrossError(f"ppo.extra_loss must be py:module:function, got {quote(spec)}")
        return cls(spec, function)

    def __call__(self, output: NetworkOutput, moves: Moves) -> Tensor:
        try:
            loss = self.function(output, moves)
        except Exception as error:
            cause = quote(error, 200)
            raise DoublecrossError(f"the extra loss {self.spec} failed: {cause}") from error
        if not isinstance(loss, Tensor) or loss.shape != moves.lead.shape:
            got = f"the shape {list(loss.shape)}" if isinstance(loss, Tensor) else quote(loss)
            raise DoublecrossError(
                f"the extra loss {self.spec} must give a tensor with one number for each of "
                f"{len(moves.lead)} moves, got {got}"
            )
        if not loss.requires_grad:
            raise DoublecrossError(
                f"the extra loss {self.spec} has no gradient: work it out from its first argument"
            )
        return loss.float()


@dataclass(frozen=True)
class WithExtraLoss:
    """One of PPO's losses, plus `extra`. Equal ones share a GPU's captured graph."""

    usual: Callable[..., Figures]
    extra: ExtraLoss

    def __call__(
        self,
        output: NetworkOutput,
        lines: Tensor,
        lead: Tensor,
        extra_weight: Tensor,
        **ppo: Tensor,
    ) -> Figures:
        known = ppo | {"lines": lines.float(), "lead": lead.float()}
        loss = self.extra(output, Moves._make(known[name].clone() for name in Moves._fields))
        figures = self.usual(output, **ppo)
        return figures | {TOTAL: figures[TOTAL] + extra_weight * loss, "loss/extra": loss}
