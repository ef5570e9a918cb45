"""One step of gradient descent, the same in every process."""

import torch
from torch import Tensor

from doublecross.training import schedule
from doublecross.training.config import TrainConfig
from doublecross.training.rollout import DivergedError
from doublecross.training.run.state import State
from doublecross.training.run.team import Team


def descend(state: State, loss: Tensor, config: TrainConfig, team: Team) -> Tensor:
    """Step down the mean of the processes' losses, and return that mean."""
    ppo, rate = config.ppo, schedule.learning_rate(config, state.counters)
    loss.backward()  # type: ignore[no-untyped-call]
    loss, gradient = loss.detach(), state.optimiser.take_gradient()
    team.average([loss, gradient])
    norm = torch.linalg.vector_norm(gradient)
    if not (loss + norm).isfinite():
        raise DivergedError("the loss is not finite")
    gradient *= (ppo.max_grad_norm / (norm + 1e-6)).clamp(max=1)
    state.optimiser.step(gradient, rate, rate * ppo.matrix_rate_factor, ppo.weight_decay)
    return loss
