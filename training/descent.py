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
    network, ppo, rate = state.network, config.ppo, schedule.learning_rate(config, state.counters)
    loss.backward()  # type: ignore[no-untyped-call]
    gradients = [p.grad for p in network.parameters() if p.grad is not None]
    loss = loss.detach()
    team.average([loss, *gradients])
    norm = torch.nn.utils.clip_grad_norm_(network.parameters(), ppo.max_grad_norm)
    if not (loss + norm).isfinite():
        raise DivergedError("the loss is not finite")
    state.optimiser.step(rate, rate * ppo.matrix_rate_factor, ppo.weight_decay)
    return loss
